"""One kind of attention, in all its layers and heads."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..text.sentences import group_sentences
from ..text.tokens import Axis
from ..text.words import group_words, merge
from .long_maps import Block, KeptMap, OnDemand, check_room

Floats = NDArray[np.float32]
LayerHead = tuple[int, int | None]  # a head of None is the mean of the layer's heads


@dataclass(frozen=True, eq=False)
class AttentionMap:
    """One kind of attention, in all its layers and heads. A row is a query, a column a key."""

    name: str
    weights: Floats = field(repr=False)  # (layers, heads, queries, keys)
    allowed: NDArray[np.bool_] = field(repr=False)  # the same, but 1 for heads that all agree
    query_axis: Axis
    key_axis: Axis
    centres: Floats | None = None  # local attention's p for each query, as a key position
    without_attention: frozenset[int] = frozenset()  # a hybrid model's other layers, all 0 here

    def __post_init__(self) -> None:
        # Traces are cached and shared, so nobody may edit one in place.
        if not self.kept:
            self.weights.flags.writeable = self.allowed.flags.writeable = False

    @property
    def kept(self) -> KeptMap | None:
        """For a long text, what `weights` and `allowed` are worked out from."""
        return getattr(self.weights, "kept", None)

    @property
    def layers(self) -> list[int]:
        """Those that have attention."""
        return [at for at in range(len(self.weights)) if at not in self.without_attention]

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

    def blocks(self, layer: int) -> Iterator[Block]:
        """One layer from top to bottom: whole, or for a long text some rows at a time."""
        if self.kept:
            return self.kept.blocks(layer, range(len(self.query_axis)))
        return iter([(self.weights[layer], self.allowed[layer])])

    def only(self, layer: int, head: int | None) -> AttentionMap:
        """As a map of one layer and one head. No head means their mean."""
        parts = [
            (weights.mean(axis=0), allowed.any(axis=0))
            if head is None
            else (weights[head].copy(), allowed[head % len(allowed)])
            for weights, allowed in self.blocks(layer)
        ]
        weights, allowed = (np.concatenate(each)[None, None] for each in zip(*parts, strict=True))
        return replace(self, weights=weights, allowed=allowed, without_attention=frozenset())

    def by_word(self) -> AttentionMap:
        """Sum over a word's key pieces, mean over its query pieces (Clark et al. 2019)."""
        return self._merged(group_words(self.query_axis), group_words(self.key_axis))

    def by_sentence(self) -> AttentionMap:
        """The same for sentences. Special tokens that stand together count as one."""
        return self._merged(group_sentences(self.query_axis), group_sentences(self.key_axis))

    def _merged(self, queries: list[range], keys: list[range]) -> AttentionMap:
        rows, columns = [group.start for group in queries], [group.start for group in keys]
        pieces = np.array([len(group) for group in queries], dtype=np.float32)[:, None]
        layers, heads = self.weights.shape[:2]
        check_room(layers * heads * len(rows) * len(columns))

        def merged(layer: int) -> list[np.ndarray]:
            """Its weights and its allowed. For booleans, the maximum is "any"."""
            ways = (np.add, np.maximum)
            blocks = (
                [way.reduceat(part, columns, -1) for way, part in zip(ways, block, strict=True)]
                for block in self.blocks(layer)
            )
            parts = (np.concatenate(each, axis=-2) for each in zip(*blocks, strict=True))
            return [way.reduceat(part, rows, -2) for way, part in zip(ways, parts, strict=True)]

        weights, allowed = map(np.stack, zip(*map(merged, range(layers)), strict=True))
        return replace(
            self,
            weights=weights / pieces,
            allowed=allowed,
            query_axis=merge(self.query_axis, queries),
            key_axis=merge(self.key_axis, keys),
            centres=None,  # p counts pieces
        )


def long_map(kept: KeptMap) -> AttentionMap:
    weights, allowed = (cast(Any, OnDemand(kept, allowed=each)) for each in (False, True))
    absent = frozenset(at for at, layer in enumerate(kept.layers) if layer is None)
    return AttentionMap(kept.name, weights, allowed, *kept.axes, without_attention=absent)


def no_attention_in(layer: int, others: Iterable[int]) -> InputError:
    listed = ", ".join(map(str, others))
    return InputError(
        f"Layer {layer} of this model has no attention. Use one of: {listed}.",
        f"这个模型的第 {layer} 层没有注意力。请使用：{listed}。",
    )
