"""Rotary positions: pairs of numbers as arrows, and the score at each distance."""

from collections.abc import Sequence

import numpy as np

from . import theme
from .drawing import Columns, Drawing
from .theme import Spec

_COLOURS = {"q": theme.ORANGE, "k": theme.BLUE}
_LABEL_GAP = 0.4  # from an arrow's tip to its letter


def turned_pairs(before: np.ndarray, after: np.ndarray, titles: Sequence[str]) -> Drawing:
    """A dial for each pair. Both arrays are (q and k, pairs, x and y)."""
    reach = float(np.linalg.norm(before, axis=-1).max()) + 2 * _LABEL_GAP
    hidden = {"range": [-reach, reach], "showticklabels": False, "showgrid": False}
    hidden |= {"constrain": "domain"}
    data: list[Spec] = []
    layout: Spec = {"height": 240, "margin": {"l": 0, "r": 0, "t": 4, "b": 40}}
    for pair, title in enumerate(titles):
        suffix = str(pair + 1) if pair else ""
        axes = {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"}
        for name, was, now in zip(_COLOURS, before[:, pair], after[:, pair], strict=True):
            data += [each | axes for each in _arrow(name, was, now)]
        domain = [(pair + 0.03) / len(titles), (pair + 0.97) / len(titles)]
        across = {"domain": domain, "anchor": f"y{suffix}", "title": theme.axis_title(title, 4)}
        layout[f"xaxis{suffix}"] = hidden | across
        layout[f"yaxis{suffix}"] = hidden | {"anchor": f"x{suffix}", "scaleanchor": f"x{suffix}"}
    columns: Columns = {
        "vector": [name for name in _COLOURS for _ in titles],
        "pair": list(range(1, len(titles) + 1)) * len(_COLOURS),
        "x": after[..., 0].ravel(),
        "y": after[..., 1].ravel(),
    }
    return Drawing(data, layout, lambda: columns)


def score_by_distance(
    distances: Sequence[int], scores: Sequence[float], marked: int, across: str, up: str
) -> Drawing:
    curve = {
        "type": "scatter",
        "mode": "lines+markers",
        "x": list(distances),
        "y": list(scores),
        "line": {"color": theme.BLUE, "width": 2},
        "marker": {
            "size": [15 if each == marked else 6 for each in distances],
            "color": [theme.ORANGE if each == marked else theme.BLUE for each in distances],
            "opacity": 1,
            "line": {"width": 0},
        },
        "hovertemplate": f"%{{x}}<br>{up}: <b>%{{y:.2f}}</b><extra></extra>",
    }
    ends, heights = [distances[0] - 0.6, distances[-1] + 0.6], [min(scores), max(scores)]
    layout = {
        "height": 240,
        "margin": {"l": 44, "r": 8, "t": 8, "b": 44},
        "xaxis": {"title": theme.axis_title(across, 6), "range": ends, "dtick": 2},
        "yaxis": {"title": theme.axis_title(up, 6), "range": [heights[0] - 0.3, heights[1] + 0.3]},
    }
    return Drawing([curve], layout, lambda: {"distance": distances, "score": scores})


def _arrow(name: str, was: np.ndarray, now: np.ndarray) -> list[Spec]:
    colour = _COLOURS[name]
    x, y = _LABEL_GAP * now / np.linalg.norm(now)
    label = now + ((x, y) if name == "q" else (y, -x))  # k's stands aside, as q may run through it
    plain = {"type": "scatter", "hoverinfo": "skip"}

    def to(tip: np.ndarray, **line: object) -> Spec:
        return plain | {"x": [0, tip[0]], "y": [0, tip[1]], "line": {"color": colour, **line}}

    head = {"symbol": "arrow", "angleref": "previous", "size": [0, 14], "opacity": 1}
    return [
        to(was, width=1.5, dash="dot") | {"mode": "lines"},
        to(now, width=3) | {"mode": "lines+markers", "marker": head | {"line": {"width": 0}}},
        plain
        | {"mode": "text", "x": [label[0]], "y": [label[1]], "text": [f"<b>{name}</b>"]}
        | {"textfont": {"color": colour, "size": 16}},
    ]
