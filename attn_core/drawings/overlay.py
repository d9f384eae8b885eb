"""Values laid over the picture that they are about. Its axes count fractions of that picture."""

from __future__ import annotations

import base64
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..picture import Preview
from ..text.language import Language
from ..text.patches import WHOLE, Patches
from ..text.tokens import Box, visible
from ..text.words import group_words
from ..trace.overlays import Overlay, usual_queries
from . import theme, ticks
from .drawing import Columns, Drawing
from .theme import Spec
from .wording import say, title_of

# From a dark veil to yellow, so that it reads on any photo and without telling colours apart.
# Most weights are small, hence the early stops.
SHADES: tuple[tuple[float, tuple[int, int, int, float]], ...] = (
    (0.0, (8, 10, 36, 0.52)),
    (0.12, (96, 24, 120, 0.38)),
    (0.4, (240, 84, 40, 0.55)),
    (1.0, (255, 240, 70, 0.85)),
)
_COLOURS = [[at, "rgba({},{},{},{})".format(*shade)] for at, shade in SHADES]
_SIGNED_COLOURS = [
    [0, "rgba(255,150,30,0.9)"],
    [0.4, "rgba(170,85,10,0.5)"],
    [0.5, _COLOURS[0][1]],
    [0.6, "rgba(25,95,170,0.5)"],
    [1, "rgba(70,185,255,0.9)"],
]
_MARGIN = 0.4  # of a crop's side: so much of what was cropped off is shown beside it
_FLATTEST = 2.5  # a longer picture is drawn squeezed, as the model that took all of it saw it
_TALLEST, _NARROWEST, _GAP = 420, 130, 14  # pixels
_LOOKING, _RAISED, _LOWERED = "#19d3f3", "#3ddc84", "#e58cf5"  # bright, since they lie on a veil


def overlay(
    shown: Overlay, language: Language = "en", *, weights: bool = True, signed: bool = False
) -> Drawing:
    """`weights` says that its values are attention weights, and no other scores."""
    drawn = overlays([shown], [""], language, weights=weights, signed=[signed])
    if shown.origin is None:
        return drawn
    title = f"{looking(shown, language)} · {title_of(shown.origin, language)}"
    about = "" if signed else brightest(shown, language)
    return replace(drawn, title=title, trace=shown.origin.trace, subtitle=about)


