"""A map as lines between two columns of tokens."""

import numpy as np

from ..text.language import Language
from ..trace.slices import MapSlice
from . import theme, ticks
from .drawing import Drawing
from .heatmap import has_unknown, marks_in_words, numbers, rows_caption, title
from .theme import Spec
from .wording import say

MAX_TOKENS = 64
FAINTEST = 0.02  # weaker lines would only blur the rest
_STRENGTHS = 12  # lines of one strength share a trace


def lines(sliced: MapSlice, language: Language = "en") -> Drawing:
    """Queries on the left, keys on the right. A line's width and opacity show its weight."""
    count = max(sliced.values.shape)
    size = ticks.font_size(count)
    left, left_margin = ticks.row_labels(sliced.queries.tokens, size, sliced.produced)
    right, right_margin = ticks.row_labels(sliced.keys.tokens, size)
    strengths = np.ceil(np.sqrt(sliced.values) * _STRENGTHS) * (sliced.values >= FAINTEST)
    data: list[Spec] = [{"type": "scatter", "yaxis": "y2", "x": [], "y": []}]
    for strength in np.unique(strengths[strengths > 0]):
        rows, columns = np.nonzero(strengths == strength)
        weight = min(1.0, float(strength / _STRENGTHS) ** 2)
        data.append(
            {
                "type": "scatter",
                "mode": "lines",
                "x": np.tile(np.array([0, 1, np.nan], dtype=np.float32), len(rows)),
                "y": np.stack([rows, columns, rows], axis=1).ravel().astype(np.float32),
                "line": {"color": theme.BLUE, "width": 0.8 + 4 * weight},
                "opacity": min(1.0, 0.08 + 1.3 * weight),
                "hoverinfo": "skip",
            }
        )
    span = {"range": [count - 0.5, -0.5]}
    above = {"y": 1, "yanchor": "bottom"}
    captions = [
        theme.caption(rows_caption(sliced, language), x=0, xanchor="left", xshift=-left_margin),
        theme.caption(say("key", language), x=1, xanchor="right", xshift=right_margin),
    ]
    return Drawing(
        data,
        {
            "width": 420 + left_margin + right_margin,
            "height": max(size + 3, min(30, 520 // count)) * count + 30,
            "margin": {"l": left_margin, "r": right_margin, "t": 26, "b": 4},
            "xaxis": {"visible": False, "range": [-0.01, 1.01]},
            "yaxis": left | span,
            "yaxis2": right | span | {"overlaying": "y", "side": "right"},
            "annotations": [each | above for each in captions],
        },
        lambda: numbers(sliced),
        title(sliced, language),
        trace=sliced.origin and sliced.origin.trace,
        keys=(
            say("lines.key", language),
            *marks_in_words((), language, unknown=has_unknown(sliced)),
        ),
    )
