"""One query's row as bars: its scores tile by tile, or its weights."""

from collections.abc import Sequence
from html import escape

import numpy as np

from . import theme
from .drawing import Drawing
from .theme import Spec


def tile_bars(scores: np.ndarray, held: range, size: int, across: str, up: str) -> Drawing:
    """The scores up to the tile that is `held`, and their maximum. Later ones do not exist yet."""
    seen, top = scores[: held.stop], float(scores.max()) + 0.8
    bars = {
        "type": "bar",
        "x": list(range(1, len(seen) + 1)),
        "y": seen,
        "text": [f"{each:g}" for each in seen],
        "textposition": "outside",
        "marker": {
            "color": [theme.ORANGE if at in held else theme.GREY for at in range(len(seen))]
        },
        "hoverinfo": "skip",
    }
    ends, edges = [0.5, len(scores) + 0.5], np.arange(size, len(scores), size) + 0.5
    borders = _line(np.repeat(edges, 3).tolist(), [0, top, None] * len(edges), theme.GREY, "dot")
    largest = _line(ends, [seen.max()] * 2, theme.BLUE, "dash")
    layout: Spec = _frame(top) | {"xaxis": {"title": theme.axis_title(across, 6), "range": ends}}
    layout["xaxis"] |= {"dtick": 1, **theme.NO_GRID}
    layout["yaxis"] |= {"title": theme.axis_title(up, 6), "dtick": 1}
    return Drawing([bars, borders, largest], layout, lambda: {"key": bars["x"], "score": seen})


def weight_bars(
    tokens: Sequence[str], weights: np.ndarray, plain: np.ndarray, texts: Sequence[str]
) -> Drawing:
    """The `plain` weights are outlines behind the bars. `texts` stand over both."""
    common: Spec = {"x": list(tokens), "hoverinfo": "skip"}
    outline = {"color": theme.CLEAR, "line": {"color": theme.GREY, "width": 1.5}}
    above: Spec = {"y": np.maximum(weights, plain) + 0.02, "textposition": "top center"}
    data: list[Spec] = [
        common | {"type": "bar", "y": plain, "width": 0.8, "marker": outline},
        common | {"type": "bar", "y": weights, "width": 0.56, "marker": {"color": theme.BLUE}},
        common | above | {"type": "scatter", "mode": "text", "text": list(map(escape, texts))},
    ]
    layout: Spec = _frame(1.14) | {"barmode": "overlay"}
    layout["xaxis"] = {"type": "category", "range": [-0.5, len(tokens) - 0.5], "tickangle": 0}
    layout["yaxis"] |= {"tickformat": ".0%", "dtick": 0.25}
    return Drawing(data, layout, lambda: {"key": tokens, "weight": weights, "plain": plain})


def _frame(top: float) -> Spec:
    margin = {"l": 44, "r": 8, "t": 8, "b": 42}
    return {"height": 240, "margin": margin, "yaxis": {"range": [0, top]}}


def _line(x: Sequence[float], y: Sequence[float | None], colour: str, dash: str) -> Spec:
    line = {"color": colour, "width": 1.5, "dash": dash}
    return {"type": "scatter", "mode": "lines", "x": x, "y": y, "line": line, "hoverinfo": "skip"}
