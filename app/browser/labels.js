// A map's labels, as HTML beside its cells. As Plotly's ticks they take most of a keystroke's time.

const SMALLEST_LABEL = 9;
const SLANT = Math.PI / 3; // as in figures.css
const REACH = 4; // px around a label that still hit it

// The texts are markup that drawings/ticks.py made, with the user's characters escaped.
export function labelsOf(layout, cell) {
  const { l, t } = layout.margin;
  const { xaxis2: turned, xaxis3: upright, yaxis2: rows, annotations } = layout;
  thin([turned, upright, rows], cell);
  const along = (axis, className, position) =>
    `<div class="${className}" style="font-size:${axis.tickfont.size}px">` +
    axis.tickvals.map((at, index) => `<i data-at="${at}" style="${position(at + 0.5)}">${axis.ticktext[index]}</i>`).join("") +
    "</div>";
  const above = (at) => `left:${l + at * cell}px;bottom:${4 - t}px`;
  const [keys, queries] = annotations.filter(({ name }) => !name);
  const empty = annotations.filter(({ name }) => name === "empty");
  const [middle, centre] = [t + (cell * layout.meta.rows.length) / 2, l + (cell * layout.meta.columns.length) / 2];
  return (
    along(rows, "rows", (at) => `top:${t + at * cell}px;right:${4 - l}px`) +
    along(turned, turned.tickangle === -90 || cell < 1.35 * turned.tickfont.size ? "turned" : "slanted", above) +
    along(upright, "upright", above) +
    empty.map(({ y, text }) => `<i class="caption empty" style="left:${centre}px;top:${t + (y + 0.5) * cell}px">${text}</i>`).join("") +
    `<i class="caption" style="left:${centre}px;top:${t - keys.yshift - 9}px">${keys.text}</i>` +
    (queries ? `<i class="caption side" style="left:${l + queries.xshift - 9}px;top:${middle}px;--below:${middle - t}px">${queries.text}</i>` : "")
  );
}

// The column whose slanted label lies under a point, which is measured from the labels' corner.
// Such a label ends above its neighbour's column.
export function slantedAt(labels, x, y) {
  const [cos, sin] = [Math.cos(SLANT), Math.sin(SLANT)];
  let nearest = null;
  for (const label of labels.querySelectorAll(".slanted i")) {
    const [right, up] = [x - label.offsetLeft, label.offsetTop + label.offsetHeight - y];
    const [along, beside] = [right * cos + up * sin, Math.abs(right * sin - up * cos)];
    const hit = along <= label.offsetWidth + REACH && beside <= label.offsetHeight / 2 + REACH;
    if (hit && (!nearest || beside < nearest.beside)) nearest = { beside, column: Number(label.dataset.at) };
  }
  return nearest?.column;
}

// Where labels would overlap, only every nth is drawn.
export function thin(axes, cell) {
  const every = Math.ceil(SMALLEST_LABEL / cell);
  for (const axis of axes) {
    axis.tickfont.size = Math.min(axis.tickfont.size, Math.floor(cell * every));
    axis.ticktext = axis.ticktext.filter((_, index) => axis.tickvals[index] % every === 0);
    axis.tickvals = axis.tickvals.filter((position) => position % every === 0);
  }
}
