"""A drawing that is understood away from its page: with a size, a title and its own legend."""

import copy
from dataclasses import replace

from ..text.language import Language
from ..trace.future import future_remark
from . import theme, ticks
from .drawing import Drawing
from .ink import inked
from .theme import Spec
from .wording import provenance

_WIDTH, _NARROWEST, _TILE, _PADDING = 720, 480, 64, 24  # pixels
_NARROWEST_PLOT, _COLOUR_BAR = 200, 280


def standalone(
    drawing: Drawing, language: Language = "en", title: str = "", width: int | None = None
) -> Drawing:
    """`title` serves a drawing that has none of its own.

    It is laid out for `width` pixels, but is wider where its labels would otherwise collide.
    """
    room = width - _PADDING if width else None
    sized = drawing.redrawn(room) if drawing.redrawn and room else drawing
    layout = copy.deepcopy(sized.layout)
    layout["margin"]["autoexpand"] = False
    if "tiles" in layout.get("meta", {}):
        _size_tiles(layout)
    if not drawing.redrawn:
        _fit(layout, room)
    spare = max(_PADDING, (width or _NARROWEST) - layout["width"])
    _widen(layout, "l", spare // 2)
    _widen(layout, "r", spare - spare // 2)

    _widen(layout, "b", 8)
    _add_colour_bars(layout, drawing)
    if drawing.keys:
        layout["showlegend"] = False
        _add_note(layout, "keys", ticks.in_lines(drawing.keys, _space(layout, 12)), theme.QUIET)
    if remark := drawing.remark or (drawing.trace and future_remark(drawing.trace, language)):
        _add_note(layout, "remark", ticks.wrapped(remark, _space(layout, 12)), "#a85200")
    _add_title(layout, drawing.title or title, provenance(drawing, language))
    return replace(drawing, data=inked(sized.data, layout), layout=layout)


def _size_tiles(layout: Spec) -> None:
    """On a page, the browser does this."""
    margin, (rows, columns) = layout["margin"], layout["meta"]["tiles"]
    margin["r"] = 4  # a colour bar moves below
    tile = min(2 * _TILE, max(_TILE // 2, _WIDTH // max(rows, columns)))
    layout["width"] = margin["l"] + tile * columns + margin["r"]
    layout["height"] = margin["t"] + tile * rows + margin["b"]


def _fit(layout: Spec, room: int | None) -> None:
    """Only the plot changes its size, and not its text. Cells stay square, and do not grow."""
    margin, meta = layout["margin"], layout.get("meta", {})
    sides = margin["l"] + margin["r"]
    across = layout.get("width", _WIDTH) - sides
    wanted = max(meta.get("narrowest", _NARROWEST_PLOT), room - sides if room else across)
    if "tiles" in meta or "rows" in meta:
        wanted, ends = min(wanted, across), margin["t"] + margin["b"]
        layout["height"] = ends + round((layout["height"] - ends) * wanted / across)
    layout["width"] = sides + wanted


def _widen(layout: Spec, side: str, pixels: int) -> None:
    layout["margin"][side] += pixels
    layout["width" if side in "lr" else "height"] += pixels


def _space(layout: Spec, size: int) -> float:
    """For a line of text, in ems."""
    return (layout["width"] - _PADDING) / size


def _add_title(layout: Spec, title: str, about: list[str]) -> None:
    below = [line for each in about for line in ticks.wrapped(each, _space(layout, 12))]
    above = ticks.wrapped(title, _space(layout, 16)) if title else []
    if not above + below:
        return
    _widen(layout, "t", 21 * len(above) + theme.LINE * len(below) + 20)
    small = {"size": 12, "color": theme.QUIET}
    heading: Spec = {"text": "<br>".join(above or below), "font": {"size": 16} if above else small}
    if above and below:
        heading["subtitle"] = {"text": "<br>".join(below), "font": small}
    layout["title"] = heading | {"x": 0.5, "y": 1 - 22 / layout["height"], "yanchor": "bottom"}


def _add_colour_bars(layout: Spec, drawing: Drawing) -> None:
    """Side by side, each under its name."""
    if not drawing.scales:
        return
    margin, share = layout["margin"], (layout["width"] - _PADDING) / len(drawing.scales)
    names = {axis: ticks.wrapped(name, share / 12) for axis, name in drawing.scales.items()}
    depth = theme.LINE * max(map(len, names.values())) + 6
    for index, (axis, name) in enumerate(names.items()):
        middle = _PADDING / 2 + (index + 0.5) * share
        layout["annotations"] = [*layout.get("annotations", ()), _below(layout, name, middle)]
        length = min(_COLOUR_BAR, share - 44)
        bar = {
            "orientation": "h",
            **{"lenmode": "pixels", "len": length, "thickness": 10, "outlinewidth": 0, "xpad": 0},
            "x": (middle - margin["l"]) / (layout["width"] - margin["l"] - margin["r"]),
            **{"xanchor": "center", "y": 0, "yanchor": "top", "ypad": margin["b"] + depth},
            **{"tickfont": {"size": 11}, "tickangle": 0, "nticks": 6 if length > 200 else 3},
        }
        layout[axis] |= {"showscale": True, "colorbar": layout[axis].get("colorbar", {}) | bar}
    _widen(layout, "b", depth + 36)


def _add_note(layout: Spec, name: str, lines: list[str], colour: str) -> None:
    note = _below(layout, lines, layout["width"] / 2)
    note |= {"name": name, "font": {"size": 12, "color": colour}}
    layout["annotations"] = [*layout.get("annotations", ()), note]
    _widen(layout, "b", theme.LINE * len(lines) + 8)


def _below(layout: Spec, lines: list[str], middle: float) -> Spec:
    """Under all that is there so far. `middle` counts pixels from the figure's left edge."""
    margin = layout["margin"]
    return {
        "text": "<br>".join(lines),
        **{"xref": "paper", "x": 0, "xanchor": "center", "xshift": middle - margin["l"]},
        **{"yref": "paper", "y": 0, "yanchor": "top", "yshift": -margin["b"]},
        "font": {"size": 12},
        "showarrow": False,
    }
