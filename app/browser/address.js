// The one owner of the page's state: the address. Only actions, Undo, Back and Forward change it.
// state/actions.py describes the actions.
import { ABOUT_ONE_FILE, ABOUT_ONE_TEXT, FOR_ANY_MODEL, MAX_LINKED, OPEN_FILE, PAGES, SHARED, STARTING, TYPED_BESIDE } from "./facts.js";

export const BASE = new URL("../../", import.meta.url);
const [FIRST_PAGE] = PAGES;
const WRITE_EVERY = 120; // ms; browsers refuse many more changes of the address bar

// Streamlit would write its own, older idea of the query into the address bar.
const [push, replace] = [history.pushState.bind(history), history.replaceState.bind(history)];
history.pushState = history.replaceState = () => {};

export function pageOf(url) {
  const name = new URL(url).pathname.slice(BASE.pathname.length).replace(/\/$/, "");
  return PAGES.includes(name) ? name : FIRST_PAGE;
}

// The address bar lags behind by up to WRITE_EVERY, and a reload must not lose that last key.
const ahead = performance.getEntriesByType("navigation")[0]?.type === "reload" && recalled(pageOf(location.href));
let current = fromLocation(ahead || location.search);
let [writing, written] = [null, -Infinity];
const listeners = [];

export const address = () => current;
export const onChange = (listener) => listeners.push(listener);

// `held` is what the control holds: a string, or a form's values.
export function act(action, held, continues = false) {
  const from = action.page && action.page !== current.page ? onPage(action.page) : current;
  // While nothing else was done, the starting sentence still follows the language.
  const next = action.into === "lang" ? applied(from, action, held) : pinned(applied(pinned(from), action, held));
  const command = action.command ? [...action.command, ...(typeof held === "string" ? [held] : [])] : [];
  arrive(next, { command, continues, reveal: action.reveal });
}

export function arrive(next, cause) {
  const leaves = next.page !== current.page;
  if (leaves) flush();
  if (leaves) push({}, "", link(next));
  else writing ??= setTimeout(flush, written + WRITE_EVERY - performance.now());
  become(next, cause);
}

function become(next, cause) {
  const before = current;
  current = next;
  remember();
  for (const listener of listeners) listener(before, cause);
}

export function languageOf({ values }) {
  const chosen = values.get("lang");
  return chosen === "zh" || (chosen !== "en" && navigator.language.toLowerCase().startsWith("zh")) ? "zh" : "en";
}

// With the texts that the language chose, so that its link shows the same to every browser.
function pinned(at) {
  return { page: at.page, values: new Map([...Object.entries(STARTING[at.page]?.[languageOf(at)] ?? {}), ...at.values]) };
}

export function isSame(...two) {
  const [one, other] = two.map(pinned);
  return one.page === other.page && one.values.size === other.values.size && [...one.values].every(([name, value]) => other.values.get(name) === value);
}

function applied({ page, values: before }, { startOver, put, into, template, among, toggle, move }, held) {
  const values = new Map([...before].filter(([name]) => !startOver || SHARED.includes(name)));
  const store = (name, value) => (value === null ? values.delete(name) : values.set(name, value));
  for (const [name, value] of Object.entries(put ?? {})) store(name, value);
  if (held instanceof FormData) held.forEach((value, name) => store(name, value || null));
  if (into) store(into, template.replace("#", () => among?.[held] ?? held));
  if (toggle) {
    const { name, items, shown, separator } = toggle;
    const listed = (values.get(name) ?? shown).split(separator).filter(Boolean);
    const rest = listed.filter((item) => !items.includes(item));
    const now = rest.length < listed.length ? rest : [...listed, ...items];
    store(name, now.length || shown ? now.join(separator) : null);
  }
  if (move) {
    const { name, among, shown, by, along } = move;
    const at = among.indexOf(among.includes(values.get(name)) ? values.get(name) : shown);
    const to = at + by in among ? at + by : at;
    store(name, among[to] ?? shown);
    for (const [other, list] of Object.entries(along)) store(other, list[to]);
  }
  if (into === "text") forgetStale(values, before.get("text"));
  followText(values, before.get("text"));
  return { page, values };
}

