// @ts-check
// A picture's overlay: painting its patches, and pointing at one. controls/overlays.py sets it up.
// A cell is [row, column]. Its position is that of its token, as masks and the address count.
import { act, address, onChange } from "./address.js";
import { bytes } from "./arrays.js";
import { ARROWS } from "./cursor.js";
import { patch } from "./patch.js";
import { CONFIG } from "./plots.js";
import { listOf, positionsIn } from "./positions.js";

/** @typedef {number[]} Cell */

const REST = 300; // ms for which the hand rests, after which the model answers the stroke so far
const FOLLOWS = 50; // ms. A pointer that only crosses the picture changes nothing

/** @type {(layout: any, width: number, height: number) => void} */
export function fitPicture(layout, width, height) {
  layout.width = Math.floor(Math.min(width, height / layout.meta.shape));
  layout.height = Math.round(layout.width * layout.meta.shape);
}

const gridOf = ({ figure }) => {
  const [first, rows, columns, seen] = figure.layout.meta.patches;
  const [[left, right], [bottom, top]] = [figure.layout.xaxis.range, figure.layout.yaxis.range];
  // The part that the patches cover, in fractions of the figure.
  const [x, y] = [(seen[0] - left) / (right - left), (seen[1] - top) / (bottom - top)];
  return { first, rows, columns, x, y, across: (seen[2] - seen[0]) / (right - left) / columns, down: (seen[3] - seen[1]) / (bottom - top) / rows };
};

/** @type {(host: any, event: MouseEvent) => Cell} It may lie outside the grid. */
function cellAt(host, { clientX, clientY }) {
  const [{ x, y, across, down }, { left, top, width, height }] = [gridOf(host), host.picture.getBoundingClientRect()];
  return [Math.floor(((clientY - top) / height - y) / down), Math.floor(((clientX - left) / width - x) / across)];
}

/** @type {(host: any, cell: Cell) => number | undefined} */
function positionOf(host, [row, column]) {
  const { first, rows, columns } = gridOf(host);
  return row >= 0 && row < rows && column >= 0 && column < columns ? first + row * columns + column : undefined;
}

/** @type {(host: any, position: number) => string} */
function styleOf(host, position) {
  const { first, columns, x, y, across, down } = gridOf(host);
  const [row, column] = [Math.floor((position - first) / columns), (position - first) % columns];
  return `left:${100 * (x + column * across)}%;top:${100 * (y + row * down)}%;width:${100 * across}%;height:${100 * down}%`;
}

const listed = (host, name) => {
  const { first, rows, columns } = gridOf(host);
  return positionsIn(address().values.get(name) ?? "", first, first + rows * columns);
};

/** @type {(host: any, cell: Cell) => number[]} */
function under(host, [row, column]) {
  const reach = host.options.brush?.sized && address().values.get("size") !== "1" ? 1 : 0;
  const steps = Array.from({ length: 2 * reach + 1 }, (_, at) => at - reach);
  return steps.flatMap((down) => steps.map((across) => positionOf(host, [row + down, column + across]))).filter((each) => each !== undefined);
}

// What the figure does not show yet: the stroke under the hand, those on their way, and the brush.
export function showMarks(host, drawn = host.marked) {
  if (drawn !== host.marked) host.previewed = undefined;
  host.marked = drawn;
  const marks = [];
  const mark = (kind, position) => marks.push(["i", { key: `${kind}${position}`, class: kind, style: styleOf(host, position) }, []]);
  for (const [at, name] of drawn.brush?.names.entries() ?? []) {
    const [before, now] = [new Set(positionsIn(drawn.brush.drawn[at], 0, Infinity)), host.stroke?.lists[at] ?? listed(host, name)];
    for (const position of now) if (!before.delete(position)) mark(name, position);
    for (const position of before) mark("restored", position);
  }
  for (const position of host.pointed ? under(host, host.pointed) : []) mark("pointed", position);
  patch(host.marks, marks);
  preview(host);
}

// Where the patch under the pointer looks. A click keeps it, and shows it in all panels.
function preview(host) {
  const { figure, marked, pointed, tip } = host;
  const position = pointed ? positionOf(host, pointed) : undefined;
  const previewed = marked.looks && position !== marked.looking ? position : undefined;
  tip.hidden = position === undefined || Boolean(host.stroke);
  if (!tip.hidden) tip.textContent = previewed === undefined ? figure.data[0].hovertext[pointed[0]][pointed[1]] : marked.hint.replace("{row}", pointed[0]).replace("{column}", pointed[1]);
  host.frame.classList.toggle("previewing", previewed !== undefined);
  if (previewed === host.previewed) return;
  host.previewed = previewed;
  let { data, layout } = figure;
  if (previewed !== undefined) {
    const { first, rows, columns } = gridOf(host);
    if (host.levels?.of !== marked.looks) host.levels = { of: marked.looks, all: bytes(marked.looks) };
    const start = (previewed - first) * rows * columns;
    const z = Array.from({ length: rows }, (_, row) => Array.from(host.levels.all.subarray(start + row * columns, start + (row + 1) * columns), (each) => (each ? (each - 1) / 254 : null)));
    [data, layout] = [[{ ...data[0], z }], { ...layout, shapes: layout.shapes.filter(({ name }) => name !== "looking") }];
  }
  globalThis.Plotly.react(host.plot, data, { ...layout }, CONFIG);
}

