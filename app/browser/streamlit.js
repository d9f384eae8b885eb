// Keeps Streamlit's half of the page in step with the address: its page, language and tables.
import { act, BASE, flush, link, onPage, pageOf } from "./address.js";
import { PAGES } from "./facts.js";

const NAVIGATION = "a[data-testid$=NavLink], a[data-testid=stTopNavDropdownLink]";

const stamps = { drawn: null, wanted: null };
const app = document.querySelector(".stApp");
let [nudging, lastAction, lacksScript] = [null, null, false];

export const inStep = () => stamps.drawn === stamps.wanted;

// A part of Streamlit's own script that could not be fetched, as in an outage, is never fetched again.
addEventListener("vite:preloadError", () => (lacksScript = true));

export function health() {
  const { testConnectionState: connection, testScriptState: script } = app.dataset;
  if (lacksScript || connection === "DISCONNECTED_FOREVER") return "dead";
  if (connection !== "CONNECTED") return "away";
  return stamps.wanted === null || inStep() || script === "running" ? "well" : "behind";
}

// Streamlit stores the chosen theme for the page that was loaded first, and for no other.
const themeKey = (path) => `stActiveTheme-${path}-v2`;
const loaded = themeKey(location.pathname);

function shareTheme() {
  try {
    const theme = localStorage.getItem(loaded);
    for (const page of theme ? ["", ...PAGES] : []) localStorage.setItem(themeKey(BASE.pathname + page), theme);
  } catch {
    // Then Streamlit has stored none either.
  }
}
new MutationObserver(shareTheme).observe(app, { attributeFilter: ["class"] });
addEventListener("pagehide", shareTheme);

// Streamlit reads the address afresh when Back is pressed, and at no other time.
export function nudge() {
  clearTimeout(nudging);
  flush();
  dispatchEvent(new PopStateEvent("popstate"));
}

export function want(stamp, delay) {
  stamps.wanted = stamp;
  clearTimeout(nudging);
  if (!inStep() && stamp !== null) nudging = setTimeout(nudge, delay);
}

export function drew({ stamp, action }) {
  stamps.drawn = stamp;
  want(stamps.wanted, 1000); // usually a nudge is on its way already
  if (!action || action.id === lastAction) return;
  lastAction = action.id;
  act(action);
}

// Its links lead where the address says, in a new tab too.
for (const type of ["pointerover", "focusin", "click"]) {
  const follow = (event) => {
    const anchor = event.target.closest?.(NAVIGATION);
    if (!anchor) return;
    const page = pageOf(anchor.href);
    anchor.href = link(onPage(page));
    if (type !== "click") return;
    event.stopPropagation();
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    act({ page });
    anchor.dispatchEvent(new KeyboardEvent("keydown", { key: "Escape", bubbles: true })); // closes the menu of further pages
    if (innerWidth <= 768) document.querySelector("[data-testid=stSidebarCollapseButton] button")?.click();
  };
  document.addEventListener(type, follow, true);
}
