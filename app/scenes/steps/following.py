"""One token, followed through the diagram. The address names it as `source.3` or `target.2`."""

from typing import NamedTuple

import numpy as np

from attn_core import Trace
from attn_core.text.tokens import Axis, visible

from ...state.request import Request
from ...strings import t
from .inspection import Inspection
from .stages import GRIDS, Value

_NAMED = 3  # partners in a sentence


class Followed(NamedTuple):
    side: str
    position: int

    def __str__(self) -> str:
        return f"{self.side}.{self.position}"

    def row_in(self, inspection: Inspection, value: Value) -> int | None:
        queries, keys = sides(inspection)
        side = keys if value.form == "keys" else queries
        is_one_row = value.form in ("vector", "class")
        return self.position if side == self.side and not is_one_row else None

    def column_in(self, inspection: Inspection, value: Value) -> int | None:
        return self.position if value.form in GRIDS and sides(inspection)[1] == self.side else None

    def in_words(self, inspection: Inspection) -> str:
        """Whom it reads in this head, and who reads it."""
        weights, (queries, keys) = inspection.weights, sides(inspection)
        word = visible(axes(inspection.trace)[self.side].labels[self.position])
        said = [t("follow.row", word=word)]
        if queries == self.side:
            partners = _strongest(weights.values[self.position], weights.keys)
            said += [t("follow.reads", partners=partners)] * bool(partners)
        if keys == self.side and (shares := weights.values[:, self.position]).max() >= 0.01:
            many = t("follow.read_by", partners=_strongest(shares, weights.queries))
            said += [many if queries else t("follow.pooled", share=shares[0])]
        return " ".join(said)


def axes(trace: Trace) -> dict[str, Axis]:
    if "cross" in trace:
        return {"source": trace["cross"].key_axis, "target": trace["cross"].query_axis}
    return {"source": next(iter(trace.maps.values())).key_axis}


def sides(inspection: Inspection) -> tuple[str | None, str]:
    """Of the map's queries, and of its keys. Pooling's one query is no token."""
    written = "target" if "cross" in inspection.trace else "source"
    queries = {"encoder": "source", "pooling": None}.get(inspection.map_name, written)
    return queries, written if inspection.map_name == "decoder" else "source"


def followed(request: Request, trace: Trace) -> Followed | None:
    options = (Followed(side, at) for side, axis in axes(trace).items() for at in range(len(axis)))
    return request.choice("follow", options, None)


def _strongest(shares: np.ndarray, axis: Axis) -> str:
    best = (at for at in np.argsort(-shares, kind="stable")[:_NAMED] if shares[at] >= 0.01)
    named = (t("follow.partner", word=visible(axis.labels[at]), share=shares[at]) for at in best)
    return t("follow.comma").join(named)
