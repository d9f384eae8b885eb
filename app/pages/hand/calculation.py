"""The visitor's Q, K and V, and what the real `attend` makes of them."""

import math
import unicodedata
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ...state.request import Request

LIMIT = 10  # of a number's size. Up to here, e to the power of a score can still be written
# In the address, q12 is Q's first row and second column.
FIRST_VALUES = {
    "q": np.array([[1, 0], [0, 2], [1, -1]]),
    "k": np.array([[1, 1], [0, 1], [2, 0]]),
    "v": np.array([[1, 0], [0, 3], [2, 1]]),
}
TOKENS, WIDTH = FIRST_VALUES["q"].shape


class Entry(NamedTuple):
    name: str
    first: int
    value: float = 0  # which a wrong one counts as
    problem: str = ""


class Calculation(NamedTuple):
    q: np.ndarray
    k: np.ndarray
    v: np.ndarray
    allowed: np.ndarray
    scaled: bool
    scores: np.ndarray
    weights: np.ndarray
    mixed: np.ndarray

    def facts(self, tokens: Sequence[str]) -> dict[str, Any]:
        past = np.tri(TOKENS, dtype=bool)
        ahead = [tokens[int(at)] for at in np.argwhere(self.allowed & ~past)[:1].flat]
        return {
            **{f"weight_{place(*at)}": 100 * each for at, each in np.ndenumerate(self.weights)},
            **{f"output_{place(*at)}": each for at, each in np.ndenumerate(self.mixed)},
            **{f"{m}_changed": (getattr(self, m) != was).any() for m, was in FIRST_VALUES.items()},
            "scaled": self.scaled,
            "masked": not self.allowed.all(),
            "sees_future": self.allowed[~past].any(),
            "sees_past": self.allowed[past].all(),
            **dict(zip(("looks_ahead", "seen_ahead"), ahead, strict=False)),
        }


def place(row: int, column: int) -> str:
    return f"{row + 1}{column + 1}"


def entries(request: Request, matrix: str) -> list[list[Entry]]:
    return [
        [_entry(request, matrix + place(row, at), int(first)) for at, first in enumerate(values)]
        for row, values in enumerate(FIRST_VALUES[matrix])
    ]


def calculate(request: Request, scaled: bool) -> Calculation:
    import torch

    from attn_core.attention import attend, masked_softmax

    q, k, v = (
        np.array([[each.value for each in row] for row in entries(request, matrix)], dtype=float)
        for matrix in FIRST_VALUES
    )
    cut = request.get("cut").split(",")
    allowed = np.array([[place(i, j) not in cut for j in range(TOKENS)] for i in range(TOKENS)])
    seen = []

    def weigh(scores: torch.Tensor, mask: torch.Tensor | None) -> torch.Tensor:
        seen.append(scores.numpy())
        return masked_softmax(scores, mask)

    queries = q if scaled else q * math.sqrt(WIDTH)  # which undoes the division
    mixed, weights = attend(*map(torch.from_numpy, (queries, k, v, allowed)), weigh=weigh)
    return Calculation(q, k, v, allowed, scaled, seen[0], weights.numpy(), mixed.numpy())


def _entry(request: Request, name: str, first: int) -> Entry:
    # Chinese keyboards write wide digits, and 。 for the point. Much of Europe writes a comma.
    typed = unicodedata.normalize("NFKC", request.get(name, str(first))).strip()
    try:
        value = float(typed.translate(str.maketrans("−。,", "-..")))
    except ValueError:
        return Entry(name, first, problem="no_number" if typed else "empty")
    if math.isnan(value):
        return Entry(name, first, problem="no_number")
    return Entry(name, first, value) if abs(value) <= LIMIT else Entry(name, first, problem="huge")
