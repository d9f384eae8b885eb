"""The large pictures of the open stage's values."""

from dataclasses import replace

import numpy as np

from attn_core.drawings import theme
from attn_core.drawings.bars import probability_bars
from attn_core.drawings.heatmap import Scale, heatmap
from attn_core.drawings.markup import tint
from attn_core.drawings.sharing import shared_heads
from attn_core.drawings.tensors import candidate_grid, tensor_picture
from attn_core.drawings.theme import Spec
from attn_core.text.tokens import visible

from ...controls import maps, results
from ...controls.figures import downloads, figure
from ...controls.layout import caption, heading, line, stack
from ...controls.nodes import Node, el
from ...strings import language, t
from .following import Followed
from .inspection import Inspection
from .stages import GRIDS, Value

GRID_HEIGHT = 560


def picture(
    inspection: Inspection, value: Value, token: Followed | None, key: str, crowded: bool
) -> Node:
    """`crowded` flattens it, where a stage shows three."""
    array, shape = inspection.recorded(value), inspection.shape(value)
    note, prediction = t("shape", shape=shape) if shape else "", inspection.trace.prediction
    if array is None:
        return stack(heading(value.symbol, note), caption(t("stage.unrecorded")), key=key)
    if array.ndim == 3 and inspection.map_name != "pooling":
        head, group = inspection.head_for(value), inspection.group
        array = array[head]
        if group > 1 and value.form == "keys":
            note += t("shape.key_head", **maps.sharing(head, group))
        else:
            note += t("shape.head", head=head)

    if value.form in GRIDS:
        key, shown = "grid", _grid(inspection, value, token)
    elif value.form == "class":
        names = [results.label_name(label) for label in prediction.probabilities]
        bars = probability_bars(names, list(prediction.probabilities.values()))
        shown = [
            figure(key, bars, note, of=inspection.trace),
            results.outcome(prediction, large=True),
        ]
    elif value.form == "vocabulary":
        shown = _candidates(inspection, token.row_in(inspection, value) if token else None)
    else:
        attention, rows = inspection.trace[inspection.map_name], inspection.tokens(value)
        heads = attention.weights.shape[1] if value.recorded_as == "joined" else 1
        pitch = 44 if len(rows) == 1 else 12 if crowded else 18
        table = array.reshape(len(rows), -1)
        drawn = tensor_picture(table, rows, language(), pitch=pitch, parts=heads)
        drawn.layout["shapes"] += _outlines(inspection, value, token, *table.shape)
        shown = [figure(key, replace(drawn, title=value.symbol), note, of=inspection.trace)]
    return stack(heading(value.symbol, note), shown, key=key)


def readers(inspection: Inspection) -> Node:
    """Which key head each query head reads."""
    heads = range(inspection.trace[inspection.map_name].weights.shape[1])
    reads = [head // inspection.group for head in heads]
    keys = [t("share.key", number=key) for key in range(reads[-1] + 1)]
    drawn = shared_heads(reads, [f"h = {h}" if len(heads) <= 6 else str(h) for h in heads], keys)
    sizes = {"heads": len(heads), "key_heads": len(keys), "head": inspection.head}
    said = t("share.sizes", **sizes, key_head=reads[inspection.head])
    return stack(line(said), figure("readers", drawn, t("stage.share")), key="readers")


def _grid(inspection: Inspection, value: Value, token: Followed | None) -> list[Node]:
    shown = inspection.grid(value)
    scale: Scale = "scores" if value.recorded_as == "scores" else "weights"
    limit = float(np.abs(shown.values).max()) or 1.0
    drawn = heatmap(shown, language=language(), scale=scale, limit=limit, marked=inspection.cell())
    drawn.layout["shapes"][-1:-1] = _outlines(inspection, value, token, *shown.values.shape)
    return [
        figure("grid", drawn, value.symbol, height=GRID_HEIGHT, cell_into=("row", "column")),
        maps.legend([shown], scale, limit),
        *[caption(t("rows.read_produced"))] * bool(shown.produced),
    ]


def _outlines(
    inspection: Inspection, value: Value, token: Followed | None, rows: int, columns: int
) -> list[Spec]:
    """Around the followed token's row and column. Grey, since orange marks the chosen cell."""
    outlines = []
    if token and (row := token.row_in(inspection, value)) is not None:
        outlines.append(theme.outline(row, 0, columns - 1))
    if token and (column := token.column_in(inspection, value)) is not None:
        outlines.append(theme.outline(0, column, column) | {"y1": rows - 0.5})
    return [each | {"line": {"color": theme.GREY, "width": 2.5}} for each in outlines]


def _candidates(inspection: Inspection, followed: int | None) -> list[Node]:
    """A table and no heatmap, since only a table's cells grow to hold their words."""
    drawn, rows = candidate_grid(inspection.trace, language(), inspection.map_name), []
    ranks = [el("th", name) for name in drawn.layout["xaxis"]["ticktext"]]
    for row, step in enumerate(inspection.trace.prediction.steps):
        cells = [
            el("td", el("b", visible(token)), " ", el("small", f"{share:.1%}"), style=tint(share))
            for token, share in step.candidates
        ]
        read = el("th", visible(inspection.weights.queries.labels[row]))
        rows.append(el("tr.followed" if row == followed else "tr", read, cells))
    head = el("tr", el("th", t("candidates.read")), ranks)
    header, _ = drawn.table()
    return [
        el("table.candidates.typed", head, rows, key="candidates"),
        downloads("candidates", header, lambda: drawn.table()[1]),
    ]
