"""Colours. All that differs between light and dark is in a template, so a page can swap it."""

from collections import defaultdict
from typing import Any

import numpy as np

Spec = dict[str, Any]  # a part of a Plotly figure

FONT = (
    '"Source Sans", "Source Sans Pro", Arial, "PingFang SC", "Microsoft YaHei", '
    '"Noto Sans CJK SC", sans-serif'
)
# These read on both backgrounds, and differ for colour-blind readers too.
BLUE, ORANGE, GREY = "#2b83c6", "#d9730d", "#848e9c"
RAISED, LOWERED = "#2e9e5b", "#b457c9"  # outlines of boosted cells, whose legend has their names
CLEAR = "rgba(0,0,0,0)"
QUIET, PRINTED_HATCH = "#556070", "#a9b1bd"  # on white: lesser text, and the lines of masked cells
LINE = 16  # pixels, for a line of small text


def _by_square_root(colours: str) -> list[list[Any]]:
    """Most weights are small, so the colour changes fastest near 0. The legend shows this."""
    names = colours.split()
    return [[(index / (len(names) - 1)) ** 2, name] for index, name in enumerate(names)]


def _evenly(colours: str) -> list[list[Any]]:
    names = colours.split()
    return [[index / (len(names) - 1), name] for index, name in enumerate(names)]


def _template(page: str, ink: str, faint: str, hatch: str, weights: str, signed: str) -> Spec:
    axis = {"gridcolor": faint, "zerolinecolor": hatch, "fixedrange": True, "ticks": ""}
    return {
        "layout": {
            "font": {"family": FONT, "color": ink, "size": 13},
            "paper_bgcolor": page,
            "plot_bgcolor": page,
            "colorscale": {"sequential": _by_square_root(weights), "diverging": _evenly(signed)},
            "shapedefaults": {"line": {"color": page, "width": 1}},
            "hoverlabel": {
                "bgcolor": ink,
                "bordercolor": ink,
                "align": "left",
                "font": {"family": FONT, "color": page, "size": 13},
            },
            "xaxis": axis,
            "yaxis": axis,
            "dragmode": False,
            "showlegend": False,
        },
        "data": {"bar": [{"marker": {"line": {"width": 0}, "pattern": {"fgcolor": hatch}}}]},
    }


TEMPLATES = {
    "light": _template(
        page="#ffffff",
        ink="#1c2430",
        faint="#e8ebf0",
        hatch=PRINTED_HATCH,
        weights="#f0f6fb #dcecf6 #aed8ea #63b5d6 #2b83c6 #1b4f9c #101f57",
        signed="#8a3b00 #e08a2c #f8d9ae #f5f6f8 #b5d8ee #3f92cf #123a80",
    ),
    "dark": _template(
        page="#10141b",
        ink="#e6eaf0",
        faint="#262d39",
        hatch="#566070",
        weights="#202a3e #223658 #214c7d #2478a8 #3fb0c2 #9fe0c8 #f6fbd0",
        signed="#ffd9a0 #e08a2c #6d4520 #1d232e #1f4a72 #3f9bd8 #c8ecff",
    ),
}

NO_GRID: Spec = {"showgrid": False, "zeroline": False}
HATCH: Spec = {
    "color": CLEAR,
    "pattern": {"shape": "/", "size": 6, "solidity": 0.16, "bgcolor": CLEAR},
}


def axis_title(text: str, standoff: int) -> Spec:
    return {"text": text, "font": {"size": 12, "color": GREY}, "standoff": standoff}


def caption(text: str, **position: object) -> Spec:
    """Small and grey. Its x and y run from 0 to 1 over the plot."""
    style = {"showarrow": False, "font": {"color": GREY, "size": 12}}
    return {"text": text, "xref": "paper", "yref": "paper", **style, **position}


def key(sign: str, colour: str, words: str) -> str:
    """An entry of a legend."""
    return f'<span style="color:{colour}"><b>{sign}</b></span> {words}'


def colour_bar_carrier(axis: str) -> Spec:
    """Plotly draws a colour bar only if some trace uses its axis."""
    marker = {"color": [0], "coloraxis": axis}
    return {"type": "scatter", "mode": "markers", "x": [None], "y": [None], "marker": marker}


def weight_colours(limit: float = 1) -> Spec:
    return {"autocolorscale": True, "cauto": False, "cmin": 0, "cmax": limit}


def signed_colours(limit: float) -> Spec:
    return {"autocolorscale": True, "cauto": False, "cmin": -limit, "cmax": limit}


def colour_limit(values: np.ndarray) -> float:
    """The size that gets the strongest colour. A few outliers would wash out all the rest."""
    finite = np.abs(values[np.isfinite(values)])
    return float(np.quantile(finite, 0.99)) or 1.0 if finite.size else 1.0


def outline(row: int, left: int, right: int) -> Spec:
    """Around the cells of one row, from column `left` to `right`."""
    corners = {"x0": left - 0.5, "x1": right + 0.5, "y0": row - 0.5, "y1": row + 0.5}
    return {"type": "rect", **corners, "line": {"color": ORANGE, "width": 2.5}}


def outlines(cells: np.ndarray, colour: str) -> list[Spec]:
    """Around the true cells, as few boxes: rows with the same stretch of columns share one."""
    blocks = defaultdict[tuple[int, int], list[Spec]](list)  # by their columns
    for row in np.flatnonzero(cells.any(axis=1)).tolist():
        ends = np.flatnonzero(np.diff(cells[row], prepend=False, append=False))
        for left, right in ends.reshape(-1, 2).tolist():
            box, above = outline(row, left, right - 1), blocks[left, right]
            if above and above[-1]["y1"] == box["y0"]:
                above[-1]["y1"] = box["y1"]
            else:
                above.append(box | {"line": {"color": colour, "width": 2.5}})
    return [box for each in blocks.values() for box in each]
