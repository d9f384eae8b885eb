"""Grouped heads: which key head each query head reads."""

from collections.abc import Sequence

import numpy as np

from . import theme
from .drawing import Drawing
from .theme import Spec


def shared_heads(reads: Sequence[int], queries: Sequence[str], keys: Sequence[str]) -> Drawing:
    """Query head h is joined to key head `reads[h]`, which stands under its group's middle."""
    middles = [np.flatnonzero(np.equal(reads, key)).mean() for key in range(len(keys))]
    plain = {"type": "scatter", "hoverinfo": "skip", "cliponaxis": False}
    wires = plain | {
        "mode": "lines",
        "x": [x for head, key in enumerate(reads) for x in (head, middles[key], None)],
        "y": [1, 0, None] * len(reads),
        "line": {"color": theme.GREY, "width": 2},
    }

    def heads(x: Sequence[float], y: int, names: Sequence[str], side: str, **marker: str) -> Spec:
        marked = {"mode": "markers+text", "marker": {"size": 22, **marker}}
        named = {"text": list(names), "textposition": f"{side} center"}
        return plain | marked | named | {"x": list(x), "y": [y] * len(x)}

    data = [
        wires,
        heads(range(len(reads)), 1, queries, "top", color=theme.ORANGE, symbol="circle"),
        heads(middles, 0, keys, "bottom", color=theme.BLUE, symbol="square"),
    ]
    layout = {
        "height": 190,
        "margin": {"l": 0, "r": 0, "t": 40, "b": 40},
        "xaxis": {"visible": False, "range": [-0.5, len(reads) - 0.5]},
        "yaxis": {"visible": False, "range": [0, 1]},
    }
    return Drawing(data, layout, lambda: {"query_head": range(len(reads)), "key_head": reads})
