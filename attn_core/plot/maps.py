"""Figures of attention weights."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ..analysis.sheet import foreign_sheet, sheet
from ..analysis.summaries import norm_sheet, rollout_sheet
from ..errors import InputError
from ..figures import bars
from ..figures import heads as head_figures
from ..figures import heatmap as heatmaps
from ..figures import lines as line_figures
from ..trace import Trace
from .shared import finished, known_language, map_figure, place, recorded

if TYPE_CHECKING:
    import plotly.graph_objects as go

    from ..models.base import Model


def heatmap(
    trace: Trace,
    name: str | None = None,
    layer: int = -1,
    head: int | None = None,
    *,
    words: bool = False,
    language: str = "en",
) -> go.Figure:
    """One map, with its masked cells hatched."""
    name, layer, head = place(trace, name, layer, head)
    shown = sheet(trace, name, layer, head, words=words)
    produced = trace.prediction.steps if name == "cross" and not words else ()
    return map_figure(shown, language, positions=not words, steps=produced)


def weights(
    values: Any,
    queries: Sequence[object],
    keys: Sequence[object] | None = None,
    allowed: Any = None,
    *,
    title: str = "",
    language: str = "en",
) -> go.Figure:
    """Weights from elsewhere: an array or tensor (queries, keys), and its labels."""
    return map_figure(foreign_sheet(values, queries, keys, allowed), language, title)


def difference(
    trace: Trace,
    baseline: Trace,
    name: str | None = None,
    layer: int = -1,
    head: int | None = None,
    *,
    words: bool = False,
    language: str = "en",
) -> go.Figure:
    """The change from `baseline`, which read the same tokens."""
    one, other = (
        sheet(each, *place(each, name, layer, head), words=words) for each in (trace, baseline)
    )
    change = one.minus(other)
    limit = heatmaps.difference_limit([change])
    return map_figure(change, language, scale="difference", limit=limit, positions=not words)


def rollout(
    trace: Trace,
    name: str | None = None,
    layer: int = -1,
    *,
    words: bool = False,
    language: str = "en",
) -> go.Figure:
    """Self-attention multiplied through the layers up to `layer`."""
    name, layer, _ = place(trace, name, layer)
    if name not in ("encoder", "decoder"):
        raise InputError(f"Rollout needs self-attention, not {name}. Use encoder or decoder.")
    return map_figure(rollout_sheet(trace, name, layer, words), language, positions=not words)


def norms(
    model: Model,
    trace: Trace,
    name: str | None = None,
    layer: int = -1,
    head: int | None = None,
    *,
    words: bool = False,
    language: str = "en",
) -> go.Figure:
    """Weights times the size of what each key adds. The trace needs `detail=["v"]`."""
    name, layer, head = place(trace, name, layer, head)
    recorded(trace, name, layer, "v")
    if (projection := model.output_projection(name, layer)) is None:
        raise InputError(f"{model.name} has no output projection in {name}. Use heatmap.")
    shown = norm_sheet(trace, name, layer, head, projection, words)
    return map_figure(shown, language, positions=not words)


def lines(
    trace: Trace,
    name: str | None = None,
    layer: int = -1,
    head: int | None = None,
    *,
    words: bool = False,
    language: str = "en",
) -> go.Figure:
    """One map as lines from queries to keys."""
    shown = sheet(trace, *place(trace, name, layer, head), words=words)
    return finished(line_figures.lines(shown, known_language(language)), language)


def heads(trace: Trace, name: str | None = None, *, language: str = "en") -> go.Figure:
    """Every layer and head as a thumbnail."""
    name = place(trace, name)[0]
    muted = trace.intervention.muted_places(name)
    return finished(
        head_figures.thumbnails(trace[name], None, muted, known_language(language)), language
    )


def received(
    trace: Trace,
    hard: Trace | None = None,
    name: str | None = None,
    layer: int = -1,
    head: int | None = None,
    *,
    words: bool = True,
    language: str = "en",
) -> go.Figure:
    """The attention that each word receives, and below it the same in the run `hard`."""
    sheets = [
        sheet(each, *place(each, name, layer, head), words=words) for each in (trace, hard) if each
    ]
    if sheets[0].keys != sheets[-1].keys:
        raise InputError("The two traces have different tokens. Run both on the same text.")
    shares = [each.received() for each in sheets]
    drawn = bars.word_bars(
        sheets[0].keys, shares[0], shares[1] if hard else None, known_language(language)
    )
    return finished(drawn, language)
