"""One token, followed through the diagram. The address names it as `source.3` or `target.2`."""

from __future__ import annotations

from collections.abc import Sequence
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
            partners = _strongest(weights.values[self.position], weights.keys.labels)
            produced = "".join(map(visible, weights.produced[self.position : self.position + 1]))
            reads = "follow.produces" if produced else "follow.reads"
            said += [t(reads, partners=partners, produced=produced)] * bool(partners)
        if keys == self.side and (shares := weights.values[:, self.position]).max() >= 0.01:
            partners = _strongest(shares, list(map(inspection.row_name, range(len(shares)))))
            many = t(
                "follow.read_by.cross" if weights.produced else "follow.read_by", partners=partners
            )
            said += [many if queries else t("follow.pooled", share=shares[0])]
        return " ".join(said)

    def in_another(self, trace: Trace, read: Axis) -> Followed | None:
        """The token at the same place of the sentence, where another model has `read` it."""
        token = axes(trace)[self.side].tokens[self.position]
        if self.side != "source" or not token.typed:
            return None
        for position, other in enumerate(read.tokens):
            if other.typed and other.end > token.start and other.start < token.end:
                return Followed(self.side, position)
        return None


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


def _strongest(shares: np.ndarray, names: Sequence[str]) -> str:
    best = (at for at in np.argsort(-shares, kind="stable")[:_NAMED] if shares[at] >= 0.01)
    named = (t("follow.partner", word=visible(names[at]), share=shares[at]) for at in best)
    return t("comma").join(named)
