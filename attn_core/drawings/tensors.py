"""Pictures of the values between the maps."""

from collections.abc import Sequence

import numpy as np

from ..text.language import Language
from ..text.tokens import Token
from ..trace import Trace
from . import theme, ticks
from .drawing import Columns, Drawing, by_cell
from .theme import Spec
from .wording import say

_MAX_ROWS_HEIGHT = 330


def tensor_picture(
    values: np.ndarray,
    rows: Sequence[Token],
    language: Language = "en",
    *,
    pitch: int = 24,
    parts: int = 1,
) -> Drawing:
    """`values` is (rows, dimensions). Lines divide the dimensions into `parts`, as for heads."""
    pitch = max(3, min(pitch, _MAX_ROWS_HEIGHT // len(rows)))
    size = max(10, min(14, pitch - 3))
    axis, margin = ticks.row_labels(rows, size)
    every = -(-size // pitch)  # label only as many rows as fit
    axis |= {"tickvals": axis["tickvals"][::every], "ticktext": axis["ticktext"][::every]}
    width, dimension = values.shape[1], say("dimension", language)
    height = pitch * len(rows)
    cells: Spec = {
        "type": "heatmap",
        "z": values.astype(np.float32),
        "coloraxis": "coloraxis",
        "hovertemplate": f"%{{y}}, {dimension} %{{x}}: <b>%{{z:.3f}}</b><extra></extra>",
    }
    limit = theme.colour_limit(values)
    bar = {
        "thickness": 8,
        "outlinewidth": 0,
        "xpad": 4,
        "ypad": 0,
        "tickfont": {"size": 10},
        "tickvals": [-limit, limit],
        "tickformat": "+.2r",
        "x": 1,
    }
    dividers = [
        {"type": "line", "x0": x, "x1": x, "y0": -0.5, "y1": len(rows) - 0.5, "line": {"width": 3}}
        for x in (np.arange(1, parts) * width / parts - 0.5).tolist()
    ]
    return Drawing(
        [cells],
        {
            "height": height + 30,
            "margin": {"l": margin, "r": 56, "t": 8, "b": 22, "autoexpand": False},
            "coloraxis": theme.signed_colours(limit) | {"colorbar": bar},
            "xaxis": {
                "tickfont": {"size": 10, "color": theme.GREY},
                "tickangle": 0,
                **theme.NO_GRID,
            },
            "yaxis": axis,
            "shapes": dividers,
        },
        lambda: by_cell(_positions(rows), {"dimension": range(width)}, value=values),
    )


def cell_vectors(
    trace: Trace, name: str, layer: int, head: int, row: int, column: int
) -> dict[str, np.ndarray]:
    """The two vectors whose dot product is a cell's score, then their products."""
    detail = trace.detail
    if name == "pooling":
        pair = {"W": detail[name, 0, "w"][:, 0], "tanh(h)": detail[name, 0, "tanh"][column]}
    else:
        pair = {
            "q": detail[name, layer, "q"][head, row],
            "k": detail[name, layer, "k"][head, column],
        }
    return pair | {" × ".join(pair): np.multiply(*pair.values())}


def candidate_grid(trace: Trace, language: Language = "en", name: str = "cross") -> Drawing:
    """For each decoder row, its most probable next tokens: the visible part of (Tq, vocabulary)."""
    steps = trace.prediction.steps
    rows = trace[name].query_axis.tokens[: len(steps)]
    axis, margin = ticks.row_labels(rows, 14)
    cells: Spec = {
        "type": "heatmap",
        "z": np.array(
            [[each.probability for each in step.candidates] for step in steps], np.float32
        ),
        "text": [
            [f"<b>{ticks.as_text(token)}</b>  {share:.0%}" for token, share in step.candidates]
            for step in steps
        ],
        "texttemplate": "%{text}",
        "textfont": {"size": 13},
        "hoverinfo": "skip",
        "coloraxis": "coloraxis",
        "xgap": 2,
        "ygap": 2,
    }
    widest = max(ticks.markup_ems(text) for row in cells["text"] for text in row)
    ranks = range(len(steps[0].candidates))
    names = [say("rank", language, number=rank + 1) for rank in ranks]
    return Drawing(
        [cells],
        {
            "height": 32 * len(rows) + 30,
            "margin": {"l": margin, "r": 4, "t": 26, "b": 4},
            "coloraxis": theme.weight_colours() | {"showscale": False},
            "xaxis": {"side": "top", "tickvals": list(ranks), "ticktext": names, **theme.NO_GRID},
            "yaxis": axis,
            "meta": {"narrowest": len(ranks) * round(13 * widest + 8)},
        },
        lambda: by_cell(
            _positions(rows),
            {"rank": [rank + 1 for rank in ranks]},
            candidate=np.array([[each.token for each in step.candidates] for step in steps]),
            probability=cells["z"],
        ),
        say("candidates.title", language),
        trace=trace,
    )


def _positions(rows: Sequence[Token]) -> Columns:
    return {"position": range(len(rows)), "token": [token.label for token in rows]}
