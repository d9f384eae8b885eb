"""Figures that lie over a picture."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ..analysis.sweep import positions_along
from ..drawings import overlay as drawings
from ..masks.extents import extent_of
from ..text.language import Language
from ..trace import Trace
from ..trace.overlays import overlay_of, patches_in
from .shared import chosen_head, finished

if TYPE_CHECKING:
    import plotly.graph_objects as go


def overlay(
    trace: Trace,
    layer: int = -1,
    head: int | None = None,
    *,
    at: Any = None,
    language: Language = "en",
) -> go.Figure:
    """Where the class token looks, or an answer. `at` names other queries: a box or words."""
    chosen_head(trace, None)
    name, layer, head = chosen_head(trace, patches_in(trace)[0], layer, head)
    queries = None
    if at is not None:
        axis = trace[name].query_axis
        queries = positions_along(axis, extent_of(axis), "at", at)
    return finished(drawings.overlay(overlay_of(trace, layer, head, queries), language), language)
