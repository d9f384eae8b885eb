"""A masked heatmap: a row is a query, a column a key, and masked cells are hatched."""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from ..text.language import Language
from ..text.tokens import Axis
from ..trace import Step
from ..trace.slices import MapSlice, Masked
from . import theme, ticks
from .drawing import Columns, Drawing, by_cell
from .theme import Spec
from .wording import say, title_of

Scale = Literal["weights", "difference", "scores", "effect", "shift"]  # the last two: of a cut

FORMATS = {"weights": ".0%", "difference": "+.0%", "scores": ".1f"}
FORMATS |= {"effect": "+.1%", "shift": "+.2f"}

# Each one's sign in a legend, and its colour.
MARKS = {"raised": ("□", theme.RAISED), "lowered": ("□", theme.LOWERED), "zero": ("○", theme.GREY)}

CAPTION, NUMBERED_WIDTH = 20, 30  # pixels: beyond the labels, and of a cell with a number
_NUMBERED_CELLS = 7  # up to this many rows and columns, cells show their numbers
_RULED_CELLS = 40  # and up to this many, lines part them


def heatmap(
    sliced: MapSlice,
    *,
    language: Language = "en",
    scale: Scale = "weights",
    limit: float = 1.0,
    positions: bool = True,
    steps: Sequence[Step] = (),
    rows_shown: int | None = None,
    marked: tuple[int, int | None] | None = None,
    largest_label: int = 14,
) -> Drawing:
    """`limit` ends a signed scale. `positions` numbers the tokens on hover.

    Rows from `rows_shown` on stay blank, so that a map can grow in place. `marked` outlines a
    cell, or with no column a row. `steps` names what the rows produced in a map that is no
    cross map; that one's slice knows it.
    """
    if steps and not sliced.produced:
        sliced = replace(sliced, produced=tuple(step.token for step in steps))
    rows, columns = sliced.values.shape
    shown = rows if rows_shown is None else rows_shown
    values, masked = sliced.values[:shown], sliced.masked[:shown]
    cells: Spec = {
        "type": "heatmap",
        "z": np.where(masked == Masked.NO, values, np.nan).astype(np.float32),
        "coloraxis": "coloraxis",
        "hoverongaps": False,
        "hovertemplate": say(scale, language) + "<extra></extra>",
    }
    if numbered := max(rows, columns) <= _NUMBERED_CELLS:
        cells |= _cell_texts(cells["z"], scale)
    data = [cells, _hatching(shown, columns), *_explanations(masked, sliced.mask, language)]
    if sliced.centres is not None:
        data.append(_centres(sliced.centres[:shown] - sliced.corner[1], numbered))

    shapes = [_lines(rows, columns)] if max(rows, columns) <= _RULED_CELLS else []
    marks = marks_of(sliced, scale)
    for name, marked_cells in marks.items():
        if name == "zero":
            data.append(_rings(marked_cells[:shown]))
        else:
            shapes += theme.outlines(marked_cells[:shown], MARKS[name][1])
    if numbered and "zero" in marks:  # "0%" would not tell them from what is rounded to 0
        cells["text"] = np.where(marks["zero"][:shown], "", cells["text"]).tolist()
    if marked is not None:
        row, column = marked
        left, right = (0, columns - 1) if column is None else (column, column)
        shapes.append(theme.outline(row, left, right))
    size = min(largest_label, ticks.font_size(max(rows, columns)))
    layout = _frame(sliced, language, positions, shown, size)
    layout |= {"shapes": shapes, "coloraxis": colours(scale, limit)}
    layout["annotations"] += _empty_rows(masked, language)
    layout["meta"] |= {"scale": scale, "masked": bool(masked.any()), "marks": list(marks)}
    layout["meta"]["narrowest"] = columns * (NUMBERED_WIDTH if numbered else size + 1)
    keys = [say("legend.hatched", language)] * bool(masked.any())
    keys += [theme.key("◆", theme.ORANGE, say("centre", language))] * (sliced.centres is not None)
    return Drawing(
        [*data, *_LABEL_CARRIERS],
        layout,
        lambda: numbers(sliced, scale),
        title(sliced, language),
        trace=sliced.origin and sliced.origin.trace,
        baseline=sliced.baseline,
        scales={"coloraxis": say(f"legend.{scale}", language)},
        keys=(*keys, *marks_in_words(marks, language, unknown=has_unknown(sliced))),
    )


