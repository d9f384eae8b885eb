// Hosts one figure: fits it to its column, follows the theme, reports clicks, and marks the hovered
// cell in the page's other maps.
import { act } from "./address.js";
import { unpack } from "./arrays.js";
import { hoverText, inked, paint } from "./cells.js";
import { followKeys, gridOf, isClickable, within } from "./cursor.js";
import { TEMPLATES } from "./facts.js";
import { labelsOf, slantedAt, thin } from "./labels.js";
import { listen } from "./painting.js";
import { patch } from "./patch.js";
import { fitPicture, listenToPatches, showMarks } from "./patches.js";
import { CONFIG, loadPlotly } from "./plots.js";
import { isDark, onRestyle } from "./streamlit.js";

const LARGEST_CELL = 52;
const LARGEST_TILE = 160;
const CAPTION = 20; // px beyond the labels

const hosts = new Set();
let dark = false;

// Measuring while drawing would make the browser lay out the page once for every figure.
const resizing = new ResizeObserver((entries) => {
  for (const { target, contentRect } of entries) target.host.width = Math.floor(contentRect.width);
  requestAnimationFrame(restyle);
});
onRestyle(() => requestAnimationFrame(restyle));

export function showFigure(frame, options) {
  const host = frame.host ?? create(frame);
  host.options = options;
  frame.classList.toggle("brushed", Boolean(options.brush));
  frame.classList.toggle("clickable", Boolean(options.actions ?? options.cellInto));
  frame.classList.toggle("paintable", Boolean(options.paint));
  Object.assign(host.picture, { role: options.keys ? "application" : "img", ariaLabel: options.description, ariaDescription: options.keys ?? null });
  if (options.keys) host.picture.tabIndex = 0;
  else host.picture.removeAttribute("tabindex");
  const [label, formats] = options.save ?? [];
  const item = ([suffix, name]) => ["button", { class: "item", action: { command: ["save", frame.dataset.key, suffix] } }, [name]];
  const summary = ["summary", { title: label, "aria-label": label }, ["↓"]];
  const menu = () => ["details", { class: "menu" }, [summary, ["div", { class: "contents" }, Object.entries(formats).map(item)]]];
  patch(host.saving, formats ? [menu()] : []);
  draw(host);
}

function create(frame) {
  const add = (parent, className, tag = "div") => parent.appendChild(Object.assign(document.createElement(tag), { className }));
  const picture = add(frame, "picture");
  const host = (frame.host = { frame, picture, saving: add(frame, "save") });
  for (const name of ["plot", "cells", "labels", "marks", "mark", "tip"]) host[name] = add(picture, name, name === "cells" ? "canvas" : "div");
  host.mark.hidden = host.tip.hidden = true;
  picture.addEventListener("click", (event) => click(host, spotAt(host, event)));
  picture.addEventListener("pointermove", (event) => host.figure?.layout.meta?.rows && hover(host, spotAt(host, event)));
  picture.addEventListener("pointerleave", unmark);
  listen(host, (event) => spotAt(host, event), () => point(host));
  followKeys(host, (cell) => click(host, cell), () => point(host));
  listenToPatches(host);
  resizing.observe(frame);
  for (const old of hosts) if (!old.frame.isConnected) release(old);
  hosts.add(host);
  return host;
}

function release(host) {
  resizing.unobserve(host.frame);
  window.Plotly?.purge(host.plot);
  hosts.delete(host);
}

function restyle() {
  dark = isDark();
  hosts.forEach(draw);
}

async function draw(host) {
  const { width, options } = host;
  const state = [width, dark, devicePixelRatio, options.height, options.specs, options.brush?.drawn.join(), options.looks];
  if (!width || state.every((each, index) => each === host.drawing?.[index])) return;
  host.drawing = state;
  host.frame.style.minHeight = options.fill ? `${Math.min(options.height, width + 30)}px` : "";
  const figure = await unpack(options.specs);
  const { layout } = figure;
  const isMap = Boolean(layout.meta?.rows);
  if (!isMap) await loadPlotly();
  if (state !== host.drawing) return; // a newer one has overtaken it

  layout.template = TEMPLATES[dark ? "dark" : "light"];
  host.frame.classList.toggle("map", isMap);
  host.frame.classList.toggle("overlay", Boolean(layout.meta?.patches));
  host.frame.classList.toggle("grid", isMap || Boolean(layout.meta?.tiles));
  host.mark.hidden = host.tip.hidden = true;
  if (isMap) {
    const cell = fitSquares(layout, LARGEST_CELL, width, options.height ?? 600);
    paint(host.cells, figure, cell);
    const labels = labelsOf(layout, cell);
    if (labels !== host.labelled) host.labels.innerHTML = host.labelled = labels;
  } else {
    if (layout.meta?.tiles) fitSquares(layout, LARGEST_TILE, width, options.height);
    else if (layout.meta?.patches) fitPicture(layout, width, options.height);
    else layout.width = Math.min(width, layout.width ?? width);
    if (layout.meta?.words) thin([layout.xaxis2, layout.xaxis3], (width - layout.margin.l - layout.margin.r) / layout.meta.words);
    await Plotly.react(host.plot, inked(figure), layout, CONFIG);
  }
  host.picture.style.cssText = isMap ? `width:${layout.width}px;height:${layout.height}px` : "";
  Object.assign(host, { figure, drawn: options.specs });
  if (host.cursor && isClickable(options)) host.cursor = within(host, host.cursor);
  if (host.cursor) point(host);
  if (layout.meta?.patches) showMarks(host, options);
  host.frame.dispatchEvent(new Event("drawn", { bubbles: true }));
}

