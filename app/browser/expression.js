// Writes a painted map as a short mask expression. A grid is a list of rows, each a BigInt whose
// bit k says that the query may see key k.

// `base` is the expression that was painted over, and `before` its grid.
export function expressionOf(base, before, now, keys) {
  const everything = now.map(() => all(keys));
  const ways = [over(base, before, now, keys)];
  // A word follows the text, so it stays while any cell that it masks is still masked.
  const keepsWord = base.includes('"') && now.some((row, q) => all(keys) & ~row & ~before[q]);
  if (base && !keepsWord && now.some((row, q) => row & ~before[q])) ways.push(over("full", everything, now, keys));
  return shortest(ways);
}

// The same for boosted cells. `base` may be empty, and stays until strokes have taken all of it back.
export function boostOf(base, before, now, keys) {
  const isGone = before.some(Boolean) && !now.some((row, q) => row & before[q]);
  return isGone ? over("", now.map(() => 0n), now, keys) : over(base, before, now, keys);
}

function over(base, before, now, keys) {
  const off = now.map((row) => all(keys) & ~row);
  const added = cover(now.map((row, q) => row & ~before[q]), now, keys).map((block) => both(block, now.length, keys));
  const cuts = cover(off.map((row, q) => row & before[q]), off, keys).map((block) => without(block, now.length, keys));
  const start = [base, ...added].filter(Boolean).join(" | ");
  if (!cuts.length) return start;
  return [...(start === "full" ? [] : [isEither(start) ? `(${start})` : start]), ...cuts].join(" & ");
}

// Blocks [rows, columns] that hold all the `wanted` cells, and only `free` ones.
function cover(wanted, free, keys) {
  const rows = wanted.length;
  const byColumn = greedily(turned(wanted, keys), turned(free, keys), rows).map((block) => block.reverse());
  const spelled = (blocks) => blocks.map((block) => both(block, rows, keys)).join(" & ~()");
  return shortest([greedily(wanted, free, keys), byColumn], spelled);
}

// Whole columns first, then whole rows, then the block that holds most of what is left.
function greedily(wanted, free, keys) {
  let left = wanted;
  const blocks = [];
  const take = (rows, columns) => {
    if (!left.some((row, q) => has(rows, q) && row & columns)) return;
    blocks.push([rows, columns]);
    left = left.map((row, q) => (has(rows, q) ? row & ~columns : row));
  };
  const rowsWith = (columns) => bitsOf(left.map((row, q) => (free[q] & columns) === columns && Boolean(row & columns)));
  take(all(left.length), free.reduce((a, b) => a & b) & left.reduce((a, b) => a | b));
  take(rowsWith(all(keys)), all(keys));
  while (left.some(Boolean)) {
    const shapes = new Set(left.flatMap((row, q) => (row ? [row, wanted[q]] : [])));
    const held = (columns) => left.reduce((sum, row, q) => sum + ((free[q] & columns) === columns ? count(row & columns) : 0), 0);
    const [, best] = [...shapes].map((columns) => [held(columns), columns]).reduce((a, b) => (b[0] > a[0] ? b : a));
    take(rowsWith(best), best);
  }
  return blocks;
}

function both([rows, columns], queries, keys) {
  if (rows === all(queries)) return `keys(${listed(columns)})`;
  return columns === all(keys) ? `queries(${listed(rows)})` : `queries(${listed(rows)}) & keys(${listed(columns)})`;
}

function without(block, queries, keys) {
  const cells = both(block, queries, keys);
  return cells.startsWith("keys") ? cells.replace("keys", "hide") : cells.includes("&") ? `~(${cells})` : `~${cells}`;
}

function listed(bits) {
  const digits = [...bits.toString(2)].reverse().join("");
  const spans = [...digits.matchAll(/1{3,}|1/g)].map(({ 0: run, index }) => (run === "1" ? index : `${index}..${index + run.length - 1}`));
  return spans.join(", ");
}

function isEither(expression) {
  let depth = 0;
  return [...expression.replace(/"(\\.|[^"])*"/g, "")].some((each) => (depth += (each === "(") - (each === ")")) === 0 && each === "|");
}

function turned(grid, keys) {
  const columns = Array(keys).fill(0n);
  grid.forEach((row, q) => [...row.toString(2)].reverse().forEach((digit, k) => digit === "1" && (columns[k] |= 1n << BigInt(q))));
  return columns;
}

const shortest = (ways, spelled = String) => ways.reduce((a, b) => (spelled(b).length < spelled(a).length ? b : a));
const has = (bits, index) => Boolean((bits >> BigInt(index)) & 1n);
const count = (bits) => bits.toString(2).replaceAll("0", "").length;
const bitsOf = (flags) => BigInt(`0b${flags.map(Number).reverse().join("")}`);
export const all = (size) => (1n << BigInt(size)) - 1n;
