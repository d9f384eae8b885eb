"""What one run of a model produced: its maps and its prediction. NumPy only."""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .errors import InputError, quoted
from .intervention import Intervention
from .text.tokens import Axis, visible
from .text.words import group_words, merge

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
    allowed: NDArray[np.bool_] = field(repr=False)  # (layers, 1, queries, keys)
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


class Candidate(NamedTuple):
    token: str
    probability: float


class Step(NamedTuple):
    """What one decoder row chose between."""

    token: str  # the token that follows in the output
    probability: float  # what this row gave it
    candidates: tuple[Candidate, ...]  # the most probable ones, best first


@dataclass(frozen=True)
class Prediction:
    label: str | None = None
    probabilities: dict[str, float] = field(default_factory=dict)
    text: str | None = None  # a translator's output, or the target that it was given
    direction: str | None = None
    # A language model's probabilities over its whole vocabulary; `probabilities` has the top few.
    distribution: Floats | None = field(default=None, repr=False, compare=False)
    score: float | None = None  # of a model with a single output, such as a reranker
    steps: tuple[Step, ...] = field(default=(), repr=False)  # for each decoder row, or each [MASK]

    def __str__(self) -> str:
        if self.label is not None:
            best = f"{visible(self.label)} {self.probabilities[self.label]:.1%}"
            return f"{self.text} ({best})" if self.text else best
        if self.score is not None:
            return f"score {self.score:.3f}"
        return "no prediction" if self.text is None else self.text


@dataclass(frozen=True, eq=False)
class Trace:
    """A run's result. It records how it was made and does not need its model."""

    model: str
    source: Axis
    intervention: Intervention
    maps: Mapping[str, AttentionMap]
    prediction: Prediction
    # With `detail=True`, the values between the maps, keyed by (map, layer, stage).
    detail: Mapping[tuple[str, int, str], np.ndarray] = field(default_factory=dict)

    @property
    def text(self) -> str:
        return self.source.text

    @property
    def nbytes(self) -> int:
        """Of its arrays."""
        maps = [each.weights.nbytes + each.allowed.nbytes for each in self.maps.values()]
        return sum(maps) + sum(values.nbytes for values in self.detail.values())

    def __getitem__(self, name: str) -> AttentionMap:
        if name not in self.maps:
            raise no_such_map(name, self.maps)
        return self.maps[name]

    def __contains__(self, name: object) -> bool:
        return name in self.maps

    def save(self, path: str | os.PathLike[str]) -> None:
        """To one file, which `ac.load_trace` and the app open. Its usual extension is .trace."""
        from .files.traces import save_trace

        save_trace(self, path)

    def _repr_html_(self) -> str:
        from .figures.markup import summary

        return summary(self)

    def _repr_mimebundle_(self, **_: object) -> dict[str, Any]:
        from .figures.notebook import bundle

        return bundle(self)

    def __repr__(self) -> str:
        result = self.prediction.label or self.prediction.text
        return f"<Trace of {self.model}: {quoted(self.text)} → {result!r}; {', '.join(self.maps)}>"
