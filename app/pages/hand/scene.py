"""The three matrices to edit, and every product and sum that follows from them."""

import math
from collections.abc import Callable, Sequence
from itertools import combinations
from operator import truediv
from typing import Any

import numpy as np

from attn_core.drawings.heatmap import heatmap
from attn_core.trace.slices import foreign_slice

from ...controls import fields
from ...controls.figures import figure
from ...controls.layout import caption, card, columns, heading, line, row, stack
from ...controls.nodes import Facts, Node, Parts, el
from ...state import actions
from ...state.models import Models
from ...state.request import Request
from ...strings import language, t
from .calculation import FIRST_VALUES, LIMIT, TOKENS, WIDTH, Calculation, calculate, entries, place
from .rounding import decimals, digits, factor, precise_enough

MAP_HEIGHT = 260
_CAUSAL = ",".join(place(*cell) for cell in combinations(range(TOKENS), 2))


def scene(request: Request, _models: Models) -> Parts:
    reset = fields.button(t("hand.reset"), actions.START_OVER, "plain")
    top = el("div.row.spread", heading(t("page.hand"), t("hand.about")), reset)
    matrices = [_matrix(request, name) for name in FIRST_VALUES]
    yield "numbers", stack(top, el("div.columns.narrow", matrices, key="numbers"))

    scale = fields.switch(request, "scale", t("hand.scale.switch"), True)
    run = calculate(request, scale.value)
    shown = foreign_slice(run.weights, _tokens(), None, run.allowed)
    drawn = heatmap(shown, language=language(), positions=False)
    ready = (
        "learn" not in request.values  # there, finding it is a task
        and fields.button(t("hand.mask.causal"), actions.put({"cut": _CAUSAL})),
        fields.button(t("hand.mask.none"), actions.forget("cut")),
    )
    bodies = {
        "products": _square(lambda i, j: _sum_of_products(run.q[i], run.k[j], run.q[i] @ run.k[j])),
        "scale": [scale, _square(lambda i, j: _scaled(run, i, j))],
        "mask": [_square(lambda i, j: _mask_cell(run, i, j)), row(ready)],
        "softmax": _softmax(run),
        "weights": figure(
            "weights", drawn, t("hand.weights"), height=MAP_HEIGHT, of=t("page.hand")
        ),
        "mix": _table(_dimensions(), lambda i, j: _mixed(run, i, j)),
    }
    cards = [
        card(name, heading(f"{at + 1} · " + t(f"hand.{name}")), line(t(f"hand.{name}.about")), body)
        for at, (name, body) in enumerate(bodies.items())
    ]
    yield "working", stack(columns(cards, key="working"), caption(t("hand.rounded")))
    yield "facts", Facts(lambda: run.facts(_tokens()))


def _tokens() -> list[str]:
    return t("hand.tokens").split()


def _dimensions() -> list[str]:
    return [t("hand.dimension", number=number) for number in (1, 2)]


def _matrix(request: Request, name: str) -> Node:
    found = entries(request, name)

    def cell(at: int, column: int) -> list[Any]:
        entry, label = (
            found[at][column],
            f"{name.upper()}, {_tokens()[at]}, {_dimensions()[column]}",
        )
        box = fields.text_box(entry.name, label, str(entry.first), style="number")
        said = entry.problem and t(f"hand.entry.{entry.problem}", limit=LIMIT)
        return [box, said and el("div.prose.notice.error", said, role="status")]

    return card(
        name, heading(t(f"hand.{name}"), t(f"hand.{name}.about")), _table(_dimensions(), cell)
    )


def _table(titles: Sequence[str], cell: Callable[[int, int], Any], corner: str = "") -> Node:
    """A row for each token."""
    rows = [
        el("tr", el("th", token), [el("td", cell(at, column)) for column in range(len(titles))])
        for at, token in enumerate(_tokens())
    ]
    top = el("tr", el("th", el("small", corner)), [el("th", title) for title in titles])
    return el("div.working", el("table", top, rows))


def _square(cell: Callable[[int, int], Any]) -> Node:
    return _table(_tokens(), cell, t("hand.corner"))


def _worked(working: str, result: str) -> list[Node]:
    return [el("small", working), el("b", f"= {result}")]


def _sum_of_products(left: np.ndarray, right: np.ndarray, total: float) -> list[Node]:
    half, result = len(left), decimals(total)
    both = precise_enough([*left, *right], lambda *row: np.dot(row[:half], row[half:]), result)
    pairs = zip(both[:half], both[half:], strict=True)
    return _worked(" + ".join(f"{factor(a)}×{factor(b)}" for a, b in pairs), result.text)


def _scaled(run: Calculation, i: int, j: int) -> list[Node]:
    divisor, result = WIDTH**0.5 if run.scaled else 1, decimals(run.scores[i, j])
    (product,) = precise_enough([run.q[i] @ run.k[j]], lambda each: each / divisor, result)
    return _worked(f"{product.text} ÷ {'√2' if run.scaled else 1}", result.text)


def _mask_cell(run: Calculation, i: int, j: int) -> Node:
    return fields.button(
        decimals(run.scores[i, j]).text if run.allowed[i, j] else "−∞",
        actions.toggle("cut", [place(i, j)], separator=","),
        key=f"cut{place(i, j)}",
        aria_pressed=str(not run.allowed[i, j]).lower(),
        title=t("cell.pair", query=_tokens()[i], key=_tokens()[j]),
    )


def _softmax(run: Calculation) -> list[Node]:
    powers = np.exp(run.scores) * run.allowed
    totals = powers.sum(axis=1)

    def power(i: int, j: int) -> list[Node]:
        if j == TOKENS:
            return [el("b", digits(totals[i]).text)]
        result, exponent = digits(powers[i, j]), "−∞"
        if run.allowed[i, j]:
            exponent = precise_enough([run.scores[i, j]], math.exp, result)[0].text
        return [el("small", "e", el("sup", exponent)), el("b", f"= {result.text}")]

    def weight(i: int, j: int) -> list[Node]:
        result, working = decimals(run.weights[i, j]), t("hand.no_key")
        if totals[i]:
            operands = precise_enough([powers[i, j], totals[i]], truediv, result, digits)
            working = " ÷ ".join(map(factor, operands))
        return _worked(working, f"{result.value:.2f}")

    return [_table([*_tokens(), t("hand.sum")], power), _square(weight)]


def _mixed(run: Calculation, i: int, j: int) -> list[Node]:
    return _sum_of_products(run.weights[i], run.v[:, j], run.mixed[i, j])
