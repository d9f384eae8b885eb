"""One kind of attention, in all its layers and heads."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError, quoted
from ..text.tokens import Axis
from ..text.words import group_words, merge

Floats = NDArray[np.float32]

MAP_NAMES = ("encoder", "decoder", "pooling", "cross")


def main_map(names: Collection[str]) -> str:
    """The map that `mask`, `hard` and `temperature` mean when they name none."""
    return next(name for name in MAP_NAMES if name in names)


def no_such_map(name: object, names: Mapping[str, object]) -> InputError:
    return InputError(
        f"This model has no map {quoted(name)}. Its maps are: {', '.join(names)}.",
        f"这个模型没有名为 {quoted(name)} 的注意力图。它有：{'、'.join(names)}。",
    )


@dataclass(frozen=True, eq=False)
class AttentionMap:
    """One kind of attention, in all its layers and heads. A row is a query, a column a key."""

    name: str
    weights: Floats = field(repr=False)  # (layers, heads, queries, keys)
    allowed: NDArray[np.bool_] = field(repr=False)  # the same, but 1 for heads that all agree
    query_axis: Axis
    key_axis: Axis
    centres: Floats | None = None  # local attention's p for each query, as a key position

    def __post_init__(self) -> None:
        # Traces are cached and shared, so nobody may edit one in place.
        self.weights.flags.writeable = self.allowed.flags.writeable = False

    @property
    def queries(self) -> list[str]:
        return self.query_axis.labels

    @property
    def keys(self) -> list[str]:
        return self.key_axis.labels

    def allowed_in(self, layer: int, head: int | None) -> NDArray[np.bool_]:
        """(queries, keys). For no one head: what any of them is allowed."""
        allowed = self.allowed[layer]
        return allowed.any(axis=0) if head is None else allowed[head % len(allowed)]

    def by_word(self) -> AttentionMap:
        """Sum over a word's key pieces, mean over its query pieces (Clark et al. 2019)."""
        queries, keys = group_words(self.query_axis), group_words(self.key_axis)
        rows, columns = [word.start for word in queries], [word.start for word in keys]
        pieces = np.array([len(word) for word in queries], dtype=np.float32)[:, None]

        def merged(combine: np.ufunc, cells: NDArray[np.generic]) -> np.ndarray:
            return combine.reduceat(combine.reduceat(cells, columns, axis=-1), rows, axis=-2)

        return replace(
            self,
            weights=merged(np.add, self.weights) / pieces,
            allowed=merged(np.logical_or, self.allowed),
            query_axis=merge(self.query_axis, queries),
            key_axis=merge(self.key_axis, keys),
            centres=None,  # p counts pieces
        )
