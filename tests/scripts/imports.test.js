import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";

const FOLDER = new URL("../../app/browser/", import.meta.url);
const SCRIPTS = readdirSync(FOLDER).filter((name) => name.endsWith(".js"));

function importsOf(name) {
  const source = readFileSync(new URL(name, FOLDER), "utf8");
  const names = [...source.matchAll(/^(?:import|export)\b[^";]*"\.\/(.+)";/gm)].map(([, other]) => other);
  return names.filter((other) => other !== "facts.js"); // the server writes it
}

test("main.js reaches every script, and none imports itself through others", () => {
  const reached = new Set();
  function visit(name, path) {
    assert.ok(!path.includes(name), [...path, name].join(" imports "));
    if (!reached.has(name)) for (const other of importsOf(name)) visit(other, [...path, name]);
    reached.add(name);
  }
  visit("main.js", []);
  assert.deepEqual(reached, new Set(SCRIPTS));
});
