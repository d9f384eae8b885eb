"""Figures of attention weights."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ..analysis.summaries import norm_slice, rollout_slice
from ..drawings import bars
from ..drawings import heads as head_figures
from ..drawings import heatmap as heatmaps
from ..drawings import lines as line_figures
from ..errors import InputError
from ..trace import Trace
from ..trace.slices import foreign_slice, map_slice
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
    shown = map_slice(trace, name, layer, head, words=words)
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
    """Weights from elsewhere: an array or tensor (queries, keys), or one for each word."""
    return map_figure(foreign_slice(values, queries, keys, allowed), language, title)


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
        map_slice(each, *place(each, name, layer, head), words=words) for each in (trace, baseline)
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
    return map_figure(rollout_slice(trace, name, layer, words), language, positions=not words)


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
    shown = norm_slice(trace, name, layer, head, projection, words)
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
    shown = map_slice(trace, *place(trace, name, layer, head), words=words)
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
    slices = [
        map_slice(each, *place(each, name, layer, head), words=words)
        for each in (trace, hard)
        if each
    ]
    if slices[0].keys != slices[-1].keys:
        raise InputError("The two traces have different tokens. Run both on the same text.")
    shares = [each.received() for each in slices]
    drawn = bars.word_bars(
        slices[0].keys, shares[0], shares[1] if hard else None, known_language(language)
    )
    return finished(drawn, language)
