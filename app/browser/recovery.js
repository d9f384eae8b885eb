// @ts-check
// Brings the page back when Streamlit's half of it has given up. The address and the session hold all
// that the visitor made, so a reload loses nothing.
import { BASE, flush } from "./address.js";
import { TEXTS } from "./facts.js";
import { say } from "./notices.js";
import { isOpen } from "./socket.js";
import * as streamlit from "./streamlit.js";

const PATIENCE = 20; // seconds for which Streamlit may stay away or behind, while the server answers us
const BETWEEN_RELOADS = 60_000; // ms
const KEY = `${BASE.pathname}?reloaded`;

let stalled = 0;

const watching = setInterval(() => {
  const health = streamlit.health();
  stalled = !isOpen() || health === "well" ? 0 : stalled + 1;
  if (!stalled) return say("stalled", null);
  if (health === "behind" && stalled % 3 === 0) streamlit.nudge(); // the last one was lost with its connection
  if (health === "dead" || stalled >= PATIENCE) reload();
}, 1000);

// If the last reload has not helped, the visitor decides on the next.
function reload() {
  try {
    if (Date.now() - Number(sessionStorage.getItem(KEY)) > BETWEEN_RELOADS) {
      sessionStorage.setItem(KEY, String(Date.now()));
      clearInterval(watching);
      flush();
      return location.reload();
    }
  } catch {
    // Without storage, reloads could not be counted.
  }
  say("stalled", TEXTS.stalled);
}