// Spaces around the text change nothing. What was typed beside it stays until it is written anew.
function forgetStale(values, earlier) {
  const [old, now] = [earlier, values.get("text")].map((text) => text?.trim() ?? "");
  if (old === now) return;
  const [start, end] = sharedEnds(old, now);
  const isNew = 2 * (start + end) < old.length;
  for (const name of ABOUT_ONE_TEXT) if (isNew || !TYPED_BESIDE.includes(name)) values.delete(name);
}

// How many characters two texts share at their start, and how many of the others at their end.
function sharedEnds(old, now) {
  const shortest = Math.min(old.length, now.length);
  let [start, end] = [0, 0];
  while (end < shortest && old.at(-1 - end) === now.at(-1 - end)) end++;
  while (start < shortest - end && old[start] === now[start]) start++;
  return [start, end];
}

// A hidden word is listed as word@character. An edit before it moves that place along.
function followText(values, earlier) {
  const text = values.get("text");
  if (earlier === undefined || text === undefined || text === earlier) return;
  const hidden = [...values].filter(([name]) => /^hide\d$/.test(name));
  const [old, now] = hidden.length ? [[...earlier], [...text]] : [[], []];
  const [, same] = sharedEnds(old, now);
  const moved = (at) => (at >= old.length - same ? at + now.length - old.length : at);
  for (const [name, listed] of hidden) values.set(name, listed.replace(/@(\d+)(?= |$)/g, (_, at) => `@${moved(+at)}`));
}

// Another page, as this tab last had it, but with today's shared values.
export function onPage(page) {
  const last = whole(recalled(page));
  const shared = [...pinned(current).values].filter(([name]) => SHARED.includes(name));
  const differs = (name) => last.get(name) !== current.values.get(name);
  const stale = (name) => SHARED.includes(name) || (differs("own") && !FOR_ANY_MODEL.includes(name)) || (ABOUT_ONE_FILE.includes(name) && OPEN_FILE.some(differs));
  const { values } = pinned({ page, values: new Map([...shared, ...[...last].filter(([name]) => !stale(name))]) });
  const earlier = last.get("text") === linked(values.get("text")) ? values.get("text") : last.get("text");
  forgetStale(values, earlier);
  followText(values, earlier);
  return { page, values };
}

export function link({ page, values }) {
  const url = new URL(page === FIRST_PAGE ? "" : page, BASE);
  url.search = new URLSearchParams([...values].map(([name, value]) => [name, linked(value)]));
  return url;
}

function linked(value) {
  return value?.length > MAX_LINKED ? [...value.slice(0, 2 * MAX_LINKED)].slice(0, MAX_LINKED).join("") : value;
}

export function flush() {
  clearTimeout(writing);
  writing = null;
  const url = link(current);
  if (url.href === location.href) return;
  replace({}, "", url);
  written = performance.now();
}

function fromLocation(query = location.search) {
  return { page: pageOf(location.href), values: whole(query) };
}

// A link holds only the start of a long value. This tab has the rest, so that a reload loses nothing.
function whole(query) {
  const restored = ([name, value]) => [name, value && linked(recalled(`?${name}`)) === value ? recalled(`?${name}`) : value];
  return new Map([...new URLSearchParams(query)].map(restored));
}

// A browser may forbid storage. Pages then open at their defaults.
function remember() {
  try {
    sessionStorage.removeItem(BASE.pathname + current.page); // if the storage is full, nothing stale stays
    sessionStorage.setItem(BASE.pathname + current.page, link(current).search);
    for (const [name, value] of current.values) {
      if (value.length >= MAX_LINKED) sessionStorage.setItem(`${BASE.pathname}?${name}`, value);
    }
  } catch {}
}

function recalled(page) {
  try {
    return sessionStorage.getItem(BASE.pathname + page) ?? "";
  } catch {
    return "";
  }
}

addEventListener("popstate", ({ isTrusted }) => {
  if (!isTrusted) return; // our own nudge to Streamlit
  clearTimeout(writing);
  writing = null;
  become(fromLocation(), {});
});
remember();
if (ahead) flush();
