"""A figure as a file: PDF, SVG, PNG, or one HTML page that opens offline."""

from __future__ import annotations

import asyncio
import io
import re
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from PIL import Image

from ..errors import InputError
from . import paper
from .drawing import Drawing
from .theme import TEMPLATES
from .vector import vectorised

if TYPE_CHECKING:
    import plotly.graph_objects as go

SUFFIXES = (*paper.VECTOR_SUFFIXES, ".png", ".html")

_PRINT_SCALE = 4  # 480 pixels become 16 cm at 300 dpi
_DPI = 600  # of a PNG with a given width
_PATIENCE = 90  # seconds; a Chrome that cannot write may never answer
_LONGEST_SIDE = 8000  # pixels; browsers refuse much larger canvases


def page_bytes(figure: go.Figure) -> bytes:
    config = {"displaylogo": False, "typesetMath": False, "displayModeBar": False}
    return figure.to_html(include_plotlyjs=True, config=config).encode(errors="replace")


def picture_bytes(drawing: Drawing, suffix: str, width_cm: float | None = None) -> bytes:
    """The whole drawing is scaled to `width_cm`."""
    across, down = paper.size_cm(drawing, width_cm)
    if suffix == ".svg":
        size = f'width="{across:g}cm" height="{down:g}cm"'.encode()
        svg = _drawn(vectorised(drawing), suffix, 1)
        return re.sub(rb'width="[^"]*" height="[^"]*"', size, svg, count=1)
    width, height = drawing.layout["width"], drawing.layout["height"]
    if suffix == ".pdf":
        pixels = across * paper.PIXELS_PER_CM
        pdf = _drawn(vectorised(drawing), suffix, pixels / width)
        return _trimmed(pdf, pixels * paper.POINTS_PER_PIXEL)
    if width_cm is None:
        return _drawn(drawing, suffix, print_scale(width, height))
    scale = print_scale(width, height, width_cm / 2.54 * _DPI / width)
    image, file = Image.open(io.BytesIO(_drawn(drawing, suffix, scale))), io.BytesIO()
    image.save(file, "PNG", dpi=(image.width * 2.54 / width_cm,) * 2)
    return file.getvalue()


def print_scale(width: float, height: float, wanted: float = _PRINT_SCALE) -> float:
    return min(wanted, _LONGEST_SIDE / max(width, height))


def _trimmed(pdf: bytes, points: float) -> bytes:
    """Chrome rounds a page's width. The new entry is as long as the old, so offsets stay right."""

    def exact(found: re.Match[bytes]) -> bytes:
        box = b"/MediaBox[0 0 %.2f %s]" % (points, found[1])
        return box.ljust(len(found[0])) if len(box) <= len(found[0]) else found[0]

    return re.sub(rb"\n/MediaBox \[0 0 [\d.]+ ([\d.]+)\]\n", exact, pdf, count=1)


def _drawn(drawing: Drawing, suffix: str, scale: float) -> bytes:
    import kaleido
    from kaleido import errors

    layout = {"template": TEMPLATES["light"], **drawing.layout}
    options = {"format": suffix[1:], "width": layout["width"], "height": layout["height"]}
    try:
        # MathJax would come from a CDN, and would read $5$ as a formula.
        work = kaleido.calc_fig(
            {"data": drawing.data, "layout": layout},
            opts=options | {"scale": scale},
            kopts={"mathjax": False},
        )
        with ThreadPoolExecutor() as thread:  # a notebook's own thread already has a loop
            return thread.submit(asyncio.run, asyncio.wait_for(work, _PATIENCE)).result()
    except errors.ChromeNotFoundError as error:
        raise InputError(
            f"A {suffix} file is drawn by Chrome or Chromium, and neither was found. "
            "Install one, or save as .html.",
            f"{suffix} 文件要由 Chrome 或 Chromium 绘制，但两者都没有找到。"
            "请安装其中之一，或保存为 .html。",
        ) from error
    except (errors.BrowserFailedError, errors.BrowserClosedError, OSError) as error:  # or a timeout
        raise InputError(
            f"Chrome failed to draw the {suffix} file, as it does on a full disk or under a "
            "limit on a file's size (ulimit -f). Mend that, or save as .html.",
            f"Chrome 未能绘制 {suffix} 文件，磁盘已满或文件大小受限（ulimit -f）时会这样。"
            "请先排除这些问题，或保存为 .html。",
        ) from error
