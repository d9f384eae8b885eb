// The download of a file that the server sends.
import { bytes, unpack } from "./arrays.js";
import { TEMPLATES } from "./facts.js";
import { say } from "./notices.js";
import { CONFIG, loadPlotly } from "./plots.js";

export async function download(file) {
  say("saving", file.notes, { dismissible: true });
  if (!file.name) return;
  const content = file.figure ? await picture(file) : bytes(file.content);
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function picture({ name, figure, scale, size }) {
  await loadPlotly();
  const [{ data, layout }, format] = [await unpack(figure), name.split(".").at(-1)];
  const options = { format, width: layout.width, height: layout.height, imageDataOnly: true };
  const light = { data, layout: { ...layout, template: TEMPLATES.light }, config: CONFIG };
  const image = await Plotly.toImage(light, { ...options, scale: scale ?? 1 });
  if (format === "png") return bytes(image);
  return image.replace(/width="[^"]*" height="[^"]*"/, `width="${size[0]}cm" height="${size[1].toFixed(3)}cm"`);
}
