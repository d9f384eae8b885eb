// Hosts one Plotly figure: fits it to its column, follows the theme, reports clicks, and marks
// the hovered cell in the page's other maps.

const LARGEST_CELL = 52;
const LARGEST_TILE = 160;
const CONFIG = { displayModeBar: false, typesetMath: false, doubleClick: false, showTips: false };

const page = { hosts: new Set(), saved: new Set(), plotly: null };

export default function ({ data, parentElement, setTriggerValue }) {
  if (!data.figure) return void loadPlotly();
  const host = parentElement.querySelector(".figure")?.host ?? create(parentElement);
  Object.assign(host, { data, report: setTriggerValue });
  host.frame.style.minHeight = data.fill ? `min(${data.height}px, 60vw)` : "";
  host.plot.setAttribute("aria-label", data.description);
  host.frame.classList.toggle("clickable", data.clickable);
  updateMenu(host);
  draw(host);
  download(host);
}

function create(parent) {
  const frame = element(parent, "figure");
  const canvas = element(frame, "canvas");
  const host = { frame, plot: element(canvas, "plot"), labels: element(canvas, "labels"), mark: element(canvas, "mark") };
  frame.host = host;
  host.mark.hidden = true;
  host.menu = createMenu(host);
  host.plot.setAttribute("role", "img");
  frame.addEventListener("click", (event) => click(host, event));
  // Measuring while drawing would make the browser lay out the page once for every figure.
  host.resizing = new ResizeObserver(([{ contentRect }]) => {
    host.width = Math.floor(contentRect.width);
    restyle(host);
  });
  host.resizing.observe(frame);
  // Streamlit announces a change of theme only by restyling its root.
  host.theming = new MutationObserver(() => requestAnimationFrame(() => restyle(host)));
  host.theming.observe(document.querySelector(".stApp"), { attributeFilter: ["class"] });
  for (const old of page.hosts) if (!old.frame.isConnected) release(old);
  page.hosts.add(host);
  return host;
}

function release(host) {
  host.resizing.disconnect();
  host.theming.disconnect();
  window.Plotly?.purge(host.plot);
  page.hosts.delete(host);
}

function element(parent, className, tag = "div") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className }));
}

function loadPlotly() {
  const src = new URL(`../${PLOTLY_URL}`, import.meta.url);
  return (page.plotly ??= new Promise((resolve, reject) => {
    const onerror = (error) => {
      page.plotly = null; // the next draw tries again
      reject(error);
    };
    document.head.append(Object.assign(document.createElement("script"), { src, onload: resolve, onerror }));
  }));
}

function restyle(host) {
  host.dark = getComputedStyle(host.frame).colorScheme === "dark";
  draw(host);
}

async function draw(host) {
  await loadPlotly();
  const { width, dark } = host;
  const state = `${width} ${dark} ${host.data.height} ${host.data.figure}`;
  if (!width || state === host.drawn) return;
  host.drawn = state;

  let { data, layout } = await unpack(host.data.figure);
  if (state !== host.drawn) return; // a newer one has overtaken it
  const first = !host.plot.layout;
  host.frame.classList.toggle("grid", Boolean(layout.meta?.rows ?? layout.meta?.tiles));
  layout.template = TEMPLATES[dark ? "dark" : "light"];
  if (layout.meta?.rows) {
    data = moveLabels(host, data, layout, fitMap(data, layout, width, host.data.height ?? 600));
  } else {
    host.labels.innerHTML = host.labelled = "";
    if (layout.meta?.tiles) fitSquares(layout, layout.meta.tiles, LARGEST_TILE, width, host.data.height);
    else layout.width = Math.min(width, layout.width ?? width);
  }
  if (layout.meta?.words) {
    thin([layout.xaxis2, layout.xaxis3], (width - layout.margin.l - layout.margin.r) / layout.meta.words);
  }
  host.mark.hidden = true;
  const drawing = Plotly.react(host.plot, data, layout, CONFIG);
  if (first) listen(host);
  await drawing;
}

// Square cells, as large as fit. Returns their size.
function fitSquares(layout, [rows, columns], largest, width, height) {
  const { l, r, t, b } = layout.margin;
  const cell = Math.max(0.5, Math.min(largest, (width - l - r) / columns, (height - t - b) / rows));
  layout.width = Math.round(l + r + cell * columns);
  layout.height = Math.round(t + b + cell * rows);
  return cell;
}

function fitMap(data, layout, width, height) {
  const cell = fitSquares(layout, [layout.meta.rows.length, layout.meta.columns.length], LARGEST_CELL, width, height);
  thin([layout.xaxis2, layout.xaxis3, layout.yaxis2], cell);
  if (cell < 30) delete data[0].texttemplate;
  return cell;
}

function listen(host) {
  const others = () => [...page.hosts].filter((other) => other !== host && other.plot.layout?.meta?.rows);
  host.plot.on("plotly_hover", ({ points: [{ x, y }] }) => {
    const meta = host.plot.layout.meta;
    if (!meta?.rows) return;
    mark(host, y, x, false);
    for (const other of others()) {
      const { rows, columns } = other.plot.layout.meta;
      mark(other, find(rows, meta.rows[y]), find(columns, meta.columns[x]), true);
    }
  });
  host.plot.on("plotly_unhover", () => page.hosts.forEach((each) => (each.mark.hidden = true)));
}

// By the pointer's own place: Plotly's click reports the last hover, which lags a quick hand.
function click(host, { clientX, clientY }) {
  if (!host.data.clickable || !host.plot.layout) return;
  const { margin, meta, width, height } = host.plot.layout;
  const [rows, columns] = meta.tiles ?? [meta.rows.length, meta.columns.length];
  const { left, top } = host.plot.getBoundingClientRect();
  const row = Math.floor(((clientY - top - margin.t) / (height - margin.t - margin.b)) * rows);
  const column = Math.floor(((clientX - left - margin.l) / (width - margin.l - margin.r)) * columns);
  const inside = column >= 0 && column < columns && row >= 0 && row < rows;
  if (inside) host.report("click", { cell: [row, column] });
}

// The same place, or else the first token that shares characters with it: two models split one
// text differently.
function find(places, [text, from, to]) {
  const same = places.findIndex((place) => place[0] === text && place[1] === from && place[2] === to);
  return same >= 0 ? same : places.findIndex((place) => place[0] === text && place[1] < to && from < place[2]);
}

// Outlines a cell, or a whole row or column where the map shares only one of its two tokens.
function mark(host, row, column, withValue) {
  const { margin, meta, width, height } = host.plot.layout;
  host.mark.hidden = row < 0 && column < 0;
  const span = (index, count, start, size) =>
    index < 0 ? [start, size] : [start + (index * size) / count, size / count];
  const [left, across] = span(column, meta.columns.length, margin.l, width - margin.l - margin.r);
  const [top, down] = span(row, meta.rows.length, margin.t, height - margin.t - margin.b);
  Object.assign(host.mark.style, { left: `${left}px`, top: `${top}px`, width: `${across}px`, height: `${down}px` });
  const value = withValue ? host.plot.calcdata[0][0].z[row]?.[column] : undefined;
  const shown = Number.isFinite(value) && meta.scale !== "scores";
  host.mark.dataset.value = shown ? `${(100 * value).toFixed(1)}%` : "";
}
