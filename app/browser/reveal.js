// Brings a part of the page into the window, and keeps it there until its answer is complete.
import { headerBottom, scroller } from "./streamlit.js";

const OLD_FOR = 400; // ms for which a part may still be the last answer's. Then it shows progress
const EVERY = 80; // ms between two looks
const GAP = 10; // px to the window's edges
const ENOUGH = 0.75; // of a part, or of the window if the part is taller, to count as in view
const TITLE = 100; // px: a lower part with a heading stands for what follows it

const root = document.documentElement;
let [sought, looking] = [null, null];

// "a b" is the node b inside a. "a, b" is a if there is one, or else b.
export function reveal(keys, flashes) {
  // The same click may yet change the address, which ends any search.
  queueMicrotask(() => {
    sought = { keys, flashes, since: performance.now() };
    root.toggleAttribute("data-revealing", true);
    seek();
  });
}

export function seek() {
  clearTimeout(looking);
  if (!sought) return;
  looking = setTimeout(seek, EVERY);
  if (root.dataset.state === "waiting" && performance.now() - sought.since < OLD_FOR) return;
  const [part, path] = find(sought.keys);
  const rests = !part || follow(part, path);
  if (part && sought.flashes) part.animate({ boxShadow: ["0 0 0 5px #d9730d", "0 0 0 5px #d9730d00"] }, { duration: 900, iterations: 3 });
  if (part) sought.flashes = false;
  if (!rests || !isComplete()) sought.calm = null;
  else if (performance.now() - (sought.calm ??= performance.now()) > 2 * EVERY) stopSeeking();
}

export function stopSeeking() {
  sought = null;
  root.toggleAttribute("data-revealing", false);
}

function find(keys) {
  for (const path of keys.split(", ").map((each) => each.split(" "))) {
    const part = document.querySelector(path.map((key) => `[data-key="${CSS.escape(key)}"]`).join(" "));
    if (part) return [part, path];
  }
  return [];
}

// A figure gets its height only when it is drawn, which is after its answer has come.
function isComplete() {
  const isDrawn = ({ host, clientWidth }) => !clientWidth || host.drawn === host.options.specs;
  return root.dataset.state === "settled" && [...document.querySelectorAll(".figure")].every(isDrawn);
}

// Returns whether the page stands where it should.
function follow(part, path) {
  for (let fold = part; (fold = fold.parentElement?.closest("details")); ) fold.open = true;
  const [page, area] = [scroller(), freeArea()];
  let { top, height } = part.getBoundingClientRect();
  if (!height) return true;
  if (height < TITLE && part.querySelector("h3")) height = 0.6 * area.height;
  height = Math.min(height, area.height);
  const seen = Math.min(top + height, area.bottom + GAP) - Math.max(top, area.top - GAP);
  if (sought.goal === undefined && seen >= (height < TITLE ? height - 1 : ENOUGH * height)) return true;

  // In the middle, so that what was clicked may stay in view. A path leads to a control under its map.
  let by = top - area.top - (area.height - height) / (path.length > 1 ? 1 : 2);
  const typing = document.activeElement.matches("textarea") && document.activeElement.getBoundingClientRect();
  if (typing && typing.top < area.bottom && typing.bottom > area.top) by = Math.min(Math.max(by, typing.bottom - area.bottom), typing.top - area.top);
  const [at, most] = [page.scrollTop, page.scrollHeight - page.clientHeight];
  const goal = Math.round(Math.max(0, Math.min(most, at + by)));
  if (Math.abs(goal - at) <= 2) return true;
  const behavior = matchMedia("(prefers-reduced-motion)").matches ? "instant" : "smooth";
  if (!(Math.abs(goal - sought.goal) <= 2) || at === sought.at) page.scrollTo({ top: goal, behavior });
  Object.assign(sought, { goal, at });
  return false;
}

// Between the header and, in a narrow window, a lesson's check.
function freeArea() {
  const check = document.querySelector(".check");
  const top = headerBottom() + GAP;
  const bottom = (check && getComputedStyle(check).position === "fixed" ? check.getBoundingClientRect().top : innerHeight) - GAP;
  return { top, bottom, height: bottom - top };
}

// The page is never pulled from under a visitor who has moved on.
for (const type of ["wheel", "pointerdown", "keydown"]) addEventListener(type, stopSeeking, { capture: true, passive: true });
