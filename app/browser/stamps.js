// @ts-check
// Keeps Streamlit's half of the page in step with the address: its page, language and tables.
// The socket says which stamp is wanted, and Streamlit which it has drawn. state/tab.py makes both.
import { act, flush } from "./address.js";
import { rerun } from "./streamlit.js";

/** @type {{ drawn: number | null, wanted: number | null }} */
const stamps = { drawn: null, wanted: null };
let [nudging, lastAction] = [0, ""];

export const inStep = () => stamps.drawn === stamps.wanted;
export const isBehind = () => stamps.wanted !== null && !inStep();

export function nudge() {
  clearTimeout(nudging);
  flush();
  rerun();
}

/** @param {number | null} stamp Null until the answer has come. @param {number} [delay] In ms. */
export function want(stamp, delay) {
  stamps.wanted = stamp;
  clearTimeout(nudging);
  if (isBehind()) nudging = setTimeout(nudge, delay);
}

/** @param {{ stamp: number, action?: import("./rules.js").Action & { id: string } }} run With a table's last click. */
export function drew({ stamp, action }) {
  stamps.drawn = stamp;
  want(stamps.wanted, 1000); // usually a nudge is on its way already
  if (!action || action.id === lastAction) return;
  lastAction = action.id;
  act(action);
}
