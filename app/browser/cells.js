// Paints the cells of drawings/heatmap.py's Plotly figure on a bare canvas, and words its hover.
// Plotly needs longer for a map than the model does. It still draws every map that is saved.

const palettes = new Map();

export function paint(canvas, { data, layout }, cell) {
  const { margin, meta, template, shapes } = layout;
  const [rows, columns, ratio] = [meta.rows.length, meta.columns.length, devicePixelRatio];
  const edge = (index) => Math.round(index * cell * ratio); // in the screen's own pixels
  const padding = Math.round(4 * ratio); // for outlines and markers at the border
  [canvas.width, canvas.height] = [edge(columns) + 2 * padding, edge(rows) + 2 * padding];
  canvas.style.cssText = `left:${margin.l - padding / ratio}px;top:${margin.t - padding / ratio}px;width:${canvas.width / ratio}px`;
  const pen = canvas.getContext("2d", { willReadFrequently: true }); // kept in memory: no upload for each stroke
  pen.translate(padding, padding);

  const [{ z, text }, hatching] = data;
  if (meta.masked) hatch(pen, edge(columns), edge(z.length), hatching.marker.pattern, template, ratio);
  const colourOf = colouring(layout);
  const picture = new ImageData(columns, Math.max(1, z.length));
  const pixels = new Uint32Array(picture.data.buffer);
  z.forEach((row, y) => row.forEach((value, x) => Number.isNaN(value) || (pixels[y * columns + x] = colourOf(value))));
  const small = new OffscreenCanvas(picture.width, picture.height);
  small.getContext("2d", { willReadFrequently: true }).putImageData(picture, 0, 0);
  pen.imageSmoothingEnabled = cell * ratio < 1;
  pen.drawImage(small, 0, 0, edge(columns), edge(z.length));

  for (const shape of shapes) {
    if (shape.type === "path") {
      pen.fillStyle = template.layout.paper_bgcolor; // the lines that part the cells
      for (let x = 0; x <= columns; x++) pen.fillRect(edge(x), 0, Math.round(ratio), edge(rows));
      for (let y = 0; y <= rows; y++) pen.fillRect(0, edge(y), edge(columns), Math.round(ratio));
    } else {
      Object.assign(pen, { strokeStyle: shape.line.color, lineWidth: shape.line.width * ratio });
      pen.strokeRect(edge(shape.x0 + 0.5), edge(shape.y0 + 0.5), edge(shape.x1 - shape.x0), edge(shape.y1 - shape.y0));
    }
  }
  if (text && cell >= 30) {
    const font = `${data[0].textfont.size * ratio}px ${template.layout.font.family}`;
    Object.assign(pen, { font, textAlign: "center", textBaseline: "middle" });
    text.forEach((row, y) =>
      row.forEach((number, x) => {
        pen.fillStyle = inkOn(pixels[y * columns + x]);
        pen.fillText(number, edge(x + 0.5), edge(y + 0.5));
      }),
    );
  }
  const centres = data.find((trace) => trace.name === "p");
  if (centres) line(pen, centres, edge, ratio);
  const zeros = data.find((trace) => trace.name === "zero");
  if (zeros) rings(pen, zeros, edge, ratio);
}

function rings(pen, { x, y, marker: { size, color } }, edge, ratio) {
  const radius = (size * ratio) / 2;
  pen.beginPath();
  x.forEach((column, index) => {
    const [left, top] = [edge(column + 0.5), edge(y[index] + 0.5)];
    pen.moveTo(left + radius, top);
    pen.arc(left, top, radius, 0, 2 * Math.PI);
  });
  Object.assign(pen, { strokeStyle: color, lineWidth: ratio }).stroke();
}