// The first cell decides whether a stroke paints or takes paint off. A patch has one paint at most.
function begin(host, first, mayErase = true) {
  const { names } = host.options.brush;
  const [lists, at] = [names.map((name) => listed(host, name)), Math.max(0, names.indexOf(address().values.get("brush")))];
  const erases = mayErase && lists[at].has(positionOf(host, first));
  let [last, continues, resting] = [first, false, 0];

  function send() {
    clearTimeout(resting);
    const put = Object.fromEntries(names.map((name, index) => [name, listOf(lists[index]) || null]));
    if (names.every((name) => put[name] === (address().values.get(name) ?? null))) return;
    act({ put }, undefined, continues);
    continues = true;
  }
  function moveTo(cell) {
    const steps = Math.max(1, ...cell.map((each, axis) => Math.abs(each - last[axis]))); // a fast hand skips cells
    for (let step = 1; step <= steps; step++) {
      for (const position of under(host, last.map((from, axis) => Math.round(from + ((cell[axis] - from) * step) / steps)))) {
        for (const list of erases ? [lists[at]] : lists) list.delete(position);
        if (!erases) lists[at].add(position);
      }
    }
    last = cell;
    clearTimeout(resting);
    resting = setTimeout(send, REST);
  }
  host.stroke = { lists, moveTo, send, drop: () => clearTimeout(resting) };
  moveTo(first);
}

function end(host) {
  const { stroke } = host;
  host.stroke = null;
  stroke?.send();
}

const drop = (host) => (host.stroke = void host.stroke?.drop());

function choose(host, cell) {
  const position = positionOf(host, cell);
  if (!host.options.looks || position === undefined) return;
  act({ put: { patch: address().values.get("patch") === `${position}` ? null : `${position}` } });
}

export function listenToPatches(host) {
  const { picture } = host;
  let following = 0;
  const on = (type, listener) =>
    picture.addEventListener(type, (event) => {
      if (!host.figure?.layout.meta?.patches) return;
      listener(event);
      showMarks(host);
    });
  const point = (cell) => {
    clearTimeout(following);
    host.pointed = cell;
  };

  on("pointerdown", (event) => {
    if (event.pointerType === "touch") point(null);
    if (!event.isPrimary) return drop(host); // two fingers scroll
    if (!host.options.brush || event.button !== 0) return;
    picture.setPointerCapture(event.pointerId);
    begin(host, cellAt(host, event));
  });
  on("pointermove", (event) => {
    const cell = cellAt(host, event);
    if (event.isPrimary && event.buttons && `${cell}` !== `${host.pointed}`) host.stroke?.moveTo(cell);
    if (host.pointed || host.options.brush) return point(event.pointerType === "touch" && !host.stroke ? null : cell);
    clearTimeout(following);
    if (event.pointerType !== "touch") following = setTimeout(() => showMarks(Object.assign(host, { pointed: cell })), FOLLOWS);
  });
  on("pointerup", () => end(host));
  on("pointercancel", () => drop(host));
  on("pointerleave", () => point(null));
  on("click", (event) => choose(host, host.pointed ?? cellAt(host, event))); // a click's place is rounded

  const middle = () => [gridOf(host).rows >> 1, gridOf(host).columns >> 1];
  on("keydown", (event) => {
    const [step, presses] = [ARROWS[event.key], event.key === " " || event.key === "Enter"];
    if (event.altKey || event.ctrlKey || event.metaKey || !(step || presses)) return;
    event.preventDefault();
    const here = host.pointed && positionOf(host, host.pointed) !== undefined ? host.pointed : middle();
    const next = step ? here.map((each, axis) => each + step[axis]) : here;
    point(positionOf(host, next) === undefined ? here : next);
    host.tip.ariaLive = "polite";
    if (host.options.brush && (presses || event.shiftKey)) {
      if (!host.stroke) begin(host, here, presses);
      host.stroke.moveTo(host.pointed);
    }
    if (presses) choose(host, here);
    if (presses || !event.shiftKey) end(host);
  });
  on("keyup", ({ key }) => key === "Shift" && end(host));
  on("focus", () => picture.matches(":focus-visible") && point(host.pointed ?? middle()));
  on("blur", () => {
    end(host);
    point(null);
  });
}

const hosts = () => [...document.querySelectorAll(".figure.overlay")].map((frame) => /** @type {any} */ (frame).host);

// A stroke that is under way ends before Ctrl+Z is heard, so that is the one which it takes back.
addEventListener("keydown", ({ ctrlKey, metaKey }) => (ctrlKey || metaKey) && hosts().forEach(end), true);
onChange(() => hosts().forEach((host) => host.marked && showMarks(host)));
