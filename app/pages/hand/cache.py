"""The cache: a step of writing needs only one new query, key and value."""

from typing import NamedTuple

import numpy as np

from attn_core.drawings.heatmap import heatmap
from attn_core.drawings.theme import outline
from attn_core.trace.slices import foreign_slice

from ...controls import fields
from ...controls.layout import caption, card, columns, heading, row
from ...controls.nodes import Node
from ...state.request import Request
from ...strings import language, t
from .view import View, fixed, pictured, stepper, table

Q = np.array([[1.0, 0], [0, 2], [1, -1], [2, 0], [0, 1], [1, 1]])
K = np.array([[1.0, 1], [0, 1], [2, 0], [1, 2], [-1, 0], [0, -1]])
V = np.array([[1.0, 0], [0, 3], [2, 1], [1, 1], [0, 2], [3, 0]])
STEPS = len(Q)


class Work(NamedTuple):
    keys: int  # each with its value
    scores: int


def cached_row(step: int) -> np.ndarray:
    """The newest query alone, against the keys so far. It needs no mask."""
    return _weights(Q[step - 1 : step], step, None)[0]


def full_pass(tokens: int) -> np.ndarray:
    return _weights(Q[:tokens], tokens, "causal")


def work(step: int, cached: bool) -> Work:
    """Of this one step. Masked scores are not counted."""
    return Work(1, step) if cached else Work(step, step * (step + 1) // 2)


def work_until(step: int, cached: bool) -> Work:
    return Work(*map(sum, zip(*(work(at + 1, cached) for at in range(step)), strict=True)))


def view(request: Request) -> View:
    stepping = stepper(request, "step", t("writing.step"), STEPS)
    switch = fields.switch(request, "cached", t("writing.cached"), True)
    step, cached, tokens = stepping.value, switch.value, t("hand.longer").split()
    new, whole = cached_row(step), full_pass(step)[-1]
    gap = float(np.abs(new - whole).max())
    now, so_far, other = work(step, cached), work_until(step, cached), work_until(step, not cached)

    result = t(
        "writing.result.cached" if cached else "writing.result.uncached",
        token=tokens[step - 1],
        step=step,
        old=step - 1,
        total=so_far.keys,
        other=other.keys,
    )
    ways = (t("writing.with"), new), (t("writing.full"), whole)
    same = card(
        "same",
        heading(t("writing.same")),
        table(["", *tokens[:step]], [[name, *map(fixed, each)] for name, each in ways]),
        caption(t("writing.same.about", gap=gap)),
    )
    cards = [
        columns(_kept(tokens, step, cached), _map(tokens, step, cached)),
        columns(_work(step, cached), same),
    ]
    facts = {
        "step": step,
        "cached": cached,
        "finished": step == STEPS,
        "step_keys": now.keys,
        "step_scores": now.scores,
        "keys_with": work_until(step, True).keys,
        "keys_without": work_until(step, False).keys,
        "same": gap < 1e-9,
    }
    return View(row(stepping, switch), result, cards, facts)


def _weights(queries: np.ndarray, keys: int, mask: str | None) -> np.ndarray:
    import torch

    from attn_core.attention import attend

    q, k, v = map(torch.from_numpy, (queries, K[:keys], V[:keys]))
    return attend(q, k, v, mask)[1].numpy()


def _computed(step: int, cached: bool) -> range:
    return range(step - work(step, cached).keys, step)


def _kept(tokens: list[str], step: int, cached: bool) -> Node:
    def cells(at: int) -> list[str]:
        if at >= step:
            return ["", "", ""]
        old = t("writing.read") if cached else t("writing.again")
        pairs = [f"({fixed(x, 0)}, {fixed(y, 0)})" for x, y in (K[at], V[at])]
        return [*pairs, t("writing.new") if at == step - 1 else old]

    rows = [[token, *cells(at)] for at, token in enumerate(tokens)]
    titles = ["", t("writing.key"), t("writing.value"), t("writing.source")]
    shown = table(titles, rows, _computed(step, cached))
    return card("kept", heading(t("writing.kept")), shown, caption(t("writing.kept.about")))


def _map(tokens: list[str], step: int, cached: bool) -> Node:
    shown = foreign_slice(full_pass(STEPS), tokens, None, np.tri(STEPS, dtype=bool))
    drawn = heatmap(shown, language=language(), positions=False, rows_shown=step)
    drawn.layout["shapes"] += [outline(at, 0, at) for at in _computed(step, cached)]
    return pictured("rows", t("hand.weights"), drawn, t("writing.rows.about"))


def _work(step: int, cached: bool) -> Node:
    rows = [
        [name, *map(str, (*work(step, way), *work_until(step, way)))]
        for name, way in ((t("writing.with"), True), (t("writing.without"), False))
    ]
    titles = [
        t(when, what=t(what))
        for when in ("writing.now", "writing.so_far")
        for what in ("writing.keys", "writing.scores")
    ]
    return card("work", heading(t("writing.work")), table(["", *titles], rows, [int(not cached)]))
