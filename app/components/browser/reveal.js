// Brings a part of the page into the window, even one that is asked for before it has come.
let sought = null;

export function reveal(keys, flashes) {
  sought = { keys, flashes };
  seek();
}

// Called whenever the page grows: until it has settled, the part may be missing or may still move.
export function seek() {
  if (!sought) return;
  const { keys, flashes } = sought;
  const part = document.querySelector(keys.split(" ").map((key) => `[data-key="${CSS.escape(key)}"]`).join(" "));
  if (!part) return;
  if (document.documentElement.dataset.state === "settled") stopSeeking();
  const { top, bottom } = part.getBoundingClientRect();
  const block = keys.includes(" ") ? "end" : "start"; // a path of keys leads to a control under a map, which must stay in view
  if (top < 60 || bottom > 0.7 * innerHeight) part.scrollIntoView({ behavior: "smooth", block });
  if (flashes) part.animate({ boxShadow: ["0 0 0 5px #d9730d", "0 0 0 5px #d9730d00"] }, { duration: 900, iterations: 3 });
}

export function stopSeeking() {
  sought = null;
}

// The page is never pulled from under a visitor who has moved on.
for (const type of ["wheel", "pointerdown", "keydown"]) addEventListener(type, stopSeeking, { capture: true, passive: true });
