// @ts-check
// Undo and Redo, for every action on every page: the addresses that this tab has had.
import { address, arrive, isCurrent, onChange } from "./address.js";
import { tabStorage } from "./storage.js";

const KEY = "?history";
const MOST_STEPS = 200;

/** @type {Record<string, import("./rules.js").Address[]>} */
const steps = { undo: [], redo: [] }; // the nearest address comes last

/** @param {string} way "undo" or "redo" */
function travel(way) {
  const next = steps[way].pop();
  if (!next) return;
  steps[way === "undo" ? "redo" : "undo"].push(address());
  arrive(next, { travels: true });
}

// Not `disabled`, which would take the keyboard's focus from the button at its last use.
export function showUndo(root) {
  for (const button of root.querySelectorAll("button[data-travel]")) button.ariaDisabled = String(!steps[button.dataset.travel].length);
}

// An action that `continues`, such as a stroke's next cell, is one step with the last.
function note(before, { travels = false, continues = false }) {
  if (travels || isCurrent(before)) return;
  if (!continues || !steps.undo.length || steps.redo.length) steps.undo = [...steps.undo.slice(1 - MOST_STEPS), before];
  steps.redo = [];
}

// The steps outlive a reload. Long texts may not fit the browser's storage: the oldest give way.
function keep() {
  const stored = (list, count) => list.slice(-count).map(({ page, values }) => [page, [...values]]);
  for (let count = MOST_STEPS; count >= 1; count >>= 1) {
    if (tabStorage.set(KEY, JSON.stringify([stored([...steps.undo, address()], count + 1), stored(steps.redo, count)]))) return;
  }
}

function restore() {
  try {
    const lists = JSON.parse(tabStorage.get(KEY));
    [steps.undo, steps.redo] = lists.map((list) => list.map(([page, values]) => ({ page, values: new Map(values) })));
    note(steps.undo.pop(), {}); // the visitor may have typed another address
  } catch {
    // Nothing is stored, as in a new tab, or it is no list of steps.
  }
}

// What is typed there is in no address yet, so the browser's own Undo serves it.
const holdsDraft = (box) => box.drafted || (typeof box.selectionStart === "number" && !box.does);

document.addEventListener("click", ({ target }) => {
  const way = target instanceof HTMLButtonElement && target.dataset.travel;
  if (way) travel(way);
});
document.addEventListener(
  "keydown",
  (event) => {
    const { key, target, ctrlKey, metaKey, shiftKey, altKey, isComposing } = event;
    const way = { z: shiftKey ? "redo" : "undo", y: ctrlKey && "redo" }[key?.toLowerCase()];
    if (!way || !(ctrlKey || metaKey) || altKey || isComposing || holdsDraft(target)) return;
    event.preventDefault();
    travel(way);
  },
  true,
);
addEventListener("pagehide", keep);
onChange(note);
restore();
