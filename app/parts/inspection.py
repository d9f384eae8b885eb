"""Pictures of one layer and head's values, all taken from the run's own record."""

from dataclasses import dataclass, replace

import numpy as np

from attn_core import Trace
from attn_core.drawings.bars import probability_bars
from attn_core.drawings.heatmap import Scale, heatmap
from attn_core.drawings.tensors import candidate_grid, tensor_picture
from attn_core.text.tokens import Token
from attn_core.trace.slices import MapSlice, Masked, map_slice

from .. import settings
from ..components import figure
from ..stages import Value
from ..strings import language, t
from . import maps, notices, results

GRIDS = ("scores", "masked", "softmax", "weights")
GRID_HEIGHT = 560


@dataclass(frozen=True)
class Inspection:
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
        typed_keys = np.array([token.typed for token in weights.keys.tokens])
        others = np.array(
            [[query != key for key in weights.keys.tokens] for query in weights.queries.tokens]
        )
        typed_queries = np.array([[token.typed] for token in weights.queries.tokens])
        interest = weights.values * (typed_keys & others) * (1 + 1000 * typed_queries)
        (rows, columns), (row, column) = (
            interest.shape,
            divmod(int(interest.argmax()), interest.shape[1]),
        )
        return settings.read_number("row", 0, rows - 1, row), settings.read_number(
            "column", 0, columns - 1, column
        )


def show_value(inspection: Inspection, value: Value, key: str, crowded: bool) -> None:
    """`crowded` flattens the picture, where a stage shows three."""
    array = inspection.recorded(value.recorded_as, value.map_name, value.layer)
    per_head = array.ndim == 3 and inspection.map_name != "pooling"
    if array.ndim == 3:
        array = array[inspection.head]
    shape = (
        array.T.shape
        if value.recorded_as == "scores" and inspection.map_name == "pooling"
        else array.shape
    )
    note = t("shape", shape=shape) + (t("shape.head", head=inspection.head) if per_head else "")
    notices.heading(value.symbol, note)

    if value.form in GRIDS:
        _grid(inspection, value, key)
    elif value.form == "class":
        probabilities = inspection.trace.prediction.probabilities
        names = [results.label_name(label) for label in probabilities]
        figure.show(key, probability_bars(names, list(probabilities.values())), description=note)
        results.outcome(inspection.trace.prediction, large=True)
    elif value.form == "vocabulary":
        figure.show(key, candidate_grid(inspection.trace, language()), description=note)
    else:
        attention = inspection.trace[inspection.map_name]
        rows = {"queries": attention.query_axis.tokens, "keys": attention.key_axis.tokens}.get(
            value.form, (Token(value.symbol),)
        )
        heads = attention.weights.shape[1] if value.recorded_as == "joined" else 1
        pitch = 44 if len(rows) == 1 else 12 if crowded else 18
        drawn = tensor_picture(
            array.reshape(len(rows), -1), rows, language(), pitch=pitch, parts=heads
        )
        figure.show(key, drawn, description=note)


def _grid(inspection: Inspection, value: Value, key: str) -> None:
    shown = inspection.weights
    scale: Scale = "scores" if value.recorded_as == "scores" else "weights"
    if value.form != "weights":
        values = inspection.of_head(value.recorded_as)
        # Before query masking, a padding row is masked just as the first row is.
        before = np.where(shown.masked == Masked.PADDING_QUERY, shown.masked[0], shown.masked)
        shown = replace(shown, values=values, masked=before * (value.form != "scores"))
    limit = float(np.abs(shown.values).max()) or 1.0
    drawn = heatmap(shown, language=language(), scale=scale, limit=limit, marked=inspection.cell())
    figure.show(
        key,
        drawn,
        height=GRID_HEIGHT,
        description=value.symbol,
        clicked=lambda row, column: settings.put(row=row, column=column),
    )
    maps.show_legend([shown], scale, limit)
