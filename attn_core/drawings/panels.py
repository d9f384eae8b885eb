"""Several maps as the panels (a), (b), (c) of one figure, on one colour scale."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from string import ascii_lowercase as LETTERS
from typing import Any

from ..text.language import Language
from ..trace.future import future_remark
from ..trace.overlays import laid_over
from ..trace.slices import MapSlice
from . import heatmap as heatmaps
from . import theme, ticks
from .drawing import Columns, Drawing
from .overlay import overlay, overlays
from .theme import Spec
from .wording import caveats, changes_in_words, prediction_in_words, question_of, say

MOST_PANELS = len(LETTERS)

_LABEL, _SMALLEST_CELL, _LARGEST_CELL, _NARROWEST, _GAP = 11, 14, 36, 150, 16  # pixels
_SQUEEZE = 1.35  # rather than lose a column, a figure is scaled down by this much
_LONGEST_TEXT = 60  # ems of a panel's text or prediction


def panels(
    slices: Sequence[MapSlice],
    titles: Sequence[str | None] | None = None,
    *,
    language: Language = "en",
    columns: int | None = None,
    positions: bool = True,
) -> Drawing:
    """What the panels' runs share goes under the title, and the rest over each panel.

    A slice from `MapSlice.minus` is drawn as a change, and all of those share a second scale.
    """
    changes = [each for each in slices if each.baseline]
    limit = heatmaps.difference_limit(changes) if changes else 1.0
    draw = partial(heatmaps.heatmap, language=language, positions=positions, largest_label=_LABEL)
    maps = [draw(each, scale=_scale(each), limit=limit) for each in slices]
    legend = {key: None for each in maps for key in each.keys}
    rows = say("rows.cross" if any(each.produced for each in slices) else "rows", language)

    def arranged(headings: Sequence[list[str]]) -> Drawing:
        return replace(
            _arranged(maps, headings, columns, None),
            scales={_colour_axis(each): name for each in maps for name in each.scales.values()},
            keys=(rows, say("columns", language), *legend),
            redrawn=partial(_arranged, maps, headings, columns),
        )

    return _headed(slices, maps, titles, language, arranged)


def overlay_panels(
    slices: Sequence[MapSlice],
    titles: Sequence[str | None] | None = None,
    *,
    language: Language = "en",
    columns: int | None = None,
    queries: Sequence[int] | None = None,
) -> Drawing:
    """The same, with each map laid over its picture."""
    laid = [laid_over(each, queries) for each in slices]
    signed = [each.baseline is not None for each in slices]
    maps = [overlay(each, language, signed=sign) for each, sign in zip(laid, signed, strict=True)]

    def arranged(headings: Sequence[list[str]]) -> Drawing:
        # Line breaks part the paragraphs, so a user's own become spaces.
        texts = ["\n".join(" ".join(part.split()) for part in each) for each in headings]
        return overlays(laid, texts, language, columns=columns, signed=signed, bold=True)

    return _headed(slices, maps, titles, language, arranged)


def _headed(
    slices: Sequence[MapSlice],
    maps: Sequence[Drawing],
    titles: Sequence[str | None] | None,
    language: Language,
    arranged: Callable[[Sequence[list[str]]], Drawing],
) -> Drawing:
    """`maps` are the slices drawn singly, and `arranged` puts them under their headings."""
    title, run, apart = _facts(slices, maps, language)
    headings = [
        _heading(letter, given, own, each, language)
        for letter, given, own, each in zip(
            LETTERS, titles or [None] * len(slices), apart, slices, strict=False
        )
    ]
    drawn = arranged(headings)
    names = dict(drawn.scales)
    baseline = next((each.baseline for each in slices if each.baseline), None)
    if baseline and slices[0].origin and baseline is slices[0].origin.trace:
        names["coloraxis2"], baseline = say("legend.change_from", language, panel="(a)"), None
    traces = [each.trace for each in maps if each.trace]
    remarks = dict.fromkeys(future_remark(each, language) for each in traces)
    return replace(
        drawn,
        numbers=lambda: _numbers(maps, headings),
        title=title,
        run=run,
        baseline=baseline,
        remark=" ".join(filter(None, remarks)),
        scales=names,
    )


def _scale(sliced: MapSlice) -> heatmaps.Scale:
    return "difference" if sliced.baseline else "weights"


def _colour_axis(drawn: Drawing) -> str:
    return "coloraxis2" if drawn.layout["meta"]["scale"] == "difference" else "coloraxis"


def _facts(
    slices: Sequence[MapSlice], maps: Sequence[Drawing], language: Language
) -> tuple[str, str, list[str]]:
    """The figure's title, what all runs share, and what sets each apart."""
    known = []
    for sliced, drawn in zip(slices, maps, strict=True):
        facts = {"place": drawn.title}
        if trace := sliced.origin and sliced.origin.trace:
            facts = {
                "model": trace.model,
                "changes": changes_in_words(trace.changes(language), language),
                "caveats": " · ".join(caveats(trace, language)),
                **facts,
                "text": ticks.fitted(
                    question_of(trace) if trace.picture else trace.text, _LONGEST_TEXT
                ),
            }
        known.append(facts)
    shared = {k: v for k, v in known[0].items() if all(each.get(k) == v for each in known)}
    apart = [" · ".join(v for k, v in each.items() if v and k not in shared) for each in known]
    run = " · ".join(filter(None, map(shared.get, ("model", "changes", "caveats"))))
    return shared.get("place") or say("panels.title", language), run, apart


