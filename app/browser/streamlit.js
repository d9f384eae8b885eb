// @ts-check
// All that the scripts know of Streamlit's private parts, each with its reason.
// tests/browser/test_streamlit.py fails when one of them changes.
import { BASE, PAGES } from "./facts.js";
import { browserStorage } from "./storage.js";

const LINKS = '[data-testid="stTopNavLink"], [data-testid="stTopNavDropdownLink"], [data-testid="stSidebarNavLink"]';
const DRAWER_UP_TO = 768; // px of the window's width

const app = /** @type {HTMLElement} */ (document.querySelector(".stApp"));

// Streamlit scrolls an element of its own, under a header that floats.
export const scroller = () => document.querySelector(".stMain");
export const headerBottom = () => document.querySelector('[data-testid="stHeader"]')?.getBoundingClientRect().bottom ?? 0;

// A run that ends after the visitor has left its page would write that page, with an older query,
// into the address bar. No option turns that off.
export const pushUrl = history.pushState.bind(history, {}, "");
export const replaceUrl = history.replaceState.bind(history, {}, "");
history.pushState = history.replaceState = () => {};

// Streamlit reads the address bar afresh when Back is pressed, and at no other time. A component's
// setTriggerValue would rerun the old page with the old query, and only while it is mounted.
export const rerun = () => dispatchEvent(new PopStateEvent("popstate"));

/** @param {() => void} listener It is not called for `rerun`. */
export function onBackOrForward(listener) {
  addEventListener("popstate", ({ isTrusted }) => isTrusted && listener());
}

// A part of Streamlit's own script that could not be fetched, as in an outage, is never fetched again.
let lacksScript = false;
addEventListener("vite:preloadError", () => (lacksScript = true));

/**
 * Streamlit tells a component nothing of its connection.
 * @returns {"dead" | "away" | "running" | "idle"}
 */
export function status() {
  const connection = app.getAttribute("data-test-connection-state");
  if (lacksScript || connection === "DISCONNECTED_FOREVER") return "dead";
  if (connection !== "CONNECTED") return "away";
  return app.getAttribute("data-test-script-state") === "running" ? "running" : "idle";
}

export const isDark = () => getComputedStyle(app).colorScheme === "dark";

/** @param {() => void} listener Streamlit announces a change of theme only by restyling its root. */
export function onRestyle(listener) {
  new MutationObserver(listener).observe(app, { attributeFilter: ["class"] });
}

// Streamlit stores the chosen theme for the page that was loaded first, and for no other.
const themeKey = (/** @type {string} */ path) => `stActiveTheme-${path}-v2`;
const loaded = themeKey(location.pathname);

function shareTheme() {
  const theme = browserStorage.get(loaded);
  for (const page of theme ? ["", ...PAGES] : []) browserStorage.set(themeKey(BASE.pathname + page), theme);
}
onRestyle(shareTheme);
addEventListener("pagehide", shareTheme);

/**
 * Streamlit's links to the pages would drop the query, in a new tab too.
 * @param {(href: string) => URL} destination Where a link should lead.
 * @param {(href: string) => void} follow What a plain click does.
 */
export function takeOverLinks(destination, follow) {
  /** @param {Event} event */
  function redirect({ target }) {
    const anchor = target instanceof Element && /** @type {HTMLAnchorElement} */ (target.closest(LINKS));
    if (anchor) anchor.href = destination(anchor.href).href;
    return anchor;
  }
  /** @param {MouseEvent} event */
  function click(event) {
    const anchor = redirect(event);
    if (!anchor) return;
    event.stopPropagation();
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    follow(anchor.href);
    anchor.dispatchEvent(new KeyboardEvent("keydown", { key: "Escape", bubbles: true })); // closes the menu of further pages
    if (innerWidth <= DRAWER_UP_TO) document.querySelector('[data-testid="stSidebarCollapseButton"]')?.querySelector("button")?.click();
  }
  document.addEventListener("pointerover", redirect, true);
  document.addEventListener("focusin", redirect, true);
  document.addEventListener("click", click, true);
}
