"""One layer and head's values, taken from the run's own record or derived from it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from attn_core import Trace
from attn_core.text.tokens import Token, visible
from attn_core.trace.slices import MapSlice, Masked, map_slice

from ...state.request import Request
from ...strings import t
from .stages import GRIDS, Stage, Value

if TYPE_CHECKING:
    from attn_core.models.networks.interfaces import Block


@dataclass(frozen=True)
class Inspection:
    request: Request
    trace: Trace
    map_name: str
    layer: int
    head: int
    block: Block | None = None
    group: int = 1  # how many query heads share a key head
    derived: Mapping[tuple[str, int, str], np.ndarray] = field(default_factory=dict)  # as detail

    def title(self, stage: Stage) -> str:
        return t(f"stage.{stage.text}", norm=self.block and self.block.norm)

    @cached_property
    def weights(self) -> MapSlice:
        return map_slice(self.trace, self.map_name, self.layer, self.head)

    def recorded(self, value: Value) -> np.ndarray | None:
        name = value.map_name or self.map_name
        layer = self.layer if value.layer is None else value.layer
        key = name, layer + len(self.trace[name].weights) if layer < 0 else layer, value.recorded_as
        return self.trace.detail.get(key, self.derived.get(key))

    def head_for(self, value: Value) -> int:
        """A trace repeats a shared key head for each of its query heads."""
        return self.head if value.key_head is None else value.key_head * self.group

    def of_head(self, name: str) -> np.ndarray:
        return self.trace.detail[self.map_name, self.layer, name][self.head]

    def tokens(self, value: Value) -> tuple[Token, ...]:
        """Those that its rows stand for."""
        attention = self.trace[self.map_name]
        if value.form in ("vector", "class"):
            return (Token(value.symbol),)
        return (attention.key_axis if value.form == "keys" else attention.query_axis).tokens

    def shape(self, value: Value) -> tuple[int, ...]:
        """Of one head, without the batch, and the way up that it is drawn. Empty if unknown."""
        if value.form == "class":  # the network may have a class that is switched off
            return (len(self.trace.prediction.probabilities),)
        if (array := self.recorded(value)) is not None:
            if value.form in GRIDS:
                return self.weights.values.shape
            return (1, array.size) if value.form == "vector" else array.shape[-2:]
        if value.recorded_as == "joined":
            heads, rows, width = self.trace.detail[self.map_name, self.layer, "mixed"].shape
            return rows, heads * width
        if self.block is None:
            return ()
        wide = value.recorded_as == "hidden" and self.block.hidden
        return len(self.tokens(value)), wide or self.block.width

    def grid(self, value: Value) -> MapSlice:
        shown = self.weights
        if value.form == "weights":
            return shown
        # Before query masking, a padding row is masked just as the first row is.
        before = np.where(shown.masked == Masked.PADDING_QUERY, shown.masked[0], shown.masked)
        values = self.of_head(value.recorded_as)
        return replace(shown, values=values, masked=before * (value.form != "scores"))

    def row_name(self, row: int) -> str:
        """As the map labels it."""
        return " → ".join(
            map(visible, (self.weights.queries.labels[row], *self.weights.produced[row : row + 1]))
        )

    def cell(self) -> tuple[int, int]:
        """The cell whose arithmetic is shown. At first, the strongest between two words."""
        weights = self.weights
        queries, keys = weights.queries.tokens, weights.keys.tokens
        others = np.array([[key.typed and query != key for key in keys] for query in queries])
        interest = weights.values * others * [[1 + 1000 * query.typed] for query in queries]
        row, column = divmod(int(interest.argmax()), len(keys))
        return (
            self.request.number("row", 0, len(queries) - 1, row),
            self.request.number("column", 0, len(keys) - 1, column),
        )
