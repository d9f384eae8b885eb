"""How one cell of a map came about."""

import numpy as np

from attn_core.drawings.bars import dimension_bars
from attn_core.drawings.tensors import cell_vectors
from attn_core.drawings.wording import say
from attn_core.trace.slices import Masked

from ...controls.figures import figure
from ...controls.layout import heading, line, stack
from ...nodes import Node
from ...strings import language, t
from .inspection import Inspection


def arithmetic(inspection: Inspection, yours: bool) -> Node:
    """The vectors, the score and the weight are the run's. Only the steps between are made here."""
    (row, column), weights = inspection.cell(), inspection.weights
    query, key = weights.queries.labels[row], weights.keys.labels[column]
    pooling = inspection.map_name == "pooling"
    vectors = cell_vectors(
        inspection.trace, inspection.map_name, inspection.layer, inspection.head, row, column
    )
    *_, products = vectors.values()
    score, weight = inspection.of_head("scores")[row, column], weights.values[row, column]

    numbers = {"width": len(products), "total": products.sum(), "score": score}
    if reason := Masked(weights.masked[row, column]):
        then = t("cell.masked", reason=say(reason.name, language()))
    else:
        powers = np.exp(inspection.of_head("scores")[row].astype(float))
        total = powers[weights.masked[row] == Masked.NO].sum()
        then = t("cell.softmax", power=_number(powers[column]), total=_number(total), weight=weight)
    return stack(
        heading(t("cell.word" if pooling else "cell.pair", query=query, key=key), t("cell.click")),
        figure("arithmetic", dimension_bars(vectors, language()), t("cell.click")),
        line(t("cell.sum" if pooling else "cell.yours" if yours else "cell.scaled", **numbers)),
        line(then),
        key="arithmetic",
    )


def _number(value: float) -> str:
    return f"{value:,.0f}" if 100 <= value < 1e9 else f"{value:.3g}"
