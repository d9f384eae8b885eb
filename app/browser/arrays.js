// Undoes wire.py's packing of arrays.

// By name. The server sends each once, however many figures lie over it.
export const images = new Map();

export function bytes(base64) {
  const text = atob(base64);
  const result = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) result[index] = text.charCodeAt(index);
  return result;
}

export async function unpack(specs) {
  const figure = JSON.parse(specs);
  for (const trace of figure.data) {
    for (const [name, value] of Object.entries(trace)) {
      if (value?.floats !== undefined) trace[name] = await floats(value);
    }
  }
  for (const image of figure.layout.images ?? []) image.source = images.get(image.source) ?? image.source;
  return figure;
}

async function floats({ floats, shape, packed }) {
  let { buffer } = bytes(floats);
  if (packed) {
    const inflated = new Blob([buffer]).stream().pipeThrough(new DecompressionStream("deflate"));
    buffer = await new Response(inflated).arrayBuffer();
  }
  const values = new Float32Array(buffer);
  const [rows, width] = shape;
  if (width === undefined) return values;
  return Array.from({ length: rows }, (_, row) => values.subarray(row * width, (row + 1) * width));
}