def overlays(
    panels: Sequence[Overlay],
    titles: Sequence[str],
    language: Language = "en",
    *,
    weights: bool = True,
    columns: int | None = None,
    signed: Sequence[bool] = (),
    bold: bool = False,
) -> Drawing:
    """Side by side. In each, the brightest colour is its own largest value.

    Those that are `signed` share a second scale instead. A title is plain text, and may have
    several lines, of which the first may be `bold`.
    """
    across = min(len(panels), columns or (2 if len(panels) == 4 else 3))
    signs = list(signed) or [False] * len(panels)

    def laid_out(width: int) -> Drawing:
        fitting = across if columns else min(across, max(1, width // _NARROWEST))
        return _laid_out(panels, titles, signs, bold, fitting, language, weights, width)

    scale = "overlay.scale" if weights else "overlay.scale.scores"
    scales = {} if all(signs) else {"coloraxis": say(scale, language)}
    if any(signs):
        scales["coloraxis2"] = say("legend.difference" if weights else "importance.scale", language)
    value = "score" if not weights else "change" if all(signs) else "weight"
    return replace(
        laid_out(560 if across == 1 else 340 * across),
        numbers=lambda: _numbers(panels, value),
        scales=scales,
        keys=_keys(panels, language),
        redrawn=laid_out,
    )


def looking(shown: Overlay, language: Language) -> str:
    """Whose attention it is."""
    assert shown.origin
    trace, name = shown.origin[:2]
    if (cell := _looking_patch(shown)) is not None:
        return say("overlay.patch_looks", language, row=cell[0], column=cell[1])
    if list(shown.queries) == list(usual_queries(trace)):
        usual = "answer" if name == "decoder" else "class" if shown.queries == (0,) else "all"
        return say(f"overlay.{usual}_looks", language)
    if len(shown.queries) == len(axis := trace[name].query_axis):
        return say("overlay.all_looks", language)
    if all(at in shown.patches.positions for at in shown.queries) and name != "cross":
        return say("overlay.patches_look", language, count=len(shown.queries))
    chosen = ([at for at in word if at in shown.queries] for word in group_words(axis))
    words = ("".join(axis.tokens[at].label for at in each) for each in chosen if each)
    labels = " ".join(map(visible, words))
    return say("overlay.tokens_look", language, tokens=ticks.fitted(labels, 20))


def brightest(shown: Overlay, language: Language) -> str:
    shares = {"most": float(shown.values.max()), "all": float(shown.values.sum())}
    return say("overlay.shares" if shares["most"] else "overlay.nothing", language, **shares)


def source_of(jpeg: bytes) -> str:
    return "data:image/jpeg;base64," + base64.b64encode(jpeg).decode()


def view_of(picture: Preview, patches: Patches) -> tuple[Box, float]:
    """The part of the picture that is drawn, and its height over its width."""
    left, top, right, bottom = patches.seen
    across, down = _MARGIN * (right - left), _MARGIN * (bottom - top)
    view = Box(
        max(0, left - across), max(0, top - down), min(1, right + across), min(1, bottom + down)
    )
    width, height = picture.size
    shape = height * (view.bottom - view.top) / (width * (view.right - view.left))
    return view, min(_FLATTEST, max(1 / _FLATTEST, shape))


def _laid_out(
    panels: Sequence[Overlay],
    titles: Sequence[str],
    signs: Sequence[bool],
    bold: bool,
    across: int,
    language: Language,
    weights: bool,
    width: int,
) -> Drawing:
    shapes = [view_of(each.picture, each.patches)[1] for each in panels]
    side = min((width - _GAP * (across - 1)) / across, _TALLEST / max(shapes))
    lines = [
        ticks.heading(title.splitlines(), side)
        if bold
        else [line for part in title.splitlines() for line in ticks.wrapped(part, side / 12)]
        for title in titles
    ]
    above = theme.LINE * max(map(len, lines)) + 4 * any(lines)
    pitch, down = above + side * max(shapes) + _GAP, math.ceil(len(panels) / across)
    width, height = round(across * (side + _GAP) - _GAP), round(down * pitch - _GAP)
    colours = {"colorscale": _COLOURS, "cmin": 0, "cmax": 1, "showscale": False}
    layout: Spec = {"width": width, "height": height, "margin": dict.fromkeys("lrtb", 0)}
    layout |= {"coloraxis": colours | {"colorbar": {"tickformat": ".0%"}}, "barmode": "overlay"}
    if signed := [each.values for each, sign in zip(panels, signs, strict=True) if sign]:
        limit = max(float(np.nanmax(np.abs(each))) for each in signed) or 1.0
        colours = colours | {"colorscale": _SIGNED_COLOURS, "cmin": -limit, "cmax": limit}
        layout["coloraxis2"] = colours | {"colorbar": {"tickformat": ".2~%" if weights else ".2~g"}}
    layout |= {"images": [], "shapes": [], "annotations": []}
    data = []
    for at, (shown, shape) in enumerate(zip(panels, shapes, strict=True)):
        number, view = str(at + 1) * (at > 0), view_of(shown.picture, shown.patches)[0]
        x, y = f"x{number}", f"y{number}"
        left, top = at % across * (side + _GAP), at // across * pitch + above
        fixed = {"visible": False, "fixedrange": True}
        layout[f"xaxis{number}"] = fixed | {"range": [view.left, view.right], "anchor": y}
        layout[f"yaxis{number}"] = fixed | {"range": [view.bottom, view.top], "anchor": x}
        xs = [min(1, each / width) for each in (left, left + side)]
        ys = [max(0, 1 - each / height) for each in (top + side * shape, top)]
        layout[f"xaxis{number}"]["domain"], layout[f"yaxis{number}"]["domain"] = xs, ys
        whole = {"x": 0, "y": 0, "sizex": 1, "sizey": 1, "sizing": "stretch", "layer": "below"}
        on_axes = {"xref": x, "yref": y}
        layout["images"].append(whole | on_axes | {"source": source_of(shown.picture.jpeg)})
        layout["shapes"] += [each | on_axes for each in _shapes(shown)]
        traces = _traces(shown, language, weights, signs[at])
        data += [each | {"xaxis": x, "yaxis": y} for each in traces]
        if lines[at]:
            title = {"text": "<br>".join(lines[at]), "showarrow": False, "font": {"size": 12}}
            title |= {"xref": "paper", "x": sum(xs) / 2, "xanchor": "center"}
            layout["annotations"].append(title | {"yref": "paper", "y": ys[1], "yanchor": "bottom"})
    if len(panels) == 1 and not above:  # for browser/patches.js
        layout["meta"] = {"patches": panels[0].patches, "shape": shapes[0]}
        layout["xaxis"]["domain"] = layout["yaxis"]["domain"] = [0, 1]
    return Drawing(data, layout)


def _traces(shown: Overlay, language: Language, weights: bool, signed: bool) -> list[Spec]:
    """A patch whose value is NaN is as dark as one with 0, and says nothing on hover."""
    xs, ys = shown.patches.edges
    masked = np.zeros(shown.values.shape, bool) if shown.masked is None else shown.masked
    known = np.nan_to_num(shown.values)
    above = known if weights else known - known.min()  # rollout leaves no patch near 0
    shares = known if signed else above.clip(0) / (above.max() or 1)
    form, axis = "+" * signed + (".2%" if weights else ".3g"), "coloraxis" + "2" * signed
    hidden = say("masked", language)
    texts = [
        [
            say(
                "overlay.cell",
                language,
                row=y,
                column=x,
                value=hidden if masked[y, x] else format(value, form),
            )
            * (not math.isnan(value))
            for x, value in enumerate(row)
        ]
        for y, row in enumerate(shown.values.tolist())
    ]
    cells: Spec = {
        "type": "heatmap",
        "name": "patches",
        **{"x": xs, "y": ys, "z": np.where(masked, np.nan, shares).astype(np.float32)},
        **{"coloraxis": axis, "hovertext": texts, "hoverinfo": "text", "hoverongaps": False},
    }
    boxes = _boxes(shown.patches, masked)
    hatching: Spec = {
        "type": "bar",
        "x": [(box.left + box.right) / 2 for box in boxes],
        "width": [box.right - box.left for box in boxes],
        "base": [box.top for box in boxes],
        "y": [box.bottom - box.top for box in boxes],
        "marker": {
            "color": theme.CLEAR,
            "pattern": {"shape": "/", "size": 7, "solidity": 0.2}
            | {"bgcolor": "rgba(225,229,236,0.72)", "fgcolor": theme.QUIET},
        },
        "hoverinfo": "skip",
    }
    return [cells, hatching] if boxes else [cells]


def _boxes(patches: Patches, cells: np.ndarray) -> list[Box]:
    """Few boxes that cover the true cells."""
    xs, ys = patches.edges
    return [
        Box(
            *(
                edges[int(each[side] + 0.5)]
                for edges, side in ((xs, "x0"), (ys, "y0"), (xs, "x1"), (ys, "y1"))
            )
        )
        for each in theme.outlines(cells, "")
    ]


def _shapes(shown: Overlay) -> list[Spec]:
    def rectangle(box: Box, **style: Any) -> Spec:
        return {"type": "rect", **dict(zip(("x0", "y0", "x1", "y1"), box, strict=True)), **style}

    left, top, right, bottom = seen = shown.patches.seen
    around = Box(0, 0, left, 1), Box(right, 0, 1, 1), Box(left, 0, right, top)
    shapes = [
        rectangle(box, fillcolor="rgba(255,255,255,0.72)", line={"width": 0})
        for box in (*around, Box(left, bottom, right, 1))
        if seen != WHOLE and box.left < box.right and box.top < box.bottom
    ]
    for sign, colour in ((1, _RAISED), (-1, _LOWERED)) if shown.boosted is not None else ():
        boxes = _boxes(shown.patches, np.asarray(shown.boosted == sign))
        shapes += [rectangle(box, line={"color": colour, "width": 2}) for box in boxes]
    if (cell := _looking_patch(shown)) is not None:
        (y, x), (xs, ys) = cell, shown.patches.edges
        box = Box(xs[x], ys[y], xs[x + 1], ys[y + 1])
        shapes.append(rectangle(box, line={"color": _LOOKING, "width": 3}, name="looking"))
    return shapes


def _looking_patch(shown: Overlay) -> tuple[int, int] | None:
    """Its row and column, if the one query is a patch."""
    patches, crosses = shown.patches, shown.origin and shown.origin.name == "cross"
    if len(shown.queries) != 1 or shown.queries[0] not in patches.positions or crosses:
        return None
    return divmod(shown.queries[0] - patches.first, patches.columns)


def _keys(panels: Sequence[Overlay], language: Language) -> tuple[str, ...]:
    def occurs(name: str, value: int) -> bool:
        return any(np.any(getattr(each, name) == value) for each in panels)

    entries = {
        say("legend.hatched", language): occurs("masked", True),
        theme.key("□", theme.RAISED, say("mark.raised", language)): occurs("boosted", 1),
        theme.key("□", theme.LOWERED, say("mark.lowered", language)): occurs("boosted", -1),
        theme.key("□", _LOOKING, say("overlay.looking", language)): any(
            map(_looking_patch, panels)
        ),
        say("overlay.cropped", language): any(each.patches.seen != WHOLE for each in panels),
    }
    return tuple(entry for entry, is_there in entries.items() if is_there)


def _numbers(panels: Sequence[Overlay], name: str) -> Columns:
    header = ("panel", "token", "row", "column", *Box._fields, name, "masked")
    rows = [
        (
            *(number, shown.patches.first + at, *divmod(at, shown.patches.columns)),
            *(token.box or ()),
            *(shown.values.flat[at], shown.masked is not None and shown.masked.flat[at]),
        )
        for number, shown in enumerate(panels, start=1)
        for at, token in enumerate(shown.patches.tokens())
    ]
    columns = dict(zip(header, zip(*rows, strict=True), strict=True))
    return {key: cells for key, cells in columns.items() if key != "panel" or len(panels) > 1}
