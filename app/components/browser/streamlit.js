// Keeps Streamlit's half of the page in step with the address: its page, language and tables.
import { act, flush, link, onPage, pageOf } from "./address.js";

const NAVIGATION = "a[data-testid$=NavLink], a[data-testid=stTopNavDropdownLink]";

const stamps = { drawn: null, wanted: null };
let [nudging, lastAction] = [null, null];

export const inStep = () => stamps.drawn === stamps.wanted;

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
