// @ts-check
// Brings the page back when Streamlit's half of it has given up. The address and the session hold all
// that the visitor made, so a reload loses nothing.
import { flush } from "./address.js";
import { TEXTS } from "./facts.js";
import { say } from "./notices.js";
import { isOpen } from "./socket.js";
import { isBehind, nudge } from "./stamps.js";
import { tabStorage } from "./storage.js";
import * as streamlit from "./streamlit.js";

const PATIENCE = 20; // seconds for which Streamlit may stay away or behind, while the server answers us
const BETWEEN_RELOADS = 60_000; // ms
const KEY = "?reloaded";

let stalled = 0;

const watching = setInterval(() => {
  const status = streamlit.status();
  const isWell = status === "running" || (status === "idle" && !isBehind());
  stalled = !isOpen() || isWell ? 0 : stalled + 1;
  if (!stalled) return say("stalled", null);
  if (status === "idle" && stalled % 3 === 0) nudge(); // the last one was lost with its connection
  if (status === "dead" || stalled >= PATIENCE) reload();
}, 1000);

// If the last reload has not helped, the visitor decides on the next. So too where reloads cannot be counted.
function reload() {
  const isDue = Date.now() - Number(tabStorage.get(KEY)) > BETWEEN_RELOADS;
  if (!isDue || !tabStorage.set(KEY, String(Date.now()))) return say("stalled", TEXTS.stalled);
  clearInterval(watching);
  flush();
  location.reload();
}
