// @ts-check
// The keyboard on a figure that can be clicked: the arrows move, and Enter or Space clicks.
// A map that can be painted has painting.js instead.

export const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

export const gridOf = ({ meta }) => meta.tiles ?? [meta.rows.length, meta.columns.length];
export const isClickable = ({ actions, cellInto, paint }) => Boolean(actions ?? cellInto) && !paint;

// `click` does what a click on a cell does, and `point` shows `host.cursor`.
export function followKeys(host, click, point) {
  const { picture } = host;
  const on = (type, listener) => picture.addEventListener(type, (event) => isClickable(host.options) && host.figure && listener(event));

  on("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return; // Alt with an arrow is the browser's Back
    const clicks = event.key === "Enter" || event.key === " ";
    const step = clicks ? [0, 0] : ARROWS[event.key];
    if (!step) return;
    event.preventDefault();
    host.cursor = within(host, (host.cursor ?? outlined(host)).map((at, axis) => at + step[axis]));
    point();
    if (clicks) click(host.cursor);
  });
  on("focus", () => picture.matches(":focus-visible") && point((host.cursor = outlined(host))));
  on("pointerdown", () => point((host.cursor = null)));
  on("blur", () => point((host.cursor = null)));
}

// The figure may have shrunk under the cursor.
export const within = ({ figure }, cell) => gridOf(figure.layout).map((count, axis) => Math.max(0, Math.min(count - 1, cell[axis])));

// The cell that is chosen already, or else the first.
function outlined({ figure }) {
  const chosen = figure.layout.shapes?.find(({ type }) => type === "rect");
  return chosen ? [chosen.y0 + 0.5, chosen.x0 + 0.5] : [0, 0];
}
