// Which steps of the course were done. That stays in this browser; the server is never told.
import { browserStorage } from "./storage.js";

const KEY = "attn-lab-progress-1"; // a JSON list of steps, such as "causal.2"

let unsaved = []; // where a browser forbids storage, it lasts as long as the tab

function finished() {
  try {
    return [...JSON.parse(localStorage.getItem(KEY) ?? "[]")];
  } catch {
    return unsaved;
  }
}

function keep(steps) {
  unsaved = steps;
  browserStorage.set(KEY, JSON.stringify(steps));
}

// Notes a check that has passed, and ticks what is finished.
export function showProgress() {
  const step = document.querySelector(".check[data-done]")?.dataset.done;
  if (step && !finished().includes(step)) keep([...finished(), step]);
  const done = finished();
  document.documentElement.toggleAttribute("data-learner", done.length > 0);
  for (const each of document.querySelectorAll("[data-steps]")) {
    each.toggleAttribute("data-finished", each.dataset.steps.split("/").every((name) => done.includes(name)));
  }
}

document.addEventListener("click", ({ target }) => {
  if (!target.closest?.(".forget-progress")) return;
  keep([]);
  showProgress();
});
// A prediction stays once its answer has been shown. pages/lessons/style.css knows when, and shows `.settled`.
addEventListener(
  "click",
  (event) => {
    if (event.target.closest?.(".choices") && document.querySelector(".settled")?.offsetParent) event.stopPropagation();
  },
  true,
);
addEventListener("storage", showProgress); // from another tab
showProgress();
