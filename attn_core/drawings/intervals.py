"""Each row of a comparison as a dot for its accuracy, in the span that chance leaves open."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..text.language import Language
from . import theme, ticks
from .drawing import Drawing
from .wording import say

if TYPE_CHECKING:
    import pandas as pd

_ROW, _LONGEST = 26, 22  # pixels, and ems of a label's line


def intervals(
    frame: pd.DataFrame, names: Sequence[str], stand_out: Sequence[bool], language: Language = "en"
) -> Drawing:
    """Those that `stand_out` from chance are orange squares."""
    labels = [ticks.wrapped(name, _LONGEST) for name in names]
    pitch = max(_ROW, theme.LINE * max(map(len, labels)) + 4)
    widest = max(ticks.ems(line) for label in labels for line in label)
    data = []
    for marked, colour, symbol in ((False, theme.BLUE, "circle"), (True, theme.ORANGE, "square")):
        at = [row for row, each in enumerate(stand_out) if each == marked]
        middle, low, high = (frame[name].to_numpy()[at] for name in ("accuracy", "low", "high"))
        whiskers = {"array": (high - middle).tolist(), "arrayminus": (middle - low).tolist()}
        data.append(
            {
                "type": "scatter",
                "mode": "markers",
                "x": middle.tolist(),
                "y": at,
                "error_x": whiskers | {"symmetric": False, "color": colour, "thickness": 1.5},
                "marker": {"color": colour, "symbol": symbol, "size": 9},
                "cliponaxis": False,
                "text": [f"{a:.1%}–{b:.1%}" for a, b in zip(low, high, strict=True)],
                "hovertemplate": "%{x:.1%} (%{text})<extra></extra>",
            }
        )
    left, right = frame["low"].min(), frame["high"].max()
    about = say("intervals.axis", language)
    about += "<br>" + say("intervals.marked", language) if any(stand_out) else ""
    margin = {"l": round(12 * widest) + 14, "r": 20, "t": 6}
    margin["b"] = 62 if any(stand_out) else 46
    layout = {
        "height": pitch * len(frame) + margin["t"] + margin["b"],
        "margin": margin,
        "meta": {"narrowest": 230},  # for the title of the axis
        "xaxis": {
            "range": [max(0, left - 0.02) - 0.005, min(1, right + 0.02) + 0.005],
            "tickformat": ".0%",
            "tickangle": 0,
            "zeroline": False,
            "title": theme.axis_title(about, 6),
        },
        "yaxis": {
            "tickvals": list(range(len(frame))),
            "ticktext": ["<br>".join(label) for label in labels],
            "tickfont": {"size": 12},
            "range": [len(frame) - 0.5, -0.5],
            **theme.NO_GRID,
        },
    }
    title, models = say("intervals.title", language), ", ".join(dict.fromkeys(frame["model"]))
    subtitle = say("intervals.subtitle", language, models=models, change=frame.attrs["baseline"])
    return Drawing(data, layout, lambda: frame.to_dict("list"), title, subtitle)
