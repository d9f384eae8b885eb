"""A Plotly figure as a file: PNG, SVG, or one HTML page that opens offline."""

from __future__ import annotations

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from ..errors import InputError

if TYPE_CHECKING:
    import plotly.graph_objects as go

SUFFIXES = (".png", ".svg", ".html")

_PRINT_SCALE = 4  # 480 pixels become 16 cm at 300 dpi
_PATIENCE = 90  # seconds; a Chrome that cannot write may never answer
_LONGEST_SIDE = 8000  # pixels; browsers refuse much larger canvases


def picture_bytes(figure: go.Figure, suffix: str) -> bytes:
    if suffix == ".html":
        config = {"displaylogo": False, "typesetMath": False, "displayModeBar": False}
        return figure.to_html(include_plotlyjs=True, config=config).encode(errors="replace")

    import kaleido
    from kaleido.errors import BrowserClosedError, BrowserFailedError, ChromeNotFoundError

    width, height = figure.layout.width or 720, figure.layout.height or 480
    scale = print_scale(width, height) if suffix == ".png" else 1
    options = {"format": suffix[1:], "width": width, "height": height, "scale": scale}
    try:
        # MathJax would come from a CDN, and would read $5$ as a formula.
        drawing = kaleido.calc_fig(figure, opts=options, kopts={"mathjax": False})
        with ThreadPoolExecutor() as thread:  # a notebook's own thread already has a loop
            return thread.submit(asyncio.run, asyncio.wait_for(drawing, _PATIENCE)).result()
    except ChromeNotFoundError as error:
        raise InputError(
            f"A {suffix} file is drawn by Chrome or Chromium, and neither was found. "
            "Install one, or save as .html.",
            f"{suffix} 文件要由 Chrome 或 Chromium 绘制，但两者都没有找到。"
            "请安装其中之一，或保存为 .html。",
        ) from error
    except (BrowserFailedError, BrowserClosedError, OSError) as error:  # a timeout is one too
        raise InputError(
            f"Chrome failed to draw the {suffix} file, as it does on a full disk or under a "
            "limit on a file's size (ulimit -f). Mend that, or save as .html.",
            f"Chrome 未能绘制 {suffix} 文件，磁盘已满或文件大小受限（ulimit -f）时会这样。"
            "请先排除这些问题，或保存为 .html。",
        ) from error


def print_scale(width: float, height: float) -> float:
    return min(_PRINT_SCALE, _LONGEST_SIDE / max(width, height))