// Square cells, as large as fit. Returns their size.
function fitSquares(layout, largest, width, height) {
  const [{ l, r, t, b }, [rows, columns]] = [layout.margin, gridOf(layout)];
  const cell = Math.max(0.5, Math.min(largest, (width - l - r) / columns, (height - t - b) / rows));
  layout.width = Math.round(l + r + cell * columns);
  layout.height = Math.round(t + b + cell * rows);
  return cell;
}

// A cell. On a map that can be painted, a label too: its row or column is then -1.
function spotAt({ picture, labels, figure, options }, { clientX, clientY }) {
  if (!figure?.layout.meta?.rows && !figure?.layout.meta?.tiles) return null;
  const [{ margin, width, height }, [rows, columns]] = [figure.layout, gridOf(figure.layout)];
  const { left, top } = picture.getBoundingClientRect();
  const row = Math.floor(((clientY - top - margin.t) / (height - margin.t - margin.b)) * rows);
  const column = Math.floor(((clientX - left - margin.l) / (width - margin.l - margin.r)) * columns);
  const slanted = options.paint && row < 0 ? slantedAt(labels, clientX - left, clientY - top) : undefined;
  if (slanted !== undefined) return [-1, slanted];
  const labelled = options.paint && Math.max(row, column) >= 0 && Math.min(clientX - left, clientY - top) > CAPTION;
  const inside = row < rows && column < columns && (labelled || Math.min(row, column) >= 0);
  return inside ? [Math.max(-1, row), Math.max(-1, column)] : null;
}

function click(host, cell) {
  const { actions, also, cellInto } = host.options;
  if (!cell || !(actions || cellInto)) return;
  const [row, column] = cell;
  const action = cellInto ? { put: { [cellInto[0]]: `${row}`, [cellInto[1]]: `${column}` } } : actions[row][column];
  if (action) act({ ...also, ...action, put: { ...also?.put, ...action.put } });
}

// The keyboard's cursor on a map, which a screen reader announces too.
function point(host) {
  host.tip.ariaLive = host.cursor ? "polite" : null;
  if (host.cursor) hover(host, host.cursor);
  else host.mark.hidden = host.tip.hidden = true;
}

function hover(host, cell) {
  const { meta } = host.figure.layout;
  const text = cell && hoverText(host.figure, ...cell);
  if (!text) {
    unmark();
    return void (cell && (cell.includes(-1) || cell === host.cursor) && mark(host, ...cell, false));
  }
  for (const other of hosts) {
    const { rows, columns } = other.figure?.layout.meta ?? {};
    if (rows && meta.rows && other !== host) mark(other, find(rows, meta.rows[cell[0]]), find(columns, meta.columns[cell[1]]), true);
  }
  const { left, top, across, down } = mark(host, ...cell, false);
  const leftwards = left > host.figure.layout.width / 2;
  Object.assign(host.tip, { hidden: false, innerHTML: text }); // the user's characters are escaped
  host.tip.style.cssText = `top:${top + down / 2}px;left:${leftwards ? left - 6 : left + across + 6}px;translate:${leftwards ? -100 : 0}% -50%`;
}

function unmark() {
  for (const host of hosts) host.mark.hidden = host.tip.hidden = true;
}

// The same token, or else the first that shares characters with it: two models split one
// text differently.
function find(tokens, [text, from, to]) {
  const same = tokens.findIndex((token) => token[0] === text && token[1] === from && token[2] === to);
  return same >= 0 ? same : tokens.findIndex((token) => token[0] === text && token[1] < to && from < token[2]);
}

// Outlines a cell, or a whole row or column where the map shares only one of its two tokens.
function mark(host, row, column, withValue) {
  const { margin, meta, width, height } = host.figure.layout;
  host.mark.hidden = row < 0 && column < 0;
  const span = (index, count, start, size) => (index < 0 ? [start, size] : [start + (index * size) / count, size / count]);
  const [rows, columns] = gridOf(host.figure.layout);
  const [left, across] = span(column, columns, margin.l, width - margin.l - margin.r);
  const [top, down] = span(row, rows, margin.t, height - margin.t - margin.b);
  host.mark.style.cssText = `left:${left}px;top:${top}px;width:${across}px;height:${down}px`;
  const value = withValue ? host.figure.data[0].z[row]?.[column] : undefined;
  host.mark.dataset.value = Number.isFinite(value) && !["scores", "shift"].includes(meta.scale) ? `${(100 * value).toFixed(1)}%` : "";
  return { left, top, across, down };
}