def marks_of(sliced: MapSlice, scale: Scale = "weights") -> dict[str, np.ndarray]:
    """The cells that get each of MARKS, for those that occur."""
    allowed, found = sliced.masked == Masked.NO, {}
    if sliced.boosted is not None:
        found = {"raised": sliced.boosted > 0, "lowered": sliced.boosted < 0}
    if sliced.sparse and scale == "weights" and max(allowed.shape) <= _RULED_CELLS:
        found["zero"] = sliced.values == 0
    return {name: cells & allowed for name, cells in found.items() if (cells & allowed).any()}


def has_unknown(sliced: MapSlice) -> bool:
    return any(token.kind == "unknown" for token in (*sliced.queries.tokens, *sliced.keys.tokens))


def marks_in_words(marks: Iterable[str], language: Language, *, unknown: bool = False) -> list[str]:
    """Entries for a legend. `unknown` adds the mark on unknown pieces."""
    keys = [theme.key(*MARKS[name], say(f"mark.{name}", language)) for name in marks]
    return keys + [f"{ticks.unknown_mark('Ab')} {say('unknown', language)}"] * unknown


def colours(scale: Scale, limit: float) -> Spec:
    chosen = theme.weight_colours() if scale == "weights" else theme.signed_colours(limit)
    return chosen | {"showscale": False, "colorbar": {"tickformat": FORMATS[scale]}}


def difference_limit(changes: Sequence[MapSlice]) -> float:
    """The end of a scale that holds them all, in steps of two points."""
    largest = max(np.abs(each.values).max() for each in changes)
    return max(0.02, float(np.ceil(largest * 50) / 50))


def numbers(sliced: MapSlice, scale: Scale = "weights") -> Columns:
    """With positions, so that repeated words can be told apart."""
    rows, columns = (
        {f"{name}_position": range(first, first + len(axis)), name: axis.labels}
        for name, axis, first in zip(
            ("query", "key"), (sliced.queries, sliced.keys), sliced.corner, strict=True
        )
    )
    value = {"weights": "weight", "difference": "change", "scores": "score"}.get(scale, "effect")
    table = by_cell(rows, columns, **{value: sliced.values}, allowed=sliced.masked == Masked.NO)
    produced = [each for each in sliced.produced for _ in sliced.keys.tokens]
    return {**table, "produced": produced} if produced else table  # last: readers count columns


def rows_caption(sliced: MapSlice, language: Language) -> str:
    return say("query.cross" if sliced.produced else "query", language)


def title(sliced: MapSlice, language: Language) -> str:
    """Which map it is."""
    return title_of(sliced.origin, language) if sliced.origin else ""


# Plotly draws only the axes that some trace uses.
_LABEL_CARRIERS: list[Spec] = [
    {"type": "scatter", "xaxis": x, "yaxis": "y2", "x": [], "y": []} for x in ("x2", "x3")
]


