"""A Plotly figure that updates in place.

`st.plotly_chart` shows a blank frame on every change and reports no click on a heatmap.
"""

import json
from collections.abc import Callable
from pathlib import Path

import plotly
import plotly.graph_objects as go

from attn_core.figures.theme import TEMPLATES

from .mount import mount

PLOTLY_FILE = Path(plotly.__file__).parent / "package_data" / "plotly.min.js"
PLOTLY_URL = f"attn-lab/plotly-{plotly.__version__}.min.js"  # the server's route to that file


def show(
    key: str,
    figure: go.Figure,
    *,
    height: int | None = None,
    fill: bool = False,
    description: str = "",
    clicked: Callable[[int, int], None] | None = None,
) -> None:
    """A map is fitted into `height` pixels; with `fill` it keeps them all, so nothing below moves.

    `clicked` gets a cell's row and column. `description` is for screen readers.
    """
    data = {
        "figure": json.loads(figure.to_json(validate=False)),
        "dark": TEMPLATES["dark"],
        "plotly": PLOTLY_URL,
        "height": height,
        "fill": fill,
        "description": description,
        "clickable": clicked is not None,
    }
    mount("figure", f"figure-{key}", data, clicked and (lambda cell: clicked(*cell)))
