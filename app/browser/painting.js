// Cuts and restores a map's cells by pointer and keyboard. pages/compare/painting.py sets it up.
// A boost is painted in the same way: there, to restore a cell is to boost it.
// A spot is [row, column] as shown; -1 stands for the labels, and so for a whole row or column.
import { act, address } from "./address.js";
import { ARROWS } from "./cursor.js";
import { all, boostOf, expressionOf } from "./expression.js";
import { MAX_LINKED } from "./facts.js";

const SLOP = 6; // px that a finger moves sideways before it paints. Up and down it scrolls

// `spotAt` finds the spot under a pointer, and `point` shows the keyboard's.
export function listen(host, spotAt, point) {
  const { picture } = host;
  let [pressed, stroke] = [null, null];
  const on = (type, listener) => picture.addEventListener(type, (event) => host.options.paint && host.figure && listener(event));

  on("pointerdown", (event) => {
    const spot = event.button === 0 && event.isPrimary && spotAt(event);
    if (!spot) return;
    [pressed, host.cursor] = [{ spot, x: event.clientX, y: event.clientY }, null];
    picture.setPointerCapture(event.pointerId);
    stroke = event.pointerType === "touch" ? null : begin(host, spot);
  });
  on("pointermove", (event) => {
    if (!pressed) return;
    const [across, down] = [event.clientX - pressed.x, event.clientY - pressed.y].map(Math.abs);
    if (across > Math.max(SLOP, down)) stroke ??= begin(host, pressed.spot);
    const spot = spotAt(event);
    if (spot) stroke?.(spot);
  });
  on("pointerup", () => {
    if (pressed && !stroke) begin(host, pressed.spot);
    pressed = stroke = null;
  });
  on("pointercancel", () => (pressed = stroke = null));

  on("keydown", (event) => {
    const { rows, columns } = host.options.paint;
    const within = ([row, column]) => [Math.max(-1, Math.min(row, rows.length - 2)), Math.max(-1, Math.min(column, columns.length - 2))];
    const [here, step] = [within(host.cursor ?? [0, 0]), ARROWS[event.key]];
    if (step) {
      const next = within([here[0] + step[0], here[1] + step[1]]);
      host.cursor = Math.max(...next) < 0 ? here : next;
      stroke = event.shiftKey ? (stroke ?? begin(host, here)) : null;
      stroke?.(host.cursor);
    } else if (event.key === " " || event.key === "Enter") stroke = void begin(host, (host.cursor = here));
    else return;
    event.preventDefault();
    point();
  });
  on("keyup", ({ key }) => key === "Shift" && !pressed && (stroke = null));
  on("focus", () => picture.matches(":focus-visible") && !pressed && point((host.cursor ??= [0, 0])));
  on("blur", () => point((host.cursor = null)));
}

// Paints the first spot, which decides whether the stroke cuts or restores. Returns how it goes on.
function begin(host, first) {
  const { name, shown, rows, columns, also, hidden, boosts, ...given } = host.options.paint;
  // While an answer is on its way, the earlier strokes know better than the screen does.
  const [context, known] = [JSON.stringify([also, given.before]), host.known];
  if (known?.context !== context) host.known = { context, grids: new Map() };
  const { grids } = host.known;
  const stored = address().values.get(name) ?? shown;
  const [{ base, keys }, before] = [given, unpacked(given.before)];
  grids.set(base, before).set(shown, unpacked(given.now ?? given.before));
  let [now, last, continues] = [grids.get(stored) ?? grids.get(shown), first, false];

  const span = (edges, at, size) => (at < 0 ? [0, size] : [edges[at], Math.min(size, edges[at + 1])]);
  const cellsOf = ([row, column]) => {
    const [[top, bottom], [left, right]] = [span(rows, row, now.length), span(columns, column, keys)];
    return (q) => (top <= q && q < bottom && left < right ? all(right) & ~all(left) : 0n);
  };
  const touches = (grid) => grid.some((row, q) => row & cellsOf(first)(q));
  // Words that their buttons hid are no part of the painting. A stroke that begins on one takes it in.
  const listed = (address().values.get(hidden.name) ?? hidden.shown).split(" ");
  const words = Object.entries(hidden.words).flatMap(([item, bits]) => (listed.includes(item) ? [[item, unpacked(bits)[0]]] : []));
  const taken = first[1] < 0 ? [] : words.filter(([, bits]) => touches(now.map(() => bits)));
  const without = (grid, some) => grid.map((row) => some.reduce((left, [, bits]) => left & ~bits, row));
  const rest = listed.filter((item) => !taken.some(([each]) => each === item)).join(" ");
  const freed = taken.length ? { [hidden.name]: rest } : {};
  now = without(now, taken);
  // A row that crosses a boosted column is still to be boosted.
  const isFull = now.every((row, q) => !(cellsOf(first)(q) & ~row));
  const [cuts, backToBase] = boosts ? [isFull, false] : [touches(without(now, words)), touches(before)];
  // A row that is restored leaves the columns that are cut whole, and a column the rows.
  const [seen, crossing] = [now.reduce((a, b) => a | b), now];
  const spared = (q) => (!seen || boosts ? 0n : first[1] < 0 ? ~seen : first[0] < 0 && !crossing[q] ? -1n : 0n);
  const restored = (q) => (backToBase ? before[q] : -1n) & ~spared(q);

  function paint(spots) {
    let next = now;
    for (const cells of spots.map(cellsOf)) next = next.map((row, q) => (cuts ? row & ~cells(q) : row | (cells(q) & restored(q))));
    if (next.every((row, q) => row === now[q]) && (continues || !taken.length)) return;
    const expression = (boosts ? boostOf : expressionOf)(base, before, next, keys);
    if (expression.length > MAX_LINKED && expression.length > stored.length) return; // the panel says so
    grids.set(expression, (now = next));
    act({ put: { ...also, ...freed, [name]: expression } }, undefined, continues);
    continues = true;
  }
  paint([first]);

  return (spot) => {
    const to = spot.map((at, axis) => (first[axis] < 0 ? -1 : at));
    if (to.some((at, axis) => at < 0 && first[axis] >= 0)) return;
    const steps = Math.max(...to.map((at, axis) => Math.abs(at - last[axis]))); // a fast hand skips cells
    paint(Array.from({ length: steps }, (_, step) => last.map((at, axis) => Math.round(at + ((to[axis] - at) * (step + 1)) / steps))));
    last = to;
  };
}

const unpacked = (rows) => rows.split(" ").map((row) => BigInt(`0x${row}`));
