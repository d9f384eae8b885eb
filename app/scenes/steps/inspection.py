"""Pictures of one layer and head's values, all taken from the run's own record."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from attn_core import Trace
from attn_core.drawings.bars import probability_bars
from attn_core.drawings.heatmap import Scale, heatmap
from attn_core.drawings.tensors import candidate_grid, tensor_picture
from attn_core.text.tokens import Token
from attn_core.trace.slices import MapSlice, Masked, map_slice

from ...controls import maps, results
from ...controls.figures import figure
from ...controls.layout import aside, heading, stack
from ...nodes import Node
from ...state.request import Request
from ...strings import language, t
from .stages import GRIDS, Stage, Value

if TYPE_CHECKING:
    from attn_core.models.networks.interfaces import Block

GRID_HEIGHT = 560


@dataclass(frozen=True)
class Inspection:
    request: Request
    trace: Trace
    map_name: str
    layer: int
    head: int
    block: Block | None = None

    def title(self, stage: Stage) -> str:
        return t(f"stage.{stage.text}", norm=self.block and self.block.norm)

    @cached_property
    def weights(self) -> MapSlice:
        return map_slice(self.trace, self.map_name, self.layer, self.head)

    def recorded(self, value: Value) -> np.ndarray | None:
        name = value.map_name or self.map_name
        layer = self.layer if value.layer is None else value.layer % len(self.trace[name].weights)
        return self.trace.detail.get((name, layer, value.recorded_as))

    def of_head(self, name: str) -> np.ndarray:
        return self.trace.detail[self.map_name, self.layer, name][self.head]

    def tokens(self, value: Value) -> tuple[Token, ...]:
        """Those that its rows stand for."""
        attention = self.trace[self.map_name]
        if value.form in ("vector", "class"):
            return (Token(value.symbol),)
        return (attention.key_axis if value.form == "keys" else attention.query_axis).tokens

    def shape(self, value: Value) -> tuple[int, ...]:
        """Of one head, without the batch. Empty if it is not known."""
        if value.form == "class":  # the network may have a class that is switched off
            return (len(self.trace.prediction.probabilities),)
        if (array := self.recorded(value)) is not None:
            turned = value.recorded_as == "scores" and self.map_name == "pooling"
            return array.shape[-2:][:: -1 if turned else 1]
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


def picture(inspection: Inspection, value: Value, key: str, crowded: bool) -> Node:
    """`crowded` flattens it, where a stage shows three."""
    array, shape = inspection.recorded(value), inspection.shape(value)
    note, prediction = t("shape", shape=shape) if shape else "", inspection.trace.prediction
    if array is None:
        return stack(heading(value.symbol, note), aside(t("stage.unrecorded")), key=key)
    if array.ndim == 3 and inspection.map_name != "pooling":
        array, note = array[inspection.head], note + t("shape.head", head=inspection.head)

    if value.form in GRIDS:
        key, shown = "grid", _grid(inspection, value)
    elif value.form == "class":
        names = [results.label_name(label) for label in prediction.probabilities]
        bars = probability_bars(names, list(prediction.probabilities.values()))
        shown = [figure(key, bars, note), results.outcome(prediction, large=True)]
    elif value.form == "vocabulary":
        shown = [figure(key, candidate_grid(inspection.trace, language()), note)]
    else:
        attention, rows = inspection.trace[inspection.map_name], inspection.tokens(value)
        heads = attention.weights.shape[1] if value.recorded_as == "joined" else 1
        pitch = 44 if len(rows) == 1 else 12 if crowded else 18
        drawn = tensor_picture(
            array.reshape(len(rows), -1), rows, language(), pitch=pitch, parts=heads
        )
        shown = [figure(key, drawn, note)]
    return stack(heading(value.symbol, note), shown, key=key)


def _grid(inspection: Inspection, value: Value) -> list[Node]:
    shown = inspection.grid(value)
    scale: Scale = "scores" if value.recorded_as == "scores" else "weights"
    limit = float(np.abs(shown.values).max()) or 1.0
    drawn = heatmap(shown, language=language(), scale=scale, limit=limit, marked=inspection.cell())
    return [
        figure("grid", drawn, value.symbol, height=GRID_HEIGHT, by_place=("row", "column")),
        maps.legend([shown], scale, limit),
    ]
