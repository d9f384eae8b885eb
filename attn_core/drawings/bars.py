"""Bar charts: a weight for each word, and probabilities of tokens."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..text.language import Language
from ..text.tokens import Axis, Token
from ..trace import Floats, Step
from . import theme, ticks
from .drawing import Drawing
from .theme import Spec
from .wording import say

_LEGEND: Spec = {
    "orientation": "h",
    "x": 1,
    "xanchor": "right",
    "y": 1,
    "yanchor": "bottom",
    "itemclick": False,
    "itemdoubleclick": False,
}


def word_bars(
    axis: Axis,
    soft: Floats,
    hard: Floats | None,
    language: Language = "en",
    names: Sequence[str] | None = None,
) -> Drawing:
    """Each word's share of attention: soft above, hard below, each on a scale that it fills.

    `names` are for two runs that differ in some other way.
    """
    size = ticks.font_size(len(axis) * 2 // 3)
    turned, upright, margin = ticks.column_labels(axis.tokens, size, "bottom")
    first, upper = ("attention", "y") if hard is None else ("soft", "y2")
    named = {name: say(name, language) for name in (first, "hard")}
    named |= zip(named, names or (), strict=False)
    data: list[Spec] = [
        {
            "type": "bar",
            "name": name,
            "y": values,
            "yaxis": y,
            "marker": {"color": colour},
            "hovertemplate": f"%{{x}}<br>{named[name]}: <b>%{{y:.1%}}</b><extra></extra>",
        }
        for name, values, y, colour in (
            (first, soft, upper, theme.BLUE),
            ("hard", hard, "y", theme.GREY),
        )
        if values is not None
    ]
    data += [{"type": "scatter", "xaxis": x, "x": [], "y": []} for x in ("x2", "x3")]

    def share(name: str, domain: list[float], ticks: int) -> Spec:
        title = {"text": named[name], "font": {"size": 13}}
        return {
            "domain": domain,
            "title": title,
            "tickformat": ".0%",
            "nticks": ticks,
            "rangemode": "tozero",
        }

    shares = (
        {"yaxis": share(first, [0, 1], 5)}
        if hard is None
        else {"yaxis": share("hard", [0, 0.26], 3), "yaxis2": share(first, [0.36, 1], 5)}
    )
    columns = {"position": range(len(axis)), "token": axis.labels, first: soft}
    return Drawing(
        data,
        {
            "height": 260 + margin,
            "margin": {"l": 66, "r": 8, "t": 8, "b": margin},
            "bargap": 0.3,
            "xaxis": ticks.hover_labels(axis.tokens, language) | {"range": turned["range"]},
            "xaxis2": turned | {"overlaying": "x"},
            "xaxis3": upright | {"overlaying": "x"},
            "meta": {"words": len(axis), "narrowest": (size + 1) * len(axis)},
            **shares,
        },
        lambda: columns if hard is None else columns | {"hard": hard},
        say("received.title", language),
    )


def probability_bars(
    names: Sequence[str], probabilities: Sequence[float], chosen: int | None = None
) -> Drawing:
    """A bar for each name. The chosen one stands out."""
    colours = [theme.BLUE if chosen in (None, row) else theme.GREY for row in range(len(names))]
    return Drawing(
        [_bars(probabilities, colours), _numbers(probabilities)],
        _rows(names, 34),
        lambda: {"name": names, "probability": probabilities},
    )


def step_bars(
    steps: Sequence[Step], first: Sequence[Step] | None, language: Language = "en"
) -> Drawing:
    """The probability that each decoder row gave the true next token, and the same in `first`."""
    probabilities = [step.probability for step in steps]
    data = [_bars(probabilities, theme.BLUE) | {"showlegend": False}, _numbers(probabilities)]
    tokens = [step.token for step in steps]
    columns: Spec = {"position": range(len(steps)), "token": tokens, "probability": probabilities}
    layout = _rows(tokens, pitch=19)
    layout["margin"]["t"] += 24
    layout["height"] += 24
    if first is not None:
        columns["first_panel"] = [step.probability for step in first]
        data.append(
            {
                "type": "scatter",
                "name": say("baseline", language),
                "x": columns["first_panel"],
                "y": list(range(len(first))),
                "mode": "markers",
                "marker": {
                    "symbol": "line-ns",
                    "size": 11,
                    "line": {"color": theme.ORANGE, "width": 2.5},
                },
                "hovertemplate": f"{say('baseline', language)}: %{{x:.1%}}<extra></extra>",
            }
        )
        layout |= {"showlegend": True, "legend": _LEGEND}
    return Drawing(data, layout, lambda: columns, say("written.title", language))


def _bars(probabilities: Sequence[float], colours: str | list[str]) -> Spec:
    return {
        "type": "bar",
        "orientation": "h",
        "x": np.array(probabilities, dtype=np.float32),
        "marker": {"color": colours},
        "hovertemplate": "%{y}: <b>%{x:.1%}</b><extra></extra>",
    }


def _numbers(probabilities: Sequence[float]) -> Spec:
    """In a column to the right of the bars, where no bar or mark covers them."""
    return {
        "type": "scatter",
        "mode": "text",
        "x": [1] * len(probabilities),
        "y": list(range(len(probabilities))),
        "text": [f"  {probability:.1%}" for probability in probabilities],
        "textposition": "middle right",
        "cliponaxis": False,
        "hoverinfo": "skip",
        "showlegend": False,
    }


def _rows(names: Sequence[str], pitch: int) -> Spec:
    axis, margin = ticks.row_labels([Token(name) for name in names], 14 if pitch > 24 else 12)
    return {
        "height": pitch * len(names) + 8,
        "margin": {"l": margin, "r": 52, "t": 4, "b": 4},
        "xaxis": {"range": [0, 1.005], "dtick": 0.25, "showticklabels": False},
        "yaxis": axis,
        "bargap": 0.3,
    }


def dimension_bars(vectors: Mapping[str, np.ndarray], language: Language = "en") -> Drawing:
    """Vectors of one length, one under the other, so that each dimension is a column."""
    dimension = say("dimension", language)
    data: list[Spec] = []
    layout: Spec = {
        "height": 62 * len(vectors) + 24,
        "margin": {"l": 84, "r": 4, "t": 4, "b": 20},
        "annotations": [],
    }
    for index, (name, vector) in enumerate(vectors.items()):
        suffix = str(index + 1) if index else ""
        top, reach = 1 - index / len(vectors), float(np.abs(vector).max()) or 1.0
        data.append(
            {
                "type": "bar",
                "y": vector.astype(np.float32),
                "yaxis": f"y{suffix}",
                "marker": {"color": np.where(vector < 0, theme.ORANGE, theme.BLUE).tolist()},
                "hovertemplate": f"{name}, {dimension} %{{x}}: <b>%{{y:.3f}}</b><extra></extra>",
            }
        )
        domain = [top - 0.92 / len(vectors), top]
        layout[f"yaxis{suffix}"] = {
            "domain": domain,
            "range": [-reach, reach],
            "showticklabels": False,
            "showgrid": False,
        }
        layout["annotations"].append(
            {
                "text": f"{name}<br><sub>±{reach:.2g}</sub>",
                "xref": "paper",
                "x": 0,
                "xanchor": "right",
                "yref": f"y{suffix}",
                "y": 0,
                "showarrow": False,
            }
        )
    layout["xaxis"] = {"anchor": f"y{suffix}", "tickfont": {"size": 10, "color": theme.GREY}}
    columns = {"dimension": range(len(vector)), **vectors}
    return Drawing(data, layout, lambda: columns, say("arithmetic.title", language))
