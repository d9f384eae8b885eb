import assert from "node:assert/strict";
import test from "node:test";

import { listOf, positionsIn } from "../../app/browser/positions.js";

test("a list of patches is written with spans, and read back", () => {
  assert.equal(listOf(new Set([12, 3, 10, 11, 4, 100])), "3,4,10..12,100");
  assert.deepEqual([...positionsIn("3,4,10..12,100", 0, Infinity)], [3, 4, 10, 11, 12, 100]);
});

test("what is no patch is left out", () => {
  assert.deepEqual([...positionsIn("0,x,15..999999,3..1,1", 1, 17)], [15, 16, 1]);
});
