"""Curves: a classifier's output as words are taken away, and a model's as it learns."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..text.language import Language
from . import theme
from .drawing import Drawing
from .theme import Spec
from .wording import say

# Each has a marker of its own too, so that colour is never the only cue.
_STYLES = {
    "attention": (theme.BLUE, "circle", "●"),
    "rollout": ("#3fb0c2", "square", "■"),
    "relevance": (theme.ORANGE, "star", "★"),
    "leave-one-out": (theme.ORANGE, "diamond", "◆"),
    "integrated-gradients": ("#b4569e", "triangle-up", "▲"),
}
_LEGEND_ABOVE = {"showlegend": True, "legend": {"orientation": "h", "y": 1, "yanchor": "bottom"}}


def deletion_curve(
    deleted: Sequence[int],
    curves: Mapping[str, np.ndarray],
    random: np.ndarray,
    language: Language = "en",
    *,
    score: bool = False,
    patches: bool = False,
) -> Drawing:
    """The sooner a curve falls, the better its method found the deciding words, or `patches`."""
    form = ".2f" if score else ".0%"
    data: list[Spec] = [
        {
            "type": "scatter",
            "mode": "lines",
            "x": list(deleted),
            "y": curve,
            "name": say("random", language),
            "line": {"color": theme.GREY, "width": 1, "dash": "dot"},
            "showlegend": index == 0,
            "hoverinfo": "skip",
        }
        for index, curve in enumerate(random)
    ]
    keys = [theme.key("···", theme.GREY, say("random", language))]
    for method, curve in curves.items():
        colour, symbol, sign = _STYLES[method]
        keys.append(theme.key(sign, colour, say(method, language)))
        data.append(
            {
                "type": "scatter",
                "mode": "lines+markers",
                "x": list(deleted),
                "y": curve,
                "name": say(method, language),
                "line": {"color": colour, "width": 2.5},
                "marker": {"symbol": symbol, "size": 8},
                "hovertemplate": f"{say(method, language)}: <b>%{{y:{form}}}</b><extra></extra>",
            }
        )
    return Drawing(
        data,
        {
            "height": 340,
            "margin": {"l": 60, "r": 10, "t": 36, "b": 44},
            **_LEGEND_ABOVE,
            "xaxis": {
                "title": theme.axis_title(say("hidden" if patches else "deleted", language), 6),
                "tickvals": None if patches else list(deleted),
                "zeroline": False,
            },
            "yaxis": {
                "title": theme.axis_title(
                    say("legend.scores" if score else "probability", language), 6
                ),
                "tickformat": form,
            }
            | ({} if score else {"range": [-0.03, 1.03]}),
        },
        lambda: {
            "patches_hidden" if patches else "words_deleted": deleted,
            **curves,
            "mean_of_random": random.mean(axis=0),
        },
        say("hiding.title" if patches else "deletion.title", language),
        keys=tuple(keys),
    )


def learning_curves(
    steps: Sequence[int],
    curves: Mapping[str, Sequence[float]],
    last: int,
    marked: int,
    axis: str,
    *,
    share: bool,
) -> Drawing:
    """One or two models. The axes are fixed up to step `last`, so that a curve grows in place."""
    form, styles = ".0%" if share else ".2f", ((theme.BLUE, "solid"), (theme.ORANGE, "dash"))
    data: list[Spec] = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "x": list(steps),
            "y": list(values),
            "name": name,
            "line": {"color": colour, "width": 2.5, "dash": dash},
            "marker": {"size": [10 * (step == marked) for step in steps], "opacity": 1},
            "hovertemplate": f"{name}: <b>%{{y:{form}}}</b><extra></extra>",
        }
        for (name, values), (colour, dash) in zip(curves.items(), styles, strict=False)
    ]
    top = 1 if share else max(map(max, curves.values()))
    return Drawing(
        data,
        {
            "height": 220,
            "margin": {"l": 46, "r": 14, "t": 28, "b": 40},
            **_LEGEND_ABOVE,
            "xaxis": {
                "title": {"text": axis},
                "range": [-last / 50, last * 1.02],
                "zeroline": False,
            },
            "yaxis": {"tickformat": ".0%" if share else ".1f", "range": [-top / 20, top * 1.05]},
        },
        lambda: {"step": steps, **curves},
    )