def _heading(
    letter: str, title: str | None, own: str, sliced: MapSlice, language: Language
) -> list[str]:
    """Its title, and then smaller paragraphs."""
    said = sliced.origin and prediction_in_words(sliced.origin.trace.prediction, language)
    prediction = said and ticks.fitted(said, _LONGEST_TEXT)
    return [f"({letter}) {title or own}".strip(), *filter(None, [title and own, prediction])]


def _arranged(
    maps: Sequence[Drawing], headings: Sequence[list[str]], columns: int | None, room: int | None
) -> Drawing:
    """Cells have one size in all panels, and the maps of a row start at one height."""
    left, right = (max(each.layout["margin"][side] for each in maps) for side in "lr")
    left -= heatmaps.CAPTION  # the legend has the captions, once for all
    columns, cell = _grid(maps, columns, room, left + right)
    slot = max(_NARROWEST, left + right + cell * max(_shape(each)[1] for each in maps))
    slot = max(slot, min((room or 0) // columns, slot + _NARROWEST))  # for the headings
    texts = [ticks.heading(each, slot - _GAP) for each in headings]

    corners, height = [], 0
    for start in range(0, len(maps), columns):
        row = range(start, min(start + columns, len(maps)))
        labels = max(maps[at].layout["margin"]["t"] for at in row) - heatmaps.CAPTION
        top = height + _GAP * bool(start)
        below = top + (theme.LINE + 1) * max(len(texts[at]) for at in row) + 6 + labels
        corners += [((at - start) * slot, top, below) for at in row]
        height = below + cell * max(_shape(maps[at])[0] for at in row)

    width, data = slot * columns, []
    layout: Spec = {"width": width, "height": height + 4, "annotations": [], "shapes": []}
    layout["margin"] = {"l": 0, "r": 0, "t": 0, "b": 4}
    for index, (drawn, (x, top, y)) in enumerate(zip(maps, corners, strict=True)):
        down, across = (cell * count for count in _shape(drawn))
        start = x + left + (slot - left - right - across) // 2
        domains = {
            "x": [start / width, (start + across) / width],
            "y": [1 - (y + down) / height, 1 - y / height],
        }
        data += _moved(drawn, index, domains, layout, numbered=cell >= heatmaps.NUMBERED_WIDTH)
        layout["annotations"].append(
            {
                "name": "heading",
                "text": "<br>".join(texts[index]),
                **{"xref": "paper", "x": (x + slot / 2) / width, "xanchor": "center"},
                **{"yref": "paper", "y": 1 - top / height, "yanchor": "top"},
                "font": {"size": 13},
                "showarrow": False,
            }
        )
    return Drawing(data, layout)


def _shape(drawn: Drawing) -> tuple[int, int]:
    return drawn.data[0]["z"].shape


def _grid(
    maps: Sequence[Drawing], asked: int | None, room: int | None, margins: int
) -> tuple[int, int]:
    """The number of columns, and the size of a cell."""
    widest, longest = max(_shape(each)[1] for each in maps), max(max(_shape(m)) for m in maps)
    columns = min(len(maps), asked or (2 if len(maps) == 4 else 3))
    if room and not asked:
        narrowest = max(_NARROWEST, margins + _SMALLEST_CELL * widest)
        columns = max(1, min(columns, int(_SQUEEZE * room / narrowest)))
    rows = math.ceil(len(maps) / columns)
    cell = min(_LARGEST_CELL, 600 // (rows + 1) // longest)  # many rows must still fit a page
    if room:
        cell = min(cell, (room // columns - margins) // widest)
    return columns, max(_SMALLEST_CELL, cell)


def _moved(
    drawn: Drawing, index: int, domains: dict[str, list[float]], layout: Spec, *, numbered: bool
) -> list[Spec]:
    """A map's traces on axes of their own. Those and its marks are added to `layout`."""

    def renamed(axis: str) -> str:
        number = 3 * index + int(axis[1:] or 1)  # a map has up to three of each kind
        return axis[0] + str(number) * (number > 1)

    for axis in ("x", "x2", "x3", "y", "y2"):
        spec = {"anchor": "y" if axis[0] == "x" else "x"} | drawn.layout[f"{axis[0]}axis{axis[1:]}"]
        spec |= {name: renamed(spec[name]) for name in ("anchor", "overlaying") if name in spec}
        layout[f"{axis[0]}axis{renamed(axis)[1:]}"] = spec | {"domain": domains[axis[0]]}
    on_axes = {"xref": renamed("x"), "yref": renamed("y")}
    for kind in ("shapes", "annotations"):
        layout[kind] += [each | on_axes for each in drawn.layout[kind] if "xref" not in each]
    layout[_colour_axis(drawn)] = drawn.layout["coloraxis"]

    cells = drawn.data[0] | {"coloraxis": _colour_axis(drawn)}
    if not numbered:
        cells.pop("texttemplate", None)
    return [
        each | {f"{kind}axis": renamed(each.get(f"{kind}axis", kind)) for kind in "xy"}
        for each in (cells, *drawn.data[1:])
    ]


def _numbers(maps: Sequence[Drawing], headings: Sequence[list[str]]) -> Columns:
    """A column that only some panels have, such as `change`, is blank in the others."""
    rows: list[dict[str, Any]] = []
    for letter, drawn, (title, *_) in zip(LETTERS, maps, headings, strict=False):
        header, cells = drawn.table()
        panel = {"panel": letter, "title": title.partition(" ")[2]}
        rows += [panel | dict(zip(header, each, strict=True)) for each in cells]
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: [row.get(name, "") for row in rows] for name in names}
