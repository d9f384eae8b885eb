"""FlashAttention: one row's softmax and output, a tile of keys at a time."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from attn_core.drawings.rows import tile_bars

from ...controls import fields
from ...controls.layout import caption, card, columns, heading, row
from ...controls.nodes import Node, el
from ...state import actions
from ...state.request import Request
from ...strings import t
from .view import View, fixed, pictured, stepper, table

SCORES = np.array([1.0, 0, 2, 1, 4, 2, 0, 3])
VALUES = np.array([2.0, 6, 1, 4, 3, 8, 5, 7])
SIZES = (1, 2, 4, 8)


class Running(NamedTuple):
    """All that is carried from one tile to the next."""

    maximum: float = -math.inf
    total: float = 0
    output: float = 0

    def after(self, scores: np.ndarray, values: np.ndarray) -> "Running":
        maximum = max(self.maximum, scores.max())
        shrink, powers = math.exp(self.maximum - maximum), np.exp(scores - maximum)
        total, output = self.total * shrink + powers.sum(), self.output * shrink + powers @ values
        return Running(maximum, total, output)


def states(scores: np.ndarray, values: np.ndarray, size: int) -> list[Running]:
    """Before the first tile, and after each."""
    found = [Running()]
    for start in range(0, len(scores), size):
        found.append(found[-1].after(scores[start : start + size], values[start : start + size]))
    return found


def plain_output() -> float:
    powers = np.exp(SCORES)
    return float(powers / powers.sum() @ VALUES)


def view(request: Request) -> View:
    label = t("tiles.size")
    sizing = fields.segments(request, "tile_size", label, SIZES, 2, also=actions.forget("tile"))
    size, found = sizing.value, states(SCORES, VALUES, sizing.value)
    stepping = stepper(request, "tile", t("tiles.tile"), count := len(found) - 1)
    tile, plain = stepping.value, plain_output()
    before, now, held = found[tile - 1], found[tile], range((tile - 1) * size, tile * size)
    answer = now.output / now.total

    result = t(
        "tiles.result.finished" if tile == count else "tiles.result.midway",
        seen=held.stop,
        keys=len(SCORES),
        answer=fixed(answer, 3),
        plain=fixed(plain, 3),
        size=size,
    )
    bars = tile_bars(SCORES, held, size, t("tiles.key"), t("tiles.score"))
    inputs = [
        [name, *(fixed(it, 0) if at in held else "·" for at, it in enumerate(each))]
        for name, each in ((t("tiles.s"), SCORES), (t("tiles.v"), VALUES))
    ]
    numbers = table([t("tiles.key"), *(str(at + 1) for at in range(len(SCORES)))], inputs)
    cards = columns(
        pictured("scores", t("tiles.scores"), bars, t("tiles.scores.about"), numbers),
        card("running", _update(before, now, held), _history(found[1 : tile + 1])),
    )
    facts = {
        "tile": tile,
        "tiles": count,
        "tile_size": size,
        "finished": tile == count,
        "maximum": now.maximum,
        "rescaled": tile > 1 and now.maximum > before.maximum,
        "output": answer,
        "plain_output": plain,
        "same": math.isclose(answer, plain),
    }
    controls = row(fields.labelled(label, sizing), stepping)
    return View(controls, result, [cards, caption(t("tiles.whole"))], facts)


def _update(before: Running, now: Running, held: range) -> list[Node]:
    """This tile's step, written out."""
    scores, values = SCORES[held], VALUES[held]
    powers = [fixed(each, 3) for each in np.exp(scores - now.maximum)]
    mixed = [f"{power}×{value:g}" for power, value in zip(powers, values, strict=True)]
    shrink, top = fixed(math.exp(before.maximum - now.maximum), 3), f"{now.maximum:g}"

    def summed(old: float, terms: list[str], new: float) -> str:
        carried = [f"{fixed(old, 3)}×{shrink}"] * (held.start > 0)
        return f"{' + '.join(carried + terms)} ≈ {fixed(new, 3)}"

    if not held.start:
        change = t("tiles.first", now=top)
    elif now.maximum > before.maximum:
        change = t("tiles.grew", before=f"{before.maximum:g}", now=top, shrink=shrink)
    else:
        change = t("tiles.stayed", now=top)
    lines = {
        t("tiles.maximum"): change,
        t("tiles.powers"): t("tiles.powers.are", now=top, powers=", ".join(powers)),
        t("tiles.total"): summed(before.total, powers, now.total),
        t("tiles.output"): summed(before.output, mixed, now.output),
    }
    steps = [el("div.prose", el("b", t("tiles.line", name=name)), it) for name, it in lines.items()]
    return [heading(t("tiles.running")), caption(t("tiles.running.about")), *steps]


def _history(found: Sequence[Running]) -> Node:
    titles = [t(f"tiles.{name}") for name in ("tile", "maximum", "total", "output", "answer")]
    rows = [
        [str(at + 1), f"{top:g}", *(fixed(each, 3) for each in (total, output, output / total))]
        for at, (top, total, output) in enumerate(found)
    ]
    return table(titles, rows, [len(rows) - 1])
