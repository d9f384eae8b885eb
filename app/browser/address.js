// @ts-check
// The one owner of the page's state: the address. Only actions, Undo, Back and Forward change it.
// rules.js says how. This keeps it in the address bar and in the tab's storage.
import * as served from "./facts.js";
import * as rules from "./rules.js";
import { tabStorage } from "./storage.js";
import { onBackOrForward, pushUrl, replaceUrl } from "./streamlit.js";

/**
 * @import { Action, Address, Held } from "./rules.js"
 * @typedef {object} Cause Why the address changed.
 * @property {string[]} [command]
 * @property {string} [reveal]
 * @property {boolean} [continues] It is one step to undo with the last action.
 * @property {boolean} [travels] It is Undo or Redo.
 * @typedef {(before: Address, cause: Cause) => void} Listener
 */

const facts = { ...served, locale: navigator.language };
const { BASE, MAX_LINKED, PAGES } = facts;
const [FIRST_PAGE] = PAGES;
const WRITE_EVERY = 120; // ms; browsers refuse many more changes of the address bar

// The address bar lags behind by up to WRITE_EVERY, and a reload must not lose that last key.
const [loading] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
const ahead = loading?.type === "reload" && tabStorage.get(pageOf(location.href));
let current = parsed(pageOf(location.href), ahead || location.search);
let [writing, written] = [0, -Infinity];
/** @type {Listener[]} */
const listeners = [];

export const address = () => current;
export const language = () => rules.languageOf(facts, current);
export const isCurrent = (/** @type {Address} */ other) => rules.isSame(facts, other, current);
export const onChange = (/** @type {Listener} */ listener) => listeners.push(listener);

/** @type {(action: Action, held?: Held, continues?: boolean) => void} */
export function act(action, held, continues = false) {
  const from = action.page && action.page !== current.page ? onPage(action.page) : current;
  const command = action.command ? [...action.command, ...(typeof held === "string" ? [held] : [])] : [];
  arrive(rules.after(facts, from, action, held), { command, continues, reveal: action.reveal });
}

/** @type {(next: Address, cause: Cause) => void} */
export function arrive(next, cause) {
  if (next.page === current.page) {
    writing ||= setTimeout(flush, written + WRITE_EVERY - performance.now());
  } else {
    flush();
    pushUrl(link(next));
  }
  become(next, cause);
}

/** @type {typeof arrive} */
function become(next, cause) {
  const before = current;
  current = next;
  remember();
  for (const listener of listeners) listener(before, cause);
}

export function flush() {
  clearTimeout(writing);
  writing = 0;
  const url = link(current);
  if (url.href === location.href) return;
  replaceUrl(url);
  written = performance.now();
}

/** @type {(page: string) => Address} */
export const onPage = (page) => rules.resumed(facts, current, parsed(page, tabStorage.get(page) ?? ""));

/** @type {(at: Address) => URL} */
export function link(at) {
  const url = new URL(at.page === FIRST_PAGE ? "" : at.page, BASE);
  url.search = rules.queryOf(facts, at);
  return url;
}

/** @type {(url: string) => string} */
export function pageOf(url) {
  const name = new URL(url).pathname.slice(BASE.pathname.length).replace(/\/$/, "");
  return PAGES.includes(name) ? name : FIRST_PAGE;
}

/** @type {(page: string, query: string) => Address} */
function parsed(page, query) {
  return { page, values: rules.valuesOf(facts, query, (name) => tabStorage.get(`?${name}`)) };
}

// Each page's last query, and the whole of each long value, so that a reload loses nothing.
function remember() {
  tabStorage.remove(current.page); // if the storage is full, nothing stale stays
  tabStorage.set(current.page, link(current).search);
  for (const [name, value] of current.values) if (value.length >= MAX_LINKED) tabStorage.set(`?${name}`, value);
}

onBackOrForward(() => {
  clearTimeout(writing);
  writing = 0;
  become(parsed(pageOf(location.href), location.search), {});
});
remember();
if (ahead) flush();
