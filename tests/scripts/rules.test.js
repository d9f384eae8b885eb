import assert from "node:assert/strict";
import { test } from "node:test";

import * as rules from "../../app/browser/rules.js";

const FACTS = {
  locale: "en-US",
  STARTING: { compare: { en: { text: "Hello" }, zh: { text: "你好" } } },
  SHARED: ["text", "lang", "own", "own2", "file"],
  OWN_MODELS: ["own", "own2"],
  FOR_ANY_MODEL: ["question"],
  OPEN_FILE: ["file"],
  ABOUT_ONE_FILE: ["find"],
  ABOUT_ONE_TEXT: ["row", "target"],
  TYPED_BESIDE: ["target"],
  MAX_LINKED: 20,
};
const TYPING = { into: "text", template: "#" };

const at = (values, page = "plain") => ({ page, values: new Map(Object.entries(values)) });
const plain = ({ values }) => Object.fromEntries(values);
const after = (values, action, held, page) => plain(rules.after(FACTS, at(values, page), action, held));
const resumed = (current, last) => plain(rules.resumed(FACTS, at(current), at(last, "other")));

test("the address's language comes before the browser's", () => {
  const language = (locale, values) => rules.languageOf({ locale }, at(values));
  assert.equal(language("ZH-tw", {}), "zh");
  assert.equal(language("zh-CN", { lang: "en" }), "en");
  assert.equal(language("de", { lang: "zh" }), "zh");
  assert.equal(language("de", { lang: "fr" }), "en");
});

test("an action pins the starting sentence, but a choice of language does not", () => {
  assert.deepEqual(after({ lang: "zh" }, { put: { head: "1" } }, undefined, "compare"), { lang: "zh", text: "你好", head: "1" });
  assert.deepEqual(after({}, { into: "lang", template: "#" }, "zh", "compare"), { lang: "zh" });
  assert.deepEqual(after({ text: "Bye" }, { put: { text: null } }, undefined, "compare"), { text: "Hello" });
});

test("an action leaves the earlier address as it was, for Undo", () => {
  const before = at({ text: "a b", row: "1", hide1: "b@2" });
  rules.after(FACTS, before, TYPING, "aa b");
  assert.deepEqual(plain(before), { text: "a b", row: "1", hide1: "b@2" });
});

test("two addresses are the same in any order, and with or without the starting sentence", () => {
  assert.ok(rules.isSame(FACTS, at({ a: "1", b: "2" }), at({ b: "2", a: "1" })));
  assert.ok(rules.isSame(FACTS, at({}, "compare"), at({ text: "Hello" }, "compare")));
  for (const other of [at({ a: "2" }), at({ a: "1", b: "2" }), at({ a: "1" }, "other")]) assert.ok(!rules.isSame(FACTS, at({ a: "1" }), other));
});

test("put sets and removes, after startOver has dropped all but the shared values", () => {
  assert.deepEqual(after({ a: "1", b: "2" }, { put: { a: null, c: "" } }), { b: "2", c: "" });
  assert.deepEqual(after({ text: "Hi", a: "1" }, { startOver: true, put: { b: "2" } }), { text: "Hi", b: "2" });
});

test("into stores what is held, letter for letter, or a slider's value", () => {
  assert.deepEqual(after({}, { into: "mask", template: "hide(#)" }, "$& #"), { mask: "hide($& #)" });
  assert.deepEqual(after({}, { into: "size", template: "#", among: ["0.5", "2"] }, "1"), { size: "2" });
});

test("a form's empty field removes its value", () => {
  const form = new FormData();
  form.set("own", "gpt2");
  form.set("labels", "");
  assert.deepEqual(after({ labels: "a,b" }, {}, form), { own: "gpt2" });
});

test("toggle adds its items, or takes out those that are listed", () => {
  const toggle = (shown, ...items) => ({ toggle: { name: "mute", items, shown, separator: "," } });
  assert.deepEqual(after({ mute: "a" }, toggle("", "b", "c")), { mute: "a,b,c" });
  assert.deepEqual(after({ mute: "a,b" }, toggle("", "b", "c")), { mute: "a" });
  assert.deepEqual(after({ mute: "a" }, toggle("", "a")), {});
  assert.deepEqual(after({}, toggle("a", "a")), { mute: "" }); // or else the default would return
});

test("move starts from what is shown, stops at the ends, and takes others along", () => {
  const move = (by) => ({ move: { name: "step", among: ["1", "2", "3"], shown: "2", by, along: { word: ["a", "b", "c"] } } });
  assert.deepEqual(after({}, move(1)), { step: "3", word: "c" });
  assert.deepEqual(after({ step: "nonsense" }, move(-1)), { step: "1", word: "a" });
  assert.deepEqual(after({ step: "3" }, move(1)), { step: "3", word: "c" });
  assert.deepEqual(after({ step: "1" }, move(-1)), { step: "1", word: "a" });
});

test("an edit drops what is about the text, and a new text also what was typed beside it", () => {
  const before = { text: "I like tea", row: "1", target: "茶", head: "2" };
  assert.deepEqual(after(before, TYPING, " I like tea "), { ...before, text: " I like tea " });
  assert.deepEqual(after(before, TYPING, "I love tea"), { text: "I love tea", target: "茶", head: "2" });
  assert.deepEqual(after(before, TYPING, "I am"), { text: "I am", head: "2" });
});

test("a hidden word follows an edit before it, counted in whole characters", () => {
  const hidden = (text) => after({ text: "not so good", hide1: "not@0 good@7" }, TYPING, text).hide1;
  assert.equal(hidden("not so very good"), "not@0 good@12");
  assert.equal(hidden("not good"), "not@0 good@4");
  assert.equal(hidden("😀 not so good"), "not@2 good@9");
  assert.equal(hidden("not so good!"), "not@0 good@7");
});

test("another page keeps its own values, and takes the shared ones along", () => {
  assert.deepEqual(resumed({ text: "Hi", head: "1" }, { text: "Hi", lang: "zh", row: "2" }), { text: "Hi", row: "2" });
  assert.deepEqual(plain(rules.resumed(FACTS, at({}, "compare"), at({}))), { text: "Hello" });
});

test("another page drops what a new text, file or model has outdated", () => {
  const last = { text: "a b", row: "2", hide1: "b@2", find: "x", question: "Why?" };
  assert.deepEqual(resumed({ text: "aa b" }, last), { text: "aa b", hide1: "b@3", find: "x", question: "Why?" });
  assert.deepEqual(resumed({ text: "a b", file: "f" }, last), { text: "a b", file: "f", row: "2", hide1: "b@2", question: "Why?" });
  for (const name of FACTS.OWN_MODELS) assert.deepEqual(resumed({ text: "a b", [name]: "m" }, last), { text: "a b", [name]: "m", question: "Why?" });
});

test("a text that was only shortened is no new text to another page", () => {
  const text = "x".repeat(30);
  assert.deepEqual(resumed({ text }, { text: text.slice(0, 20), row: "2" }), { text, row: "2" });
});

test("a link holds the start of a long value, and the tab that has the rest restores it", () => {
  const text = `a${"😀".repeat(30)}`;
  const query = rules.queryOf(FACTS, at({ text, mask: "a & b=c", empty: "" }));
  const read = (whole) => Object.fromEntries(rules.valuesOf(FACTS, query, () => whole));
  const linked = { text: `a${"😀".repeat(19)}`, mask: "a & b=c", empty: "" };
  assert.deepEqual(read(null), linked);
  assert.deepEqual(read(`another ${text}`), linked);
  assert.deepEqual(read(text), { ...linked, text });
});
