"""Figures of the tables that experiments return."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..analysis import patching
from ..drawings import experiments
from ..drawings.wording import say
from ..errors import InputError, listed, quoted
from ..text.language import Language
from ..text.tokens import Axis, Token
from ..trace.slices import as_array
from .shared import check_language, finished

if TYPE_CHECKING:
    import plotly.graph_objects as go

    from ..models.base import Model

_MOST = 256  # layers, and heads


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
    return finished(experiments.head_map(frame, language=language), language)


def head_grid(
    values: Any, *, title: str = "", value: str | None = None, language: Language = "en"
) -> go.Figure:
    """A number for each head: an array (layers, heads), or a table such as `ac.head_changes`'s.

    A table has the columns layer, head and one more, or else `value` names the one to draw.
    """
    if not isinstance(values, pd.DataFrame):
        value = value or say("value", language)
        values = _by_head(values, value)
    frame, value = _checked_heads(values, value)
    drawn = experiments.head_grid(frame, value, language=language)
    return finished(drawn, language, title=title or drawn.title)


def knockout(frame: pd.DataFrame, *, language: Language = "en") -> go.Figure:
    """The result of `ac.knockout`."""
    frame = _result(frame, "knockout", "first_layer", "last_layer")
    return finished(experiments.layer_bars(frame, language), language)


def link_effects(frame: pd.DataFrame, *, language: Language = "en") -> go.Figure:
    """The result of `ac.link_effects`."""
    frame = _result(frame, "link_effects", "query_position", "query", "key_position", "key")

    def axis(name: str) -> Axis:
        words = dict(zip(frame[f"{name}_position"], frame[name], strict=True))
        labels = (str(words.get(at, "")) for at in range(max(words) + 1))
        return Axis("", tuple(Token(each, "text", at, at + 1) for at, each in enumerate(labels)))

    drawn = experiments.link_map(frame, axis("query"), axis("key"), language)
    return finished(drawn, language)


def _by_head(values: Any, name: str) -> pd.DataFrame:
    try:
        table = as_array(values).astype(float)
        layers, heads = np.indices(table.shape).reshape(table.ndim, -1)
    except (ValueError, TypeError) as error:
        raise InputError(
            f"This takes numbers of shape (layers, heads), or a table, not {quoted(values)}.",
            f"这里需要形状为 (层数, 头数) 的数字或一张表格，不能是 {quoted(values)}。",
        ) from error
    return pd.DataFrame({"layer": layers, "head": heads, name: table.ravel()})


def _checked_heads(frame: pd.DataFrame, value: str | None) -> tuple[pd.DataFrame, str]:
    """With numbers for numbers, and the name of the column to draw."""
    frame = frame.rename(columns=str)
    others = [name for name in frame if name not in ("layer", "head")]
    value = others[0] if value is None and len(others) == 1 else value
    if value is None or value not in others or {"layer", "head"} - set(frame):
        raise InputError(
            "The table needs the columns layer, head and one more, or else value must name one. "
            f"It has {listed(list(frame))}.",
            "表格应有 layer、head 和另外一列，否则请用 value 指定一列。"
            f"它现有的列：{listed(list(frame))}。",
        )
    found = frame[["layer", "head", value]].apply(pd.to_numeric, errors="coerce").astype(float)
    places, numbers = found[["layer", "head"]], found[value][frame[value].notna()]
    if not places.isin(range(_MOST)).all(axis=None) or places.duplicated().any():
        raise InputError(
            f"layer and head are whole numbers from 0 to {_MOST - 1}, with one row for each head. "
            "Of several rows, take the mean first.",
            f"layer 和 head 应是 0 到 {_MOST - 1} 的整数，每个头只占一行。有多行时请先取平均。",
        )
    if numbers.empty or not np.isfinite(numbers).all():
        raise InputError(
            f"{quoted(value)} must hold finite numbers. Leave a head without one blank.",
            f"{quoted(value)} 应是有限的数字。没有数值的头请留空。",
        )
    found = found.astype({"layer": int, "head": int})
    found.attrs = frame.attrs
    return found, value


def _result(frame: Any, function: str, *columns: str) -> pd.DataFrame:
    if not isinstance(frame, pd.DataFrame) or frame.empty or {*columns, "effect"} - set(frame):
        raise InputError(
            f"This draws the table that ac.{function} returns, not {quoted(frame)}.",
            f"这里画的是 ac.{function} 返回的表格，不能是 {quoted(frame)}。",
        )
    return frame
