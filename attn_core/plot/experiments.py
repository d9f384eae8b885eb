"""Figures of the tables that experiments return."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from ..analysis import patching
from ..drawings import experiments
from ..drawings.drawing import Drawing
from ..errors import InputError, quoted
from ..text.language import Language
from ..text.tokens import Axis, Token
from ..trace.future import remark_on
from .shared import check_language, finished

if TYPE_CHECKING:
    import plotly.graph_objects as go

    from ..models.base import Model


def head_effects(
    model: Model | pd.DataFrame,
    text: Any = None,
    name: str | None = None,
    *,
    language: Language = "en",
    **options: Any,
) -> go.Figure:
    """The result of `ac.head_effects`; or give that function's arguments instead."""
    check_language(language)  # before the long work
    if not isinstance(model, pd.DataFrame):
        options.setdefault("map", name)
        model = patching.head_effects(model, text, **options)
    frame = _result(model, "head_effects", "layer", "head")
    return _finished(experiments.head_map(frame, language=language), frame, language)


def knockout(frame: pd.DataFrame, *, language: Language = "en") -> go.Figure:
    """The result of `ac.knockout`."""
    frame = _result(frame, "knockout", "first_layer", "last_layer")
    return _finished(experiments.layer_bars(frame, language), frame, language)


def link_effects(frame: pd.DataFrame, *, language: Language = "en") -> go.Figure:
    """The result of `ac.link_effects`."""
    frame = _result(frame, "link_effects", "query_position", "query", "key_position", "key")

    def axis(name: str) -> Axis:
        words = dict(zip(frame[f"{name}_position"], frame[name], strict=True))
        labels = (str(words.get(at, "")) for at in range(max(words) + 1))
        return Axis("", tuple(Token(each, "text", at, at + 1) for at, each in enumerate(labels)))

    drawn = experiments.link_map(frame, axis("query"), axis("key"), language)
    return _finished(drawn, frame, language)


def _finished(drawn: Drawing, frame: pd.DataFrame, language: Language) -> go.Figure:
    if (opening := frame.attrs.get("opens_future")) is not None:
        drawn = replace(drawn, remark=remark_on(opening, language))
    return finished(drawn, language, read=frame.attrs.get("read"))


def _result(frame: Any, function: str, *columns: str) -> pd.DataFrame:
    if not isinstance(frame, pd.DataFrame) or frame.empty or {*columns, "effect"} - set(frame):
        raise InputError(
            f"This draws the table that ac.{function} returns, not {quoted(frame)}.",
            f"这里画的是 ac.{function} 返回的表格，不能是 {quoted(frame)}。",
        )
    return frame
