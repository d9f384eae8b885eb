"""The legend that a row of heatmaps shares."""

from collections.abc import Iterable

import numpy as np

from ..text.language import Language
from . import theme, ticks
from .drawing import Drawing
from .heatmap import FORMATS, Scale, colours, marks_in_words
from .wording import say

_STEPS = 200
_PHONE = 24  # ems that a line of keys has on the narrowest screen


def legend(
    language: Language = "en",
    scale: Scale = "weights",
    limit: float = 1.0,
    unknown: bool = False,
    marks: Iterable[str] = (),
    of_panels: bool = False,
) -> Drawing:
    """The colour scale, the hatching of masked cells and, below those, the marks that occur."""
    low, high = (0.0, 1.0) if scale == "weights" else (-limit, limit)
    values = np.linspace(low, high, _STEPS, dtype=np.float32)
    tickvals = np.linspace(low, high, 3).tolist()  # more would touch on a phone
    note = {"xref": "paper", "yref": "paper", "y": 0.5, "yanchor": "middle", "showarrow": False}
    short = "legend.first_panel" if of_panels else "legend.change"
    name = say(short if scale == "difference" else f"legend.{scale}", language)
    keys = ticks.in_lines(marks_in_words(marks, language, unknown=unknown), _PHONE)
    notes = [
        note | {"text": name, "x": 0, "xanchor": "right", "xshift": -6},
        note | {"text": say("masked", language), "x": 1, "xanchor": "left", "xshift": 4},
    ]
    if keys:
        below = {"x": 0.5, "xanchor": "center", "xshift": -32, "y": 0, "yanchor": "top"}
        notes.append(note | below | {"text": "<br>".join(keys), "yshift": -18})
    depth = 18 * len(keys)
    data: list[theme.Spec] = [
        {"type": "heatmap", "x": values, "z": values[None], "coloraxis": "coloraxis"},
        {
            "type": "bar",
            "xaxis": "x2",
            "x": [0],
            "y": [1],
            "base": -0.5,
            "width": 1,
            "marker": theme.HATCH,
        },
    ]
    return Drawing(
        data,
        {
            "width": 490,
            "height": 40 + depth,
            "margin": {"l": 125, "r": 60, "t": 4, "b": 20 + depth},
            "hovermode": False,
            "coloraxis": colours(scale, limit),
            "xaxis": {
                "domain": [0, 0.8],
                "tickvals": tickvals,
                "tickformat": FORMATS[scale],
                "tickangle": 0,
                "tickfont": {"size": 11},
                **theme.NO_GRID,
            },
            "xaxis2": {"domain": [0.91, 1], "visible": False, "range": [-0.5, 0.5]},
            "yaxis": {"visible": False, "range": [-0.5, 0.5]},
            "annotations": notes,
        },
    )
