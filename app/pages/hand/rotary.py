"""Rotary positions: q and k turn with their places, so that a score knows only the distance."""

import numpy as np

from attn_core.drawings.turns import score_by_distance, turned_pairs

from ...controls import fields
from ...controls.layout import columns, row, stack
from ...controls.nodes import Node, el
from ...state.request import Request
from ...strings import t
from .rounding import decimals, factor
from .view import View, fixed, pictured, table

Q, K = np.array([2.0, 0, 0, 2]), np.array([1.0, 0, 1, 1])
BASE = 100  # Llama's is 10,000 or more, with which the second of two pairs would hardly move
SPEEDS = BASE ** (-np.arange(0, len(Q), 2) / len(Q))  # radians a place, for each pair
PLACES, MOVES = range(8), range(9)
DISTANCES = range(-PLACES[-1], len(PLACES))


def turned(vector: np.ndarray, position: int) -> np.ndarray:
    """As in Llama, number i is paired with number i + d/2."""
    (x, y), angles = np.split(vector, 2), position * SPEEDS
    cos, sin = np.cos(angles), np.sin(angles)
    return np.concatenate([x * cos - y * sin, x * sin + y * cos])


def score(query: int, key: int) -> float:
    """Of the tokens at these positions."""
    return float(turned(Q, query) @ turned(K, key) / np.sqrt(len(Q)))


def view(request: Request) -> View:
    query_at = fields.number(request, "query_at", t("rotary.query_at"), PLACES, 3)
    key_at = fields.number(request, "key_at", t("rotary.key_at"), PLACES, 1)
    both = fields.number(request, "both", t("rotary.both"), MOVES, 0)
    query, key = query_at.value + both.value, key_at.value + both.value
    distance, now = query - key, score(query, key)

    result = t("rotary.result", query=query, key=key, distance=fixed(distance, 0), score=fixed(now))
    if both.value:
        unmoved = fixed(score(query_at.value, key_at.value))
        result += t("rotary.unmoved", query=query_at.value, key=key_at.value, score=unmoved)
    curve = score_by_distance(
        DISTANCES,
        [score(each, 0) for each in DISTANCES],
        distance,
        t("rotary.distance"),
        t("rotary.score"),
    )
    cards = columns(
        _arrows(query, key), pictured("curve", t("rotary.curve"), curve, t("rotary.curve.about"))
    )
    facts = {
        "query_position": query,
        "key_position": key,
        "distance": distance,
        "score": now,
        "both_moved": both.value > 0,
        "moved_by": both.value,
    }
    return View(stack(row(query_at, key_at, both), _sentence(query, key)), result, [cards], facts)


def _sentence(query: int, key: int) -> Node:
    places = [
        el(
            "div",
            el("small", str(at)),
            at == query and el("b.q", "q"),
            at == key and el("b.k", "k"),
        )
        for at in range(PLACES[-1] + MOVES[-1] + 1)
    ]
    return el("div.sentence-places", places, key="places", aria_hidden="true")


def _arrows(query: int, key: int) -> Node:
    before, after = (
        np.stack(vectors).reshape(2, 2, -1).swapaxes(1, 2)  # (q and k, pairs, x and y)
        for vectors in ((Q, K), (turned(Q, query), turned(K, key)))
    )
    names = t("rotary.fast"), t("rotary.slow")
    titles = [
        t("rotary.speed", pair=name, degrees=np.degrees(speed))
        for name, speed in zip(names, SPEEDS, strict=True)
    ]
    products = (after[0] * after[1]).sum(axis=-1)
    rows = [
        [name, *(f"({fixed(x)}, {fixed(y)})" for x, y in after[:, pair]), fixed(products[pair])]
        for pair, name in enumerate(names)
    ]
    terms = " + ".join(factor(decimals(each)) for each in products)
    return pictured(
        "arrows",
        t("rotary.arrows"),
        turned_pairs(before, after, titles),
        t("rotary.arrows.about"),
        table(["", "q", "k", "q · k"], rows),
        el("div.prose", t("rotary.sum", terms=terms), el("b", fixed(score(query, key)))),
    )
