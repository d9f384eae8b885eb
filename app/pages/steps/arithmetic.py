"""How one cell of a map came about."""

import numpy as np

from attn_core.drawings.bars import dimension_bars
from attn_core.drawings.tensors import cell_vectors
from attn_core.drawings.wording import say
from attn_core.text.tokens import visible
from attn_core.trace.slices import Masked

from ...controls.figures import figure
from ...controls.layout import heading, line, stack
from ...controls.nodes import Node
from ...controls.results import times_ten
from ...controls.softness import trained_kind
from ...strings import language, t
from .inspection import Inspection
from .stages import Value

_SOFTMAX = Value("α", "softmax", "softmax")


def arithmetic(inspection: Inspection, value: Value, yours: bool) -> Node:
    """The vectors, the score and the weight are the run's. Only the steps between are made here.

    `value` is the map that is shown. Before query masking, a padding row still has its weights.
    """
    (row, column), last = inspection.cell(), inspection.weights
    is_zeroed_later = value.form != "weights" and last.masked[row, column] == Masked.PADDING_QUERY
    weights = inspection.grid(_SOFTMAX) if is_zeroed_later else last
    query, key = visible(last.queries.labels[row]), visible(last.keys.labels[column])
    produced = "".join(map(visible, last.produced[row : row + 1]))
    pooling = inspection.map_name == "pooling"
    vectors = cell_vectors(
        inspection.trace, inspection.map_name, inspection.layer, inspection.head, row, column
    )
    *_, products = vectors.values()
    score, weight = inspection.of_head("scores")[row, column], weights.values[row, column]

    numbers = {"width": len(products), "total": products.sum(), "score": score}
    trained = trained_kind(inspection.trace.trained_under)
    scored = "cell.sum" if pooling else "cell.yours" if yours else "cell.scaled"
    if reason := Masked(weights.masked[row, column]):
        then = t("cell.masked", reason=say(reason.name, language()))
    else:
        powers = np.exp(inspection.of_head("scores")[row].astype(float))
        total = powers[weights.masked[row] == Masked.NO].sum()
        soft = powers[column] / total if trained == "hard" else weight
        then = t("cell.softmax", power=_number(powers[column]), total=_number(total), weight=soft)
    title = "cell.word" if pooling else "cell.produces" if produced else "cell.pair"
    return stack(
        heading(t(title, query=query, key=key, produced=produced), t("cell.click")),
        line(t("cell.even" if trained == "even" else scored, **numbers)),
        line(then),
        trained == "hard" and not reason and line(t("cell.hard", weight=weight)),
        is_zeroed_later and not reason and line(t("cell.zeroed_later")),
        figure(
            "arithmetic", dimension_bars(vectors, language()), t("cell.click"), of=inspection.trace
        ),
        key="arithmetic",
    )


def _number(value: float) -> str:
    """Three digits."""
    scientific = f"{value:.2e}"
    if "e" not in scientific or -4 <= int(scientific.partition("e")[2]) < 6:
        return f"{float(scientific):,g}"
    return times_ten(scientific)