function hatch(pen, width, height, { size, solidity }, template, ratio) {
  const apart = size * Math.SQRT2 * ratio;
  pen.save();
  pen.beginPath();
  pen.rect(0, 0, width, height);
  pen.clip();
  pen.beginPath();
  for (let x = 0; x < width + height; x += apart) {
    pen.moveTo(x, 0);
    pen.lineTo(x - height, height);
  }
  Object.assign(pen, { strokeStyle: template.data.bar[0].marker.pattern.fgcolor, lineWidth: size * solidity * ratio });
  pen.stroke();
  pen.restore();
}

function line(pen, { x, y, mode, line: { color, width }, marker }, edge, ratio) {
  const points = Array.from(x, (at, index) => [edge(at + 0.5), edge(y[index] + 0.5)]);
  Object.assign(pen, { strokeStyle: color, fillStyle: color, lineWidth: width * ratio });
  if (mode.includes("lines")) pen.stroke(new Path2D(`M${points.join("L")}`));
  Object.assign(pen, { strokeStyle: marker.line.color, lineWidth: marker.line.width * ratio });
  const r = 0.65 * marker.size * ratio;
  for (const [left, top] of points) {
    const diamond = new Path2D(`M${left - r},${top}l${r},${-r}l${r},${r}l${-r},${r}z`);
    pen.fill(diamond);
    pen.stroke(diamond);
  }
}

// A Plotly colour scale as 4,096 pixels: enough for the steep start of the weights' scale.
function paletteOf(stops) {
  if (!palettes.has(stops)) {
    const pen = new OffscreenCanvas(4096, 1).getContext("2d");
    pen.fillStyle = pen.createLinearGradient(0, 0, 4096, 0);
    for (const [at, colour] of stops) pen.fillStyle.addColorStop(at, colour);
    pen.fillRect(0, 0, 4096, 1);
    palettes.set(stops, new Uint32Array(pen.getImageData(0, 0, 4096, 1).data.buffer));
  }
  return palettes.get(stops);
}

// From a cell's value to its pixel.
function colouring({ template, coloraxis: { cmin, cmax } }) {
  const { sequential, diverging } = template.layout.colorscale;
  const palette = paletteOf(cmin < 0 ? diverging : sequential);
  return (value) => palette[Math.round(Math.min(1, Math.max(0, (value - cmin) / (cmax - cmin))) * (palette.length - 1))];
}

// Black or white, whichever has the greater contrast. drawings/ink.py explains the number.
function inkOn(pixel) {
  const linear = (shift) => ((((pixel >> shift) & 255) / 255 + 0.055) / 1.055) ** 2.4;
  return 0.2126 * linear(0) + 0.7152 * linear(8) + 0.0722 * linear(16) > 0.179 ? "#000" : "#fff";
}

// The same ink for the numbers in cells that Plotly draws.
export function inked({ data, layout }) {
  return data.map((trace) => {
    if (trace.type !== "heatmap" || !trace.texttemplate) return trace;
    const colourOf = colouring(layout);
    const text = trace.text.map((row, y) => row.map((each, x) => each && `<span style="color:${inkOn(colourOf(trace.z[y][x]))}">${each}</span>`));
    return { ...trace, text };
  });
}

// What Plotly would say of the cell: the hover template of the layer that has a value there.
export function hoverText({ data, layout }, row, column) {
  const layer = data.find((trace) => trace.hovertemplate && Number.isFinite(trace.z?.[row]?.[column]));
  return layer?.hovertemplate.replace("<extra></extra>", "").replace(/%\{(\w+):?(\+?),?\.?(\d?)([%f]?)\}/g, (_, name, sign, digits, form) => {
    const at = { x: column, y: row }[name];
    if (at !== undefined) return layout[`${name}axis`].ticktext?.[at] ?? at;
    const value = layer[name][row][column];
    if (!form) return value.toLocaleString("en");
    const number = (value * (form === "%" ? 100 : 1)).toFixed(digits);
    return (number.startsWith("-") ? `−${number.slice(1)}` : sign + number) + (form === "%" ? "%" : "");
  });
}