def _frame(sliced: MapSlice, language: Language, positions: bool, shown: int, size: int) -> Spec:
    """Axes and margins, sized so that cells come out square."""
    queries, keys = sliced.queries.tokens, sliced.keys.tokens
    left, left_margin = ticks.row_labels(queries, size, sliced.produced)
    turned, upright, top_margin = ticks.column_labels(keys, size, "top")
    left |= {"tickvals": left["tickvals"][:shown], "ticktext": left["ticktext"][:shown]}
    first_row, first_column = sliced.corner if positions else (None, None)
    margin = {"l": left_margin + CAPTION, "t": top_margin + CAPTION, "r": 14, "b": 4}
    cell = max(size + 2, min(48, 480 // max(len(queries), len(keys))))
    captions = [
        theme.caption(say("key", language), x=0.5, y=1, yanchor="bottom", yshift=top_margin)
    ]
    if len(queries) > 1:  # a pooling map's row is too low for its caption
        caption = theme.caption(rows_caption(sliced, language), x=0, y=0.5, xanchor="right")
        captions.append(caption | {"xshift": -left_margin, "textangle": -90})
    return {
        "width": margin["l"] + cell * len(keys) + margin["r"],
        "height": margin["t"] + cell * len(queries) + margin["b"],
        "margin": margin,
        "xaxis": ticks.hover_labels(keys, language, first_column) | {"range": turned["range"]},
        "yaxis": ticks.hover_labels(queries, language, first_row, sliced.produced)
        | {"range": left["range"]},
        "xaxis2": turned | {"overlaying": "x", "anchor": "y2"},
        "xaxis3": upright | {"overlaying": "x", "anchor": "y2"},
        "yaxis2": left | {"overlaying": "y", "anchor": "x2"},
        "annotations": captions,
        "meta": {"rows": _spans(sliced.queries), "columns": _spans(sliced.keys)},
    }


def _spans(axis: Axis) -> list[list[Any]]:
    """(what text, from, to) for each token. A page finds the same token in other maps by these."""
    text = str(zlib.crc32(axis.text.encode(errors="replace")))
    spans = []
    for index, token in enumerate(axis.tokens):
        if token.typed:
            spans.append([text, token.start, token.end])
        else:
            repeat = axis.tokens[:index].count(token)
            spans.append([text + token.label, repeat, repeat + 1])
    return spans


def _cell_texts(z: np.ndarray, scale: Scale) -> Spec:
    form = FORMATS[scale].replace(".", "z.")  # no "-0.0"
    text = [["" if np.isnan(value) else format(value, form) for value in row] for row in z]
    return {"text": text, "texttemplate": "%{text}", "textfont": {"size": 11}}


def _hatching(rows: int, columns: int) -> Spec:
    """One bar behind the whole map. It shows through the masked cells, which have no colour."""
    return {
        "type": "bar",
        "name": "hatching",
        "x": [(columns - 1) / 2],
        "width": columns,
        "base": -0.5,
        "y": [rows],
        "marker": theme.HATCH,
        "hoverinfo": "skip",
        "zorder": -1,
    }


def _explanations(masked: np.ndarray, mask: str, language: Language) -> list[Spec]:
    """An invisible layer for each reason, so that hover explains a masked cell."""
    layers = []
    for reason in map(Masked, np.unique(masked[masked != Masked.NO])):
        lines = [say("cannot", language), say(reason.name, language)]
        if mask != "own" and reason not in (Masked.PADDING_KEY, Masked.PADDING_QUERY):
            lines.append(f"<i>{ticks.as_text(mask if len(mask) <= 40 else mask[:39] + '…')}</i>")
        layers.append(
            {
                "type": "heatmap",
                "z": np.where(masked == reason, 0, np.nan).astype(np.float32),
                "opacity": 0,
                "showscale": False,
                "hoverongaps": False,
                "hovertemplate": "<br>".join(lines) + "<extra></extra>",
            }
        )
    return layers


def _empty_rows(masked: np.ndarray, language: Language) -> list[Spec]:
    rows, columns = masked.shape
    label = {"x": (columns - 1) / 2, "showarrow": False, "font": {"size": 10}, "name": "empty"}
    label |= {"text": say("empty_row", language), "borderpad": 0}
    empty = np.flatnonzero((masked == Masked.EMPTY_ROW).any(axis=1)).tolist()
    return [label | {"y": row} for row in empty] if rows <= _RULED_CELLS else []


def _rings(cells: np.ndarray) -> Spec:
    y, x = (each.astype(np.float32) for each in np.nonzero(cells))
    marker = {"symbol": "circle-open", "size": 4, "color": theme.GREY}
    rings = {"type": "scatter", "name": "zero", "mode": "markers", "hoverinfo": "skip"}
    return rings | {"x": x, "y": y, "marker": marker}


def _centres(centres: np.ndarray, numbered: bool) -> Spec:
    """Where cells show numbers, the marks sit above those, and no line crosses them."""
    return {
        "type": "scatter",
        "name": "p",
        "x": centres,
        "y": np.arange(len(centres), dtype=np.float32) - 0.32 * numbered,
        "mode": "markers" if numbered else "lines+markers",
        "line": {"color": theme.ORANGE, "width": 1.5},
        "marker": {"symbol": "diamond", "size": 8, "line": {"color": "white", "width": 1}},
        "hoverinfo": "skip",
    }


def _lines(rows: int, columns: int) -> Spec:
    across = [f"M-0.5,{row - 0.5}L{columns - 0.5},{row - 0.5}" for row in range(rows + 1)]
    down = [f"M{column - 0.5},-0.5L{column - 0.5},{rows - 0.5}" for column in range(columns + 1)]
    return {"type": "path", "path": "".join(across + down)}
