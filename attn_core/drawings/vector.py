"""A figure's cells and hatching as shapes. Plotly would embed them in a PDF or SVG as bitmaps."""

import copy
import math
from collections import defaultdict
from dataclasses import replace

import numpy as np

from . import ink, theme
from .drawing import Drawing
from .theme import Spec

MOST_CELLS = 40_000  # of more, a cell is too small to see on paper, and viewers grow slow
_TINT = 448  # pixels along an overlay's longer side
_STRIPE = 8  # pixels between the lines of the hatching, along a row


def cell_count(drawing: Drawing) -> int:
    return sum(np.size(each["z"]) for each in drawing.data if _is_cells(each, drawing.layout))


def vectorised(drawing: Drawing) -> Drawing:
    """It is left as it is above MOST_CELLS."""
    if cell_count(drawing) > MOST_CELLS:
        return drawing
    layout, data, shapes = copy.deepcopy(drawing.layout), [], []
    hatched = {each.get("xaxis", "x") for each in drawing.data if each.get("name") == "hatching"}
    for trace in drawing.data:
        if _is_cells(trace, layout):
            z, x, y = np.asarray(trace["z"]), trace.get("xaxis", "x"), trace.get("yaxis", "y")
            for name, count in ((f"xaxis{x[1:]}", z.shape[1]), (f"yaxis{y[1:]}", len(z))):
                layout[name].setdefault("range", [-0.5, count - 0.5])
            drawn = _cells(z, layout[trace["coloraxis"]], trace.get("xgap", 0))
            if x in hatched and np.isnan(z).any():
                drawn.append(_hatching(np.isnan(z), _plot_width(layout, x) / z.shape[1]))
            on_axes = {"type": "path", "xref": x, "yref": y, "layer": "below"}
            shapes += [each | on_axes for each in drawn]
            carriers = _texts(trace), theme.colour_bar_carrier(trace["coloraxis"])
            data += [each | {"xaxis": x, "yaxis": y} for each in carriers]
        elif trace["type"] == "image" and "tiles" in layout.get("meta", {}):
            thumbnails = _thumbnails(trace["source"], *layout["meta"]["tiles"])
            layout["images"] = [*layout.get("images", ()), thumbnails]
        elif trace.get("name") == "patches":
            data.append(_enlarged(trace))
        elif trace.get("name") != "hatching" and not _is_only_for_hover(trace):
            data.append(trace)
    layout["shapes"] = [*shapes, *layout.get("shapes", ())]
    return replace(drawing, data=data, layout=layout)


def _is_cells(trace: Spec, layout: Spec) -> bool:
    """One of our heatmaps, whose scale is fixed. Anyone else's is left to Plotly."""
    fixed = layout.get(trace.get("coloraxis", ""), {}).get("cauto") is False
    return trace["type"] == "heatmap" and fixed and not {"x", "y"} & trace.keys()


def _is_only_for_hover(trace: Spec) -> bool:
    return trace["type"] == "heatmap" and trace.get("opacity") == 0


def _plot_width(layout: Spec, x: str) -> float:
    left, right = layout[f"xaxis{x[1:]}"].get("domain", (0, 1))
    return (right - left) * (layout["width"] - layout["margin"]["l"] - layout["margin"]["r"])


def _cells(z: np.ndarray, axis: Spec, gap: float) -> list[Spec]:
    """A shape for each colour, since Plotly is slow with many."""
    paths, fills = defaultdict[str, list[str]](list), ink.fills(z, axis)
    for y, x in np.argwhere(~np.isnan(z)).tolist():
        paths[str(fills[y, x])].append(f"M{x - 0.5},{y - 0.5}H{x + 0.5}V{y + 0.5}H{x - 0.5}Z")
    return [
        {
            "path": "".join(path),
            "fillcolor": fill,
            # Without a line of their own colour, viewers show seams between cells.
            "line": {"width": gap} if gap else {"width": 0.3, "color": fill},
        }
        for fill, path in paths.items()
    ]


def _hatching(masked: np.ndarray, cell: float) -> Spec:
    """The lines x + y = a multiple of `step`, cut to each row's stretches of masked cells."""
    step, path = _STRIPE / cell, []
    for row, cells in enumerate(masked):
        ends = np.flatnonzero(np.diff(cells, prepend=False, append=False))
        for left, right in ends.reshape(-1, 2).tolist():
            for line in range(math.ceil((left + row) / step), math.ceil((right + row + 1) / step)):
                total = line * step
                xs = max(left, total - row - 1), min(right, total - row)
                path.append("M" + "L".join(f"{x - 0.5:.3f},{total - x - 0.5:.3f}" for x in xs))
    return {"path": "".join(path), "line": {"color": theme.PRINTED_HATCH, "width": 0.8}}


def _thumbnails(source: str, rows: int, columns: int) -> Spec:
    """They stay an image. As a trace, Plotly would reduce it to the screen's resolution."""
    # Of two images in just the same place, Plotly draws one. A picture may lie under these.
    corner = {"xref": "x", "yref": "y", "x": -0.500001, "y": -0.5, "layer": "below"}
    return corner | {"source": source, "sizex": columns, "sizey": rows, "sizing": "stretch"}


def _enlarged(patches: Spec) -> Spec:
    """A tint stays an image, since shapes show seams. Viewers would blur one pixel for a patch."""
    z = np.asarray(patches["z"])
    z = np.kron(z, np.ones((max(1, _TINT // max(z.shape)),) * 2, z.dtype))
    y, x = (
        np.linspace(patches[k][0], patches[k][-1], n + 1)
        for k, n in zip("yx", z.shape, strict=True)
    )
    return patches | {"z": z, "x": x, "y": y, "hovertext": None}


def _texts(cells: Spec) -> Spec:
    texts = np.asarray(cells["text"] if cells.get("texttemplate") else [[]], object)
    y, x = np.nonzero(texts != "")
    return {
        "type": "scatter",
        "mode": "text",
        **{"x": x.tolist(), "y": y.tolist(), "text": texts[y, x].tolist()},
        "textfont": cells.get("textfont", {}),
    }
