"""The figure of the table that `ac.compare` returns."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import pandas as pd

from ..drawings import intervals as drawings
from ..errors import InputError, quoted
from ..text.language import Language
from .shared import check_language, finished

if TYPE_CHECKING:
    import plotly.graph_objects as go


def intervals(frame: pd.DataFrame, *, language: Language = "en") -> go.Figure:
    """Each row's accuracy, with its interval."""
    from ..analysis.comparison.report import charted  # imports SciPy

    check_language(language)
    return finished(drawings.intervals(*charted(comparison(frame), language), language), language)


def comparison(frame: Any) -> pd.DataFrame:
    needed = {"model", "change", "texts", "accuracy", "low", "high", "macro_f1", "flips"}
    is_ours = isinstance(frame, pd.DataFrame) and "captions" in frame.attrs
    if not is_ours or frame.empty or {*needed, "p", "p_adjusted"} - set(frame):
        raise InputError(
            f"This takes the table that ac.compare returns, with its columns, not {quoted(frame)}.",
            f"这里需要 ac.compare 返回的表格（列不能缺），不能是 {quoted(frame)}。",
        )
    return frame
