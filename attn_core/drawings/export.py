"""A figure as a file: PDF, SVG, PNG, or one HTML page that opens offline."""

from __future__ import annotations

import asyncio
import base64
import io
import re
from collections.abc import Awaitable
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any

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
_SHEET = (
    "<!doctype html><title>Figure</title>"
    "<style>svg { position: fixed; top: 0; left: 0; font-variant-ligatures: none }</style>"
)


def page_bytes(figure: go.Figure) -> bytes:
    config = {"displaylogo": False, "typesetMath": False, "displayModeBar": False}
    return figure.to_html(include_plotlyjs=True, config=config).encode(errors="replace")


def picture_bytes(drawing: Drawing, suffix: str, width_cm: float | None = None) -> bytes:
    """The whole drawing is scaled to `width_cm`."""
    width, height = drawing.layout["width"], drawing.layout["height"]
    if suffix in paper.VECTOR_SUFFIXES:
        work = _vector(vectorised(drawing), suffix, *paper.size_cm(drawing, width_cm))
        return _by_chrome(work, suffix)
    wanted = width_cm / 2.54 * _DPI / width if width_cm else _PRINT_SCALE
    png = _by_chrome(_png(drawing, print_scale(width, height, wanted)), suffix)
    if width_cm is None:
        return png
    image, file = Image.open(io.BytesIO(png)), io.BytesIO()
    image.save(file, "PNG", dpi=(image.width * 2.54 / width_cm,) * 2)
    return file.getvalue()


def print_scale(width: float, height: float, wanted: float = _PRINT_SCALE) -> float:
    return min(wanted, _LONGEST_SIDE / max(width, height))


def _browser() -> Any:
    import kaleido

    # MathJax would come from a CDN, and would read $5$ as a formula.
    return kaleido.Kaleido(mathjax=False)


async def _drawn(browser: Any, drawing: Drawing, **options: Any) -> bytes:
    layout = {"template": TEMPLATES["light"], **drawing.layout}
    options |= {"width": layout["width"], "height": layout["height"]}
    return await browser.calc_fig({"data": drawing.data, "layout": layout}, opts=options)


async def _png(drawing: Drawing, scale: float) -> bytes:
    async with _browser() as browser:
        return await _drawn(browser, drawing, format="png", scale=scale)


async def _vector(drawing: Drawing, suffix: str, across: float, down: float) -> bytes:
    async with _browser() as browser:
        svg = await _drawn(browser, drawing, format="svg", scale=1)
        size = f'width="{across:g}cm" height="{down:g}cm"'.encode()
        svg = re.sub(rb'width="[^"]*" height="[^"]*"', size, svg, count=1)
        return svg if suffix == ".svg" else await _printed(browser, svg, across, down)


async def _printed(browser: Any, svg: bytes, across: float, down: float) -> bytes:
    """Kaleido's own PDF has margins that cut the figure off, and text that copies wrongly."""
    tab = await browser.create_tab("")

    async def ask(command: str, **parameters: Any) -> Any:
        if "error" in (answer := await tab.send_command(command, parameters)):
            raise OSError(answer["error"])
        return answer["result"]

    frame = (await ask("Page.getFrameTree"))["frameTree"]["frame"]["id"]
    await ask("Page.setDocumentContent", frameId=frame, html=_SHEET + svg.decode())
    margins = {f"margin{side}": 0 for side in ("Top", "Bottom", "Left", "Right")}
    sheet = {"paperWidth": across / 2.54, "paperHeight": down / 2.54, "pageRanges": "1"}
    pdf = base64.b64decode((await ask("Page.printToPDF", **sheet, **margins))["data"])
    return _trimmed(pdf, across * paper.PIXELS_PER_CM * paper.POINTS_PER_PIXEL)


def _trimmed(pdf: bytes, points: float) -> bytes:
    """Chrome rounds a page's width. The new entry is as long as the old, so offsets stay right."""

    def exact(found: re.Match[bytes]) -> bytes:
        box = b"/MediaBox[0 0 %.2f %s]" % (points, found[1])
        return box.ljust(len(found[0])) if len(box) <= len(found[0]) else found[0]

    return re.sub(rb"\n/MediaBox \[0 0 [\d.]+ ([\d.]+)\]\n", exact, pdf, count=1)


def _by_chrome(work: Awaitable[bytes], suffix: str) -> bytes:
    from kaleido import errors

    try:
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
