// Turns what a visitor does with a control into its action, and makes controls show the address.
import { act, address, onChange } from "./address.js";
import { reveal } from "./reveal.js";
import { showUndo } from "./undo.js";

const STEP_EVERY = 900; // ms, while playing
const TYPING_BREAK = 1000; // ms without a key, after which typing is a new step to undo

let [composing, playing, inUse, edited] = [null, null, null, null];
export let lastTyped = -Infinity;

// Other controls show what the last answer said, but only if nothing has been done since.
export function showValues(root, answerIsCurrent) {
  for (const control of root.querySelectorAll(".slot :is(textarea, select, input)")) {
    if (control.tagName === "TEXTAREA") fill(control);
    else if (control.shows === undefined || (control.filled && !answerIsCurrent) || control.drafted) continue;
    else if (control.type === "checkbox") control.checked = control.shows === "1";
    else if (control.value !== control.shows) control.value = control.shows;
    control.filled = true;
  }
  showUndo(root);
}

// A suggestion enters its box only while that has the focus, ready to be edited.
// A box that was left blank shows the suggestion again, so then it counts as never filled.
function fill(box) {
  if (box === composing) return;
  const held = address().values.get(box.name);
  const stored = box.nextElementSibling && box !== edited && !held?.trim() ? undefined : held;
  const suggestion = box === document.activeElement ? box.nextElementSibling?.textContent : undefined;
  const value = stored ?? suggestion ?? box.dataset.default;
  if (box.value !== value.replace(/\r\n?/g, "\n")) {
    const selected = box.selectionEnd - box.selectionStart === box.value.length;
    box.value = value;
    if (selected && box === document.activeElement) box.select(); // about to be typed over
  }
  mirror(box);
}

// The style sheet sizes a box by a hidden copy of its text.
function mirror(box) {
  const text = box.value.slice(0, 1000);
  if (box.parentElement.dataset.text !== text) box.parentElement.dataset.text = text;
}

// A slider's drag and a run of keys are each one step to undo.
function use(control, held) {
  play(false);
  act(control.does, held, control === inUse);
  if (control.matches("textarea, [type=range]")) inUse = control;
}

function typed(box) {
  if (performance.now() - lastTyped > TYPING_BREAK) inUse = null;
  [lastTyped, edited] = [performance.now(), box];
  use(box, box.value);
}

onChange((_, { continues, travels }) => {
  if (!continues) inUse = null;
  if (travels) play(false);
});

function play(on) {
  clearTimeout(playing);
  playing = on ? 0 : null;
  document.documentElement.toggleAttribute("data-playing", on);
}

// Called when an answer is complete, so that playing never outruns the screen.
export function playOn() {
  const button = document.querySelector(".slot .play");
  if (playing === null) return;
  if (!button || "last" in button.dataset) return play(false);
  clearTimeout(playing);
  playing = setTimeout(() => act(button.does, undefined, true), STEP_EVERY);
}

const on = (type, listener) => document.addEventListener(type, (event) => listener(event.target, event), true);

on("input", (control, { isComposing }) => {
  if (!control.does) return;
  if (control.tagName === "TEXTAREA") isComposing || control === composing ? mirror(control) : typed(control);
  else if (control.type === "number") control.drafted = true; // it counts once it is complete
  else use(control, control.type === "checkbox" ? `${+control.checked}` : control.value);
});
on("change", (control) => {
  inUse = null;
  if (!control.drafted) return;
  control.drafted = false;
  use(control, control.value);
});
on("compositionstart", (box) => (composing = box));
on("compositionend", (box) => {
  composing = null;
  if (box.does && box.tagName === "TEXTAREA") typed(box);
});
// A click puts the caret where it lands, so the suggestion must be in the box before it does.
on("mousedown", (box) => {
  if (!box.does || box.tagName !== "TEXTAREA" || box.value || box === document.activeElement) return;
  box.focus({ preventScroll: true });
  box.setSelectionRange(box.value.length, box.value.length);
});
on("focusin", (box) => box.does && box.tagName === "TEXTAREA" && fill(box));
on("focusout", (box) => box.does && box.tagName === "TEXTAREA" && setTimeout(left, 0, box));

function left(box) {
  if (box === edited && box !== document.activeElement) edited = null; // not for another window
  fill(box);
}

on("click", (target, event) => {
  const button = target.closest?.("button, a");
  closeMenus(button?.matches(".item") ? null : target);
  if (button?.dataset.reveal) reveal(button.dataset.reveal, !button.does);
  if (!button?.does) return;
  if (button.href && (event.ctrlKey || event.metaKey || event.shiftKey)) return; // a new tab
  event.preventDefault();
  if (!button.matches(".play")) return use(button, button.value || undefined);
  play(playing === null);
  if (playing !== null) act(button.does);
});
on("submit", (form, event) => {
  if (!form.does) return;
  event.preventDefault();
  use(form, new FormData(form));
  closeMenus(null);
});
on("keydown", (target, event) => {
  if (event.isComposing || event.keyCode === 229) return; // Safari ends a composition before its Enter
  if (event.key === "Enter" && target.does && target.tagName === "TEXTAREA" && !("lines" in target.dataset)) {
    event.preventDefault();
    if (target.dataset.enter) act(JSON.parse(target.dataset.enter));
  }
  if (["Enter", " "].includes(event.key) && target.matches?.('.slot a[role="button"]')) {
    event.preventDefault();
    target.click();
  }
  if (event.key !== "Escape") return;
  target.closest?.(".menu[open]")?.firstChild.focus();
  closeMenus(null);
});
on("toggle", (menu) => {
  if (!menu.matches?.(".slot .menu")) return;
  if (!menu.open) menu.querySelector("form")?.reset(); // a draft does not outlive its menu
  const { style } = menu.lastChild;
  style.translate = "";
  const { left, right } = menu.lastChild.getBoundingClientRect();
  const strip = menu.closest(".st-key-header") ? 0 : document.querySelector(".st-key-slot-lesson")?.getBoundingClientRect().left;
  const edge = strip > left ? strip : innerWidth; // it stays inside the window, and off a lesson's strip
  style.translate = `${Math.max(8 - left, Math.min(0, edge - 8 - right))}px`;
});

function closeMenus(except) {
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(except);
}
