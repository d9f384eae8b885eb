// @ts-check
// Patches as the address lists them, such as "3,15..18". controls/overlays.py reads them alike.

/** @type {(list: string, first: number, end: number) => Set<number>} Those from `first` up to `end`. */
export function positionsIn(list, first, end) {
  const found = new Set();
  for (const [, from, to = from] of list.matchAll(/([0-9]{1,6})(?:\.\.([0-9]{1,6}))?/g)) {
    for (let at = Math.max(first, +from); at <= +to && at < end; at++) found.add(at);
  }
  return found;
}

/** @type {(positions: Iterable<number>) => string} */
export function listOf(positions) {
  /** @type {number[][]} */
  const runs = [];
  for (const at of [...positions].sort((one, other) => one - other)) {
    if (runs.at(-1)?.at(-1) === at - 1) runs.at(-1).push(at);
    else runs.push([at]);
  }
  return runs.map((run) => (run.length < 3 ? run.join(",") : `${run[0]}..${run.at(-1)}`)).join(",");
}
