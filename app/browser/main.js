// An action changes the address, the address is sent to its scene, and the answer fills the slots.
import { act, address, language, link, onChange, onPage, pageOf } from "./address.js";
import { images } from "./arrays.js";
import "./camera.js";
import { lastTyped, playOn, showValues } from "./controls.js";
import { TEXTS } from "./facts.js";
import { showFigure } from "./figure.js";
import "./folds.js";
import { say } from "./notices.js";
import { patch } from "./patch.js";
import { loadPlotly } from "./plots.js";
import { showProgress } from "./progress.js";
import "./recovery.js";
import { reveal, seek, stopSeeking } from "./reveal.js";
import { download } from "./saving.js";
import { ask, connect, newVisit, useTab } from "./socket.js";
import { drew, inStep, nudge, want } from "./stamps.js";
import { scroller, takeOverLinks } from "./streamlit.js";
import "./uploads.js";

const TYPING_PAUSE = 400; // ms for which Streamlit's tables wait for the next key

const root = document.documentElement;
const parts = new Map();
let [answered, again] = [false, null];

// Streamlit calls this for each slot that it mounts, and for the link at the end of each run.
export default function ({ data, parentElement }) {
  if (data.slots) {
    if (parentElement.dataset.slots === String(data.slots)) return;
    parentElement.dataset.slots = data.slots;
    const slots = data.slots.map((name) => Object.assign(document.createElement("div"), { className: "slot", name }));
    parentElement.replaceChildren(...slots);
    slots.forEach((slot) => fill(slot, answered));
    return seek();
  }
  useTab(data.tab);
  drew(data);
  showState();
}

function fill(slot, current) {
  patch(slot, parts.has(slot.name) ? [parts.get(slot.name)] : [], showFigure);
  slot.classList.toggle("vacant", !slot.firstChild?.firstChild);
  showValues(slot, current);
  if (["check", "contents"].includes(slot.name)) showProgress();
}

function show(name, node, current) {
  if (node) parts.set(name, node);
  else parts.delete(name);
  for (const slot of document.querySelectorAll(".slot")) if (slot.name === name) fill(slot, current);
}

function received({ image, part, node, progress, file, action, stamp, done, again: pause }, current) {
  say("offline", null);
  if (image) images.set(...image);
  if (part) show(part, node, current);
  if (progress) document.querySelectorAll("progress[data-live]").forEach((bar) => (bar.value = progress));
  if (file) download(file);
  if (action) act(action);
  for (const name of done ? [...parts.keys()] : []) if (!done.includes(name)) show(name, null);
  if (stamp === undefined || !current) return;
  want(stamp, lastTyped + TYPING_PAUSE - performance.now());
  if (!done) return;
  showValues(document, true);
  playOn();
  if (pause === null) answered = true;
  else again = setTimeout(ask, pause);
  showState();
}

function asked() {
  clearTimeout(again);
  answered = false;
  want(null);
  showState();
}

// "waiting" for the scene, "answered", and "settled" once Streamlit has caught up too.
function showState() {
  root.dataset.state = !answered ? "waiting" : inStep() ? "settled" : "answered";
  seek();
}

function showLanguage() {
  const lang = language() === "zh" ? "zh-CN" : "en";
  if (root.lang !== lang) root.lang = lang; // restyles everything
}

// A lesson's strip has its space before its text comes, and each step is read from the top.
function showLesson(earlier) {
  const step = address().values.get("learn");
  root.toggleAttribute("data-learning", step !== undefined);
  if (step === undefined || step === earlier) return;
  for (const each of [scroller(), document.querySelector(".st-key-slot-lesson")]) each?.scrollTo(0, 0);
}

onChange((before, { command, reveal: answer }) => {
  const leaves = before.page !== address().page;
  stopSeeking();
  if (leaves) newVisit();
  ask(command);
  if (leaves) {
    for (const name of [...parts.keys()]) if (!["header", "sentence", "file"].includes(name)) show(name, null);
    nudge();
  }
  showLanguage();
  showLesson(before.values.get("learn"));
  showValues(document, false);
  if (answer) reveal(answer);
});
showLanguage();
showLesson();
takeOverLinks(
  (href) => link(onPage(pageOf(href))),
  (href) => act({ page: pageOf(href) }),
);
connect({ received, asked, lost: () => say("offline", TEXTS.offline) });
loadPlotly();
