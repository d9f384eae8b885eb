"""A drawing that is understood away from its page: with a size, a title and its own legend."""

import copy
from dataclasses import replace

from ..text.language import Language
from ..trace.future import future_remark
from . import theme, ticks
from .drawing import Drawing
from .heatmap import FORMATS
from .ink import inked
from .theme import Spec
from .wording import say

_WIDTH, _NARROWEST, _TILE = 720, 480, 64  # pixels
_LEGEND_HEIGHT, _LINE = 72, 16


def standalone(drawing: Drawing, language: Language = "en", title: str = "") -> Drawing:
    """`title` serves a drawing that has none of its own."""
    layout = copy.deepcopy(drawing.layout)
    margin, meta = layout["margin"], layout.get("meta", {})
    margin["autoexpand"] = False
    if "tiles" in meta:
        rows, columns = meta["tiles"]
        tile = min(2 * _TILE, max(_TILE // 2, _WIDTH // max(rows, columns)))
        layout["width"] = margin["l"] + tile * columns + margin["r"]
        layout["height"] = margin["t"] + tile * rows + margin["b"]
    layout.setdefault("width", _WIDTH)

    def widen(side: str, pixels: int) -> None:
        margin[side] += pixels
        layout["width" if side in "lr" else "height"] += pixels

    spare = max(24, _NARROWEST - layout["width"])
    widen("l", spare // 2)
    widen("r", spare - spare // 2)
    widen("b", _LEGEND_HEIGHT if "scale" in meta else 8)
    if title := drawing.title or title:
        widen("t", 58 if drawing.subtitle else 40)
        layout["title"] = _title(title, drawing.subtitle, layout)
    if "scale" in meta:
        _add_legend(layout, language)
    if remark := drawing.remark or (drawing.trace and future_remark(drawing.trace, language)):
        lines = ticks.wrapped(remark, (layout["width"] - 24) / 12)
        layout["annotations"] = [*layout.get("annotations", ()), _remark(lines, margin)]
        widen("b", _LINE * len(lines) + 12)
    return replace(drawing, data=inked(drawing.data, layout), layout=layout)


def _remark(lines: list[str], margin: Spec) -> Spec:
    return {
        "name": "remark",
        "text": "<br>".join(map(ticks.as_text, lines)),
        **{"xref": "paper", "x": 0.5, "xanchor": "center"},
        "xshift": (margin["r"] - margin["l"]) / 2,
        **{"yref": "paper", "y": 0, "yanchor": "top", "yshift": -margin["b"]},
        "font": {"size": 12, "color": "#a85200"},
        "showarrow": False,
    }


def _title(title: str, subtitle: str, layout: Spec) -> Spec:
    def fitted(text: str, size: int) -> str:
        return ticks.as_text(ticks.fitted(text, (layout["width"] - 24) / size))

    return {
        "text": fitted(title, 16),
        "font": {"size": 16},
        "subtitle": {"text": fitted(subtitle, 12), "font": {"size": 12, "color": theme.GREY}},
        "x": 0.5,
        "y": 1 - 24 / layout["height"],
        "yanchor": "bottom",
    }


def _add_legend(layout: Spec, language: Language) -> None:
    meta = layout["meta"]
    name = say(f"legend.{meta['scale']}", language)
    layout["annotations"].append(
        {
            "text": name + (say("legend.hatched", language) if meta["masked"] else ""),
            **{"xref": "paper", "x": 0.5, "xanchor": "center"},
            **{"yref": "paper", "y": 0, "yanchor": "top", "yshift": -8},
            "font": {"size": 12},
            "showarrow": False,
        }
    )
    bar = {
        "orientation": "h",
        **{"lenmode": "pixels", "len": 280, "thickness": 10, "outlinewidth": 0},
        **{"x": 0.5, "xanchor": "center", "y": 0, "yanchor": "top", "ypad": 32},
        **{"tickformat": FORMATS[meta["scale"]], "tickfont": {"size": 11}, "tickangle": 0},
    }
    layout["coloraxis"] |= {"showscale": True, "colorbar": bar}
