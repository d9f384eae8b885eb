// @ts-check
// What an action, an edit of the text or a change of page makes of an address. Nothing here touches
// the browser, so tests/scripts runs it in Node.

/**
 * @typedef {{ page: string, values: Map<string, string> }} Address
 * @typedef {string | FormData} Held What a control holds.
 *
 * @typedef {object} Action state/actions.py makes and explains each kind.
 * @property {string} [page]
 * @property {boolean} [startOver]
 * @property {Record<string, string | null>} [put]
 * @property {string} [into]
 * @property {string} [template]
 * @property {string[]} [among] A slider holds an index into these.
 * @property {{ name: string, items: string[], shown: string, separator: string }} [toggle]
 * @property {{ name: string, among: string[], shown: string, by: number, along: Record<string, string[]> }} [move]
 * @property {string[]} [command]
 * @property {string} [reveal]
 *
 * @typedef {typeof import("./facts.js") & { locale: string }} Facts state/request.py explains the lists.
 */

/** @type {(facts: Facts, at: Address) => "en" | "zh"} */
export function languageOf({ locale }, { values }) {
  const chosen = values.get("lang");
  return chosen === "zh" || (chosen !== "en" && locale.toLowerCase().startsWith("zh")) ? "zh" : "en";
}

/**
 * With the texts that the language chose, so that its link shows the same to every browser.
 * @type {(facts: Facts, at: Address) => Address}
 */
function pinned(facts, at) {
  return { page: at.page, values: new Map([...Object.entries(facts.STARTING[at.page]?.[languageOf(facts, at)] ?? {}), ...at.values]) };
}

/** @type {(facts: Facts, ...two: [Address, Address]) => boolean} */
export function isSame(facts, ...two) {
  const [one, other] = two.map((at) => pinned(facts, at));
  return one.page === other.page && one.values.size === other.values.size && [...one.values].every(([name, value]) => other.values.get(name) === value);
}

/** @type {(facts: Facts, from: Address, action: Action, held?: Held) => Address} */
export function after(facts, from, action, held) {
  // While nothing else was done, the starting sentence still follows the language.
  if (action.into === "lang") return applied(facts, from, action, held);
  return pinned(facts, applied(facts, pinned(facts, from), action, held));
}

/** @type {typeof after} */
function applied(facts, { page, values: before }, { startOver, put, into, template, among, toggle, move }, held) {
  const values = new Map([...before].filter(([name]) => !startOver || facts.SHARED.includes(name)));
  /** @type {(name: string, value: string | null) => unknown} */
  const store = (name, value) => (value === null ? values.delete(name) : values.set(name, value));
  for (const [name, value] of Object.entries(put ?? {})) store(name, value);
  if (held instanceof FormData) held.forEach((value, name) => store(name, String(value) || null));
  else if (into) store(into, template.replace("#", () => among?.[Number(held)] ?? held));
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
  if (into === "text") forgetStale(facts, values, before.get("text"));
  followText(values, before.get("text"));
  return { page, values };
}

/**
 * Another page, as this tab `last` had it, but with the shared values of the `current` one.
 * @type {(facts: Facts, current: Address, last: Address) => Address}
 */
export function resumed(facts, current, { page, values: last }) {
  const { SHARED, OWN_MODELS, FOR_ANY_MODEL, OPEN_FILE, ABOUT_ONE_FILE } = facts;
  const differ = (/** @type {string[]} */ names) => names.some((name) => last.get(name) !== current.values.get(name));
  const isStale = (/** @type {string} */ name) =>
    SHARED.includes(name) || (differ(OWN_MODELS) && !FOR_ANY_MODEL.includes(name)) || (differ(OPEN_FILE) && ABOUT_ONE_FILE.includes(name)) ||
    (differ(["picture"]) && facts.WITH_A_PICTURE.includes(page) && facts.ABOUT_ONE_PICTURE.includes(name));
  const shared = [...pinned(facts, current).values].filter(([name]) => SHARED.includes(name));
  const { values } = pinned(facts, { page, values: new Map([...shared, ...[...last].filter(([name]) => !isStale(name))]) });
  const earlier = last.get("text") === shortened(facts, values.get("text")) ? values.get("text") : last.get("text");
  forgetStale(facts, values, earlier);
  followText(values, earlier);
  return { page, values };
}

/**
 * Spaces around the text change nothing. What was typed beside it stays until it is written anew.
 * @type {(facts: Facts, values: Address["values"], earlier?: string) => void}
 */
function forgetStale({ ABOUT_ONE_TEXT, TYPED_BESIDE }, values, earlier) {
  const [old, now] = [earlier, values.get("text")].map((text) => text?.trim() ?? "");
  if (old === now) return;
  const [start, end] = sharedEnds(old, now);
  const isNew = 2 * (start + end) < old.length;
  for (const name of ABOUT_ONE_TEXT) if (isNew || !TYPED_BESIDE.includes(name)) values.delete(name);
}

/**
 * A hidden word is listed as word@character. An edit before it moves that character along.
 * @type {(values: Address["values"], earlier?: string) => void}
 */
function followText(values, earlier) {
  const text = values.get("text");
  if (earlier === undefined || text === undefined || text === earlier) return;
  const hidden = [...values].filter(([name]) => /^hide\d$/.test(name));
  if (!hidden.length) return;
  const [old, now] = [[...earlier], [...text]];
  const [, same] = sharedEnds(old, now);
  const moved = (/** @type {number} */ at) => (at >= old.length - same ? at + now.length - old.length : at);
  for (const [name, listed] of hidden) values.set(name, listed.replace(/@(\d+)(?= |$)/g, (_, at) => `@${moved(+at)}`));
}

/**
 * How many characters two texts share at their start, and how many of the others at their end.
 * @type {(old: string | string[], now: string | string[]) => [number, number]}
 */
function sharedEnds(old, now) {
  const shortest = Math.min(old.length, now.length);
  let [start, end] = [0, 0];
  while (end < shortest && old.at(-1 - end) === now.at(-1 - end)) end++;
  while (start < shortest - end && old[start] === now[start]) start++;
  return [start, end];
}

/**
 * A link holds only the start of a long value.
 * @type {(facts: Facts, at: Address) => string}
 */
export function queryOf(facts, { values }) {
  return String(new URLSearchParams([...values].map(([name, value]) => [name, shortened(facts, value)])));
}

/**
 * A query's values. `wholeOf` gives the last long value of a name, which counts if the query has its start.
 * @type {(facts: Facts, query: string, wholeOf: (name: string) => string | null) => Address["values"]}
 */
export function valuesOf(facts, query, wholeOf) {
  const values = new Map(new URLSearchParams(query));
  for (const [name, value] of values) {
    const whole = wholeOf(name);
    if (shortened(facts, whole) === value) values.set(name, whole);
  }
  return values;
}

/** @type {(facts: Facts, value?: string) => string | undefined} */
function shortened({ MAX_LINKED }, value) {
  return value?.length > MAX_LINKED ? [...value.slice(0, 2 * MAX_LINKED)].slice(0, MAX_LINKED).join("") : value;
}
