"""The legend that a row of heatmaps shares."""

import numpy as np

from ..text.language import Language
from . import theme
from .drawing import Drawing
from .heatmap import FORMATS, Scale, colours
from .ticks import unknown_mark
from .wording import say

_STEPS = 200


def legend(
    language: Language = "en", scale: Scale = "weights", limit: float = 1.0, unknown: bool = False
) -> Drawing:
    """The colour scale, the hatching of masked cells and, if asked, the mark on unknown pieces."""
    low, high = (0.0, 1.0) if scale == "weights" else (-limit, limit)
    values = np.linspace(low, high, _STEPS, dtype=np.float32)
    ticks = np.linspace(low, high, 3).tolist()  # more would touch on a phone
    note = {"xref": "paper", "yref": "paper", "y": 0.5, "yanchor": "middle", "showarrow": False}
    name, keys = say(f"legend.{scale}", language), say("masked", language)
    if unknown:
        keys += f"     {unknown_mark('Ab')} {say('unknown', language)}"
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
    right = 220 if unknown else 60
    return Drawing(
        data,
        {
            "width": 430 + right,
            "height": 40,
            "margin": {"l": 125, "r": right, "t": 4, "b": 20},
            "hovermode": False,
            "coloraxis": colours(scale, limit),
            "xaxis": {
                "domain": [0, 0.8],
                "tickvals": ticks,
                "tickformat": FORMATS[scale],
                "tickangle": 0,
                "tickfont": {"size": 11},
                **theme.NO_GRID,
            },
            "xaxis2": {"domain": [0.91, 1], "visible": False, "range": [-0.5, 0.5]},
            "yaxis": {"visible": False, "range": [-0.5, 0.5]},
            "annotations": [
                note | {"text": name, "x": 0, "xanchor": "right", "xshift": -6},
                note | {"text": keys, "x": 1, "xanchor": "left", "xshift": 4},
            ],
        },
    )
