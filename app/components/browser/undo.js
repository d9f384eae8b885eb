// The way back from each stroke on a map. It lasts as long as the mask is left as it was painted.
import { act, address } from "./address.js";

const histories = new Map(); // by the mask's name in the address

function historyOf(name) {
  if (!histories.has(name) || histories.get(name).at(-1)?.after !== address().values.get(name)) histories.set(name, []);
  return histories.get(name);
}

// With `continues`, it is one step with the last.
export function undoably(name, put, continues = false) {
  const history = historyOf(name);
  const before = Object.fromEntries(Object.keys(put).map((each) => [each, address().values.get(each) ?? null]));
  if (!continues || !history.length) history.push({ before });
  history.at(-1).after = put[name];
  act({ put });
}

export function undo(name) {
  const last = historyOf(name).pop();
  if (last) act({ put: last.before });
}

export function showUndo(root) {
  for (const button of root.querySelectorAll("button.undo")) button.disabled = !historyOf(button.does.undo).length;
}
