"""Checking the arguments that the calls share, and finishing their figures."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from ..drawings import heatmap as heatmaps
from ..drawings.drawing import Drawing
from ..drawings.overlay import overlay
from ..drawings.standalone import standalone
from ..errors import InputError, quoted, whole_number
from ..text.language import Language
from ..trace import Trace, main_map
from ..trace.maps import no_attention_in
from ..trace.overlays import laid_over, picture_map
from ..trace.slices import MapSlice

if TYPE_CHECKING:
    import plotly.graph_objects as go


def finished(drawing: Drawing, language: Language, **about: Any) -> go.Figure:
    """`about` sets fields of the drawing, such as its title or its trace."""
    check_language(language)
    drawing = replace(drawing, **about)
    figure = standalone(drawing, language).plotly()
    # For `save`: its numbers, and the same figure for another width.
    figure._drawing, figure._laid_out = drawing, partial(standalone, drawing, language)
    return figure


def lies_over_picture(trace: Trace, name: str | None, words: bool) -> bool:
    """Asking for words gets the matrix, where there is a text beside the picture."""
    name = chosen_head(trace, name)[0]
    return name == picture_map(trace) and not (words and trace.text)


def map_figure(shown: MapSlice, language: Language, words: bool, **options: Any) -> go.Figure:
    if shown.origin and lies_over_picture(*shown.origin[:2], words):
        drawn = overlay(laid_over(shown), language, signed=shown.baseline is not None)
        return finished(drawn, language, baseline=shown.baseline)
    drawn = heatmaps.heatmap(shown, language=language, positions=not words, **options)
    return finished(drawn, language)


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
