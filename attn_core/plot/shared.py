"""Checking the arguments that the calls share, and finishing and saving their figures."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..drawings import heatmap as heatmaps
from ..drawings import notebook, pictures
from ..drawings.drawing import Drawing
from ..drawings.standalone import standalone
from ..drawings.wording import cut
from ..errors import InputError, quoted, whole_number
from ..saving import replacing
from ..tables import spreadsheets
from ..text.language import Language
from ..text.tokens import Axis
from ..trace import Trace, main_map
from ..trace.maps import no_attention_in
from ..trace.slices import MapSlice

if TYPE_CHECKING:
    import plotly.graph_objects as go


def save(figure: go.Figure | Trace, path: str | os.PathLike[str]) -> None:
    """By extension: the picture as .png, .svg or .html, or its numbers as .csv or .xlsx.

    A trace saves as .html: its viewer, with all its maps and heads.
    """
    suffix = Path(path).suffix.lower()
    drawing: Drawing | None = getattr(figure, "_drawing", None)
    if isinstance(figure, Trace):
        if suffix != ".html":
            raise InputError(
                "A trace's viewer saves as .html. For a picture, draw one first, as with "
                "ac.plot.heatmap(trace); for the trace itself, use trace.save.",
                "记录的查看器只能保存为 .html。要保存图片，请先画图，例如 ac.plot.heatmap(trace)；"
                "要保存记录本身，请用 trace.save。",
            )
        content = notebook.page(figure).encode()
    elif suffix in pictures.SUFFIXES:
        content = pictures.picture_bytes(figure, suffix)
    elif suffix in spreadsheets.SUFFIXES and drawing and drawing.numbers:
        content = spreadsheets.table_bytes(suffix, *drawing.table())
    else:
        offered = pictures.SUFFIXES + (spreadsheets.SUFFIXES if drawing and drawing.numbers else ())
        raise InputError(
            f"This figure cannot be saved as {quoted(Path(path).name)}. "
            f"End the name in one of: {', '.join(offered)}.",
            f"这张图不能保存为 {quoted(Path(path).name)}。"
            f"文件名应以其中之一结尾：{'、'.join(offered)}。",
        )
    with replacing(path) as file:
        file.write(content)


def finished(
    drawing: Drawing, language: Language, title: str = "", read: Trace | Axis | None = None
) -> go.Figure:
    """`read` is the run or the text that it is about, so that it can say what could mislead."""
    check_language(language)
    if isinstance(read, Trace):
        drawing, read = replace(drawing, trace=read), read.source
    if read and (said := cut(read, language)) and said[0] not in drawing.subtitle:
        lines = [*filter(None, [drawing.title or title, drawing.subtitle]), *said]
        drawing = replace(drawing, title=lines[0], subtitle=" · ".join(lines[1:]))
    figure = standalone(drawing, language, title).plotly()
    figure._drawing = drawing  # for `save`
    return figure


def map_figure(shown: MapSlice, language: Language, title: str = "", **options: Any) -> go.Figure:
    drawn = heatmaps.heatmap(shown, language=language, **options)
    return finished(drawn, language, title)


def check_language(language: str) -> None:
    if language not in ("en", "zh"):
        raise InputError(
            f"language is en or zh, not {quoted(language)}.",
            f"language 应是 en 或 zh，不能是 {quoted(language)}。",
        )


def chosen_head(
    trace: Trace, name: str | None, layer: int = -1, head: int | None = None
) -> tuple[str, int, int | None]:
    """The map's name, and the layer and head counted from 0."""
    if not isinstance(trace, Trace):
        raise InputError(
            f"This needs a trace from model.run, not {quoted(trace)}.",
            f"这里需要 model.run 返回的记录，不能是 {quoted(trace)}。",
        )
    name = main_map(trace.maps) if name is None else name
    layers, count = trace[name].weights.shape[:2]
    attending = trace[name].layers
    layer = whole_number("layer", layer, -layers, layers - 1)
    layer = attending[max(layer, -len(attending))] if layer < 0 else layer
    if layer not in attending:
        raise no_attention_in(layer, attending)
    return name, layer, None if head is None else whole_number("head", head, 0, count - 1)


def recorded(trace: Trace, name: str, layer: int, stage: str) -> np.ndarray:
    if (name, layer, stage) not in trace.detail:
        kept = [each for *at, each in trace.detail if at == [name, layer]]
        raise InputError(
            f"The trace has no {quoted(stage)} in layer {layer} of {name}. "
            + (f"It has: {', '.join(kept)}." if kept else "Run the model with detail=True."),
            f"记录中 {name} 的第 {layer} 层没有 {quoted(stage)}。"
            + (f"它有：{'、'.join(kept)}。" if kept else "请用 detail=True 运行模型。"),
        )
    return trace.detail[name, layer, stage]
