"""Saving a figure, a trace's viewer, or the table of a comparison."""

from __future__ import annotations

import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from ..drawings import export, notebook, paper
from ..drawings.drawing import Drawing
from ..errors import InputError, quoted
from ..saving import write_whole
from ..tables import spreadsheets
from ..text.language import Language
from ..trace import Trace
from .comparisons import comparison
from .shared import check_language

if TYPE_CHECKING:
    import plotly.graph_objects as go


def save(
    figure: go.Figure | Trace | pd.DataFrame,
    path: str | os.PathLike[str],
    *,
    width_cm: float | None = None,
    language: Language = "en",
) -> None:
    """By extension: the picture as .pdf, .svg, .png or .html, or its numbers as .csv or .xlsx.

    A trace saves as .html: its viewer. The table of `ac.compare` saves as .csv, .xlsx, .md or
    .tex. `language` is for those two, and `width_cm` for .pdf, .svg and .png.
    """
    paper.check_width(width_cm)
    check_language(language)
    if isinstance(figure, Trace):
        content = _viewer(figure, Path(path), language)
    elif isinstance(figure, pd.DataFrame):
        from ..analysis.comparison import report  # imports SciPy

        frame = comparison(figure)
        content = report.table_bytes(frame, _suffix(Path(path), report.SUFFIXES), language)
    else:
        content = _figure(figure, Path(path), width_cm)
    write_whole(Path(path), content)


def _viewer(trace: Trace, path: Path, language: Language) -> bytes:
    if path.suffix.lower() != ".html":
        raise InputError(
            "A trace's viewer saves as .html. For a picture, draw one first, as with "
            "ac.plot.heatmap(trace); for the trace itself, use trace.save.",
            "记录的查看器只能保存为 .html。要保存图片，请先画图，例如 ac.plot.heatmap(trace)；"
            "要保存记录本身，请用 trace.save。",
        )
    return notebook.page(trace, language).encode()


def _figure(figure: go.Figure, path: Path, width_cm: float | None) -> bytes:
    if not hasattr(figure, "to_html"):
        raise InputError(
            f"This saves a figure from ac.plot, not {quoted(figure)}.",
            f"这里保存的是 ac.plot 画出的图，不能是 {quoted(figure)}。",
        )
    drawing: Drawing | None = getattr(figure, "_drawing", None)
    numbers = spreadsheets.SUFFIXES if drawing and drawing.numbers else ()
    suffix = _suffix(path, export.SUFFIXES + numbers)
    if drawing and suffix in numbers:
        return spreadsheets.table_bytes(suffix, *drawing.table())
    if suffix == ".html":
        return export.page_bytes(figure)
    shown = _specs(figure, width_cm)
    for caution in paper.cautions(shown, suffix, width_cm):
        warnings.warn(caution, stacklevel=3)
    return export.picture_bytes(shown, suffix, width_cm)


def _specs(figure: go.Figure, width_cm: float | None) -> Drawing:
    """Laid out anew for the width, unless that would lose what the user has changed in it."""
    laid_out = getattr(figure, "_laid_out", None)
    if width_cm and laid_out and laid_out().plotly().to_json() == figure.to_json():
        return laid_out(width=paper.layout_width(width_cm))
    layout = {"width": 720, "height": 480} | figure.layout.to_plotly_json()
    return Drawing([trace.to_plotly_json() for trace in figure.data], layout)


def _suffix(path: Path, offered: Sequence[str]) -> str:
    if path.suffix.lower() not in offered:
        raise InputError(
            f"This cannot be saved as {quoted(path.name)}. "
            f"End the name in one of: {', '.join(offered)}.",
            f"它不能保存为 {quoted(path.name)}。文件名应以其中之一结尾：{'、'.join(offered)}。",
        )
    return path.suffix.lower()
