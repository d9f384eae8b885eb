"""A Plotly figure as a file: PNG, SVG, or one HTML page that opens offline."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..errors import InputError

if TYPE_CHECKING:
    import plotly.graph_objects as go

SUFFIXES = (".png", ".svg", ".html")

_PRINT_SCALE = 4  # 480 pixels become 16 cm at 300 dpi
_LONGEST_SIDE = 8000  # pixels; browsers refuse much larger canvases


def picture_bytes(figure: go.Figure, suffix: str) -> bytes:
    if suffix == ".html":
        config = {"displaylogo": False, "typesetMath": False, "displayModeBar": False}
        return figure.to_html(include_plotlyjs=True, config=config).encode(errors="replace")

    import kaleido
    from kaleido.errors import ChromeNotFoundError

    width, height = figure.layout.width or 720, figure.layout.height or 480
    scale = print_scale(width, height) if suffix == ".png" else 1
    options = {"format": suffix[1:], "width": width, "height": height, "scale": scale}
    try:
        # MathJax would come from a CDN, and would read $5$ as a formula.
        return kaleido.calc_fig_sync(figure, opts=options, kopts={"mathjax": False})
    except ChromeNotFoundError as error:
        raise InputError(
            f"A {suffix} file is drawn by Chrome or Chromium, and neither was found. "
            "Install one, or save as .html."
        ) from error


def print_scale(width: float, height: float) -> float:
    return min(_PRINT_SCALE, _LONGEST_SIDE / max(width, height))
