"""A picture as tokens: a grid of patches, read row by row."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .tokens import Axis, Box, Token

WHOLE = Box(0.0, 0.0, 1.0, 1.0)
CLASS = Token("[class]", "special")


class Patches(NamedTuple):
    """Where the patches stand on an axis, and in their picture."""

    first: int  # the position of the top left one
    rows: int
    columns: int
    seen: Box = WHOLE  # the part of the picture that they cover. A model may crop it

    @property
    def positions(self) -> range:
        return range(self.first, self.first + self.rows * self.columns)

    @property
    def edges(self) -> tuple[list[float], list[float]]:
        """Of the columns and of the rows, in fractions of the picture."""
        left, top, right, bottom = self.seen
        across, down = (left, right, self.columns + 1), (top, bottom, self.rows + 1)
        return np.linspace(*across).tolist(), np.linspace(*down).tolist()

    def tokens(self) -> tuple[Token, ...]:
        """Each is labelled with its row and its column."""
        xs, ys = self.edges
        return tuple(
            Token(f"r{y}c{x}", "patch", box=Box(xs[x], ys[y], xs[x + 1], ys[y + 1]))
            for y in range(self.rows)
            for x in range(self.columns)
        )

    def within(self, box: Box) -> list[int]:
        """The positions of those whose centre lies in it. Boxes that touch share none."""
        xs, ys = (((np.array(each[:-1]) + each[1:]) / 2).round(9) for each in self.edges)
        across, down = (box.left <= xs) & (xs < box.right), (box.top <= ys) & (ys < box.bottom)
        return (self.first + np.flatnonzero(np.outer(down, across))).tolist()

    def as_grid(self, values: NDArray[np.generic]) -> np.ndarray:
        """(..., tokens) to (..., rows, columns), without the tokens that are no patches."""
        own = values[..., self.first : self.positions.stop]
        return own.reshape(*own.shape[:-1], self.rows, self.columns)


def patches_of(axis: Axis) -> Patches | None:
    """None unless it has a whole grid of them."""
    boxes = {at: token.box for at, token in enumerate(axis.tokens) if token.box}
    if not boxes:
        return None
    first, last = boxes[min(boxes)], boxes[max(boxes)]
    columns = sum(box.top == first.top for box in boxes.values())
    seen = Box(first.left, first.top, last.right, last.bottom)
    found = Patches(min(boxes), len(boxes) // columns, columns, seen)
    is_whole = list(found.positions) == list(boxes)
    return found if is_whole and seen.left < seen.right and seen.top < seen.bottom else None
