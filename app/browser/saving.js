// The download of a file that the server sends.
import { bytes, unpack } from "./arrays.js";
import { TEMPLATES } from "./facts.js";
import { CONFIG, loadPlotly } from "./plots.js";

export async function download(file) {
  const content = file.figure ? await picture(file) : bytes(file.content);
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function picture({ name, figure, scale }) {
  await loadPlotly();
  const [{ data, layout }, format] = [await unpack(figure), name.split(".").at(-1)];
  const options = { format, width: layout.width, height: layout.height, imageDataOnly: true };
  const light = { data, layout: { ...layout, template: TEMPLATES.light }, config: CONFIG };
  const image = await Plotly.toImage(light, { ...options, scale: format === "png" ? scale : 1 });
  return format === "png" ? bytes(image) : image;
}
