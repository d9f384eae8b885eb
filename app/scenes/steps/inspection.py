"""Pictures of one layer and head's values, all taken from the run's own record."""

from dataclasses import dataclass, replace

import numpy as np

from attn_core import Trace
from attn_core.drawings.bars import probability_bars
from attn_core.drawings.heatmap import Scale, heatmap
from attn_core.drawings.tensors import candidate_grid, tensor_picture
from attn_core.text.tokens import Token
from attn_core.trace.slices import MapSlice, Masked, map_slice

from ...controls import maps, results
from ...controls.figures import figure
from ...controls.layout import heading, stack
from ...nodes import Node
from ...state.request import Request
from ...strings import language, t
from .stages import Value

GRIDS = ("scores", "masked", "softmax", "weights")
GRID_HEIGHT = 560


@dataclass(frozen=True)
class Inspection:
    request: Request
    trace: Trace
    map_name: str
    layer: int
    head: int

    @property
    def weights(self) -> MapSlice:
        return map_slice(self.trace, self.map_name, self.layer, self.head)

    def recorded(
        self, name: str, map_name: str | None = None, layer: int | None = None
    ) -> np.ndarray:
        map_name = map_name or self.map_name
        layer = self.layer if layer is None else layer % len(self.trace[map_name].weights)
        return self.trace.detail[map_name, layer, name]

    def of_head(self, name: str) -> np.ndarray:
        return self.recorded(name)[self.head]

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
    array = inspection.recorded(value.recorded_as, value.map_name, value.layer)
    pooling, prediction = inspection.map_name == "pooling", inspection.trace.prediction
    per_head = array.ndim == 3 and not pooling
    if array.ndim == 3:
        array = array[inspection.head]
    shape = array.T.shape if value.recorded_as == "scores" and pooling else array.shape
    if value.form == "class":  # the network may have a class that is switched off
        shape = (len(prediction.probabilities),)
    note = t("shape", shape=shape) + (t("shape.head", head=inspection.head) if per_head else "")

    if value.form in GRIDS:
        key, shown = "grid", _grid(inspection, value)
    elif value.form == "class":
        names = [results.label_name(label) for label in prediction.probabilities]
        bars = probability_bars(names, list(prediction.probabilities.values()))
        shown = [figure(key, bars, note), results.outcome(prediction, large=True)]
    elif value.form == "vocabulary":
        shown = [figure(key, candidate_grid(inspection.trace, language()), note)]
    else:
        attention = inspection.trace[inspection.map_name]
        axes = {"queries": attention.query_axis.tokens, "keys": attention.key_axis.tokens}
        rows = axes.get(value.form, (Token(value.symbol),))
        heads = attention.weights.shape[1] if value.recorded_as == "joined" else 1
        pitch = 44 if len(rows) == 1 else 12 if crowded else 18
        drawn = tensor_picture(
            array.reshape(len(rows), -1), rows, language(), pitch=pitch, parts=heads
        )
        shown = [figure(key, drawn, note)]
    return stack(heading(value.symbol, note), shown, key=key)


def _grid(inspection: Inspection, value: Value) -> list[Node]:
    shown = inspection.weights
    scale: Scale = "scores" if value.recorded_as == "scores" else "weights"
    if value.form != "weights":
        values = inspection.of_head(value.recorded_as)
        # Before query masking, a padding row is masked just as the first row is.
        before = np.where(shown.masked == Masked.PADDING_QUERY, shown.masked[0], shown.masked)
        shown = replace(shown, values=values, masked=before * (value.form != "scores"))
    limit = float(np.abs(shown.values).max()) or 1.0
    drawn = heatmap(shown, language=language(), scale=scale, limit=limit, marked=inspection.cell())
    return [
        figure("grid", drawn, value.symbol, height=GRID_HEIGHT, by_place=("row", "column")),
        maps.legend([shown], scale, limit),
    ]
