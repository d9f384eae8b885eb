"""Figures of attention weights."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ..analysis.summaries import norm_slice, rollout_slice
from ..drawings import bars
from ..drawings import heads as head_figures
from ..drawings import heatmap as heatmaps
from ..drawings import lines as line_figures
from ..drawings.wording import say
from ..errors import InputError, quoted
from ..text.language import Language
from ..trace import Trace
from ..trace.slices import different_tokens, foreign_slice, map_slice, read_as, zoomed
from .shared import chosen_head, finished, map_figure, recorded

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
    sentences: bool | None = None,
    zoom: tuple[int, int] | None = None,
    hide_special: bool = False,
    language: Language = "en",
) -> go.Figure:
    """One map, with its masked cells hatched. A long text's is by sentences, unless told not to.

    `zoom` shows the words of one sentence against those of another.
    """
    name, layer, head = chosen_head(trace, name, layer, head)
    sentences = bool(trace[name].kept) and not words if sentences is None else sentences
    if zoom is None:
        shown = map_slice(trace, name, layer, head, words=words, sentences=sentences)
    elif isinstance(zoom, tuple | list) and len(zoom) == 2:
        shown = zoomed(trace, name, layer, head, zoom)
    else:
        raise InputError(
            f"zoom takes the numbers of two sentences, as in (5, 2): {quoted(zoom)}.",
            f"zoom 应是两个句子的序号，例如 (5, 2)；收到的是 {quoted(zoom)}。",
        )
    pieces = not (words or sentences or zoom or hide_special)
    shown, share = shown.without_special_tokens() if hide_special else (shown, None)
    drawn = heatmaps.heatmap(shown, language=language, positions=pieces)
    if share is not None:
        hidden = say("without_special", language, share=share)
        drawn = replace(drawn, subtitle=f"{drawn.subtitle} · {hidden}")
    return finished(drawn, language)


def weights(
    values: Any,
    queries: Sequence[object],
    keys: Sequence[object] | None = None,
    allowed: Any = None,
    *,
    title: str = "",
    language: Language = "en",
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
    language: Language = "en",
) -> go.Figure:
    """The change from `baseline`, which read the same tokens."""
    one, other = (
        map_slice(each, *chosen_head(each, name, layer, head), words=words)
        for each in (trace, read_as(baseline, trace))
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
    language: Language = "en",
) -> go.Figure:
    """Self-attention multiplied through the layers up to `layer`."""
    name, layer, _ = chosen_head(trace, name, layer)
    if name not in ("encoder", "decoder"):
        raise InputError(
            f"Rollout needs self-attention, not {name}. Use encoder or decoder.",
            f"Rollout 需要自注意力，不能是 {name}。请使用 encoder 或 decoder。",
        )
    return map_figure(rollout_slice(trace, name, layer, words), language, positions=not words)


def norms(
    model: Model,
    trace: Trace,
    name: str | None = None,
    layer: int = -1,
    head: int | None = None,
    *,
    words: bool = False,
    language: Language = "en",
) -> go.Figure:
    """Weights times the size of what each key adds. The trace needs `detail=["v"]`."""
    name, layer, head = chosen_head(trace, name, layer, head)
    recorded(trace, name, layer, "v")
    if (projection := model.output_projection(name, layer)) is None:
        raise InputError(
            f"{model.name} has no output projection in {name}. Use heatmap.",
            f"{model.name} 的 {name} 没有输出投影。请改用 heatmap。",
        )
    shown = norm_slice(trace, name, layer, head, projection, words)
    return map_figure(shown, language, positions=not words)


def lines(
    trace: Trace,
    name: str | None = None,
    layer: int = -1,
    head: int | None = None,
    *,
    words: bool = False,
    hide_special: bool = False,
    language: Language = "en",
) -> go.Figure:
    """One map as lines from queries to keys."""
    shown = map_slice(trace, *chosen_head(trace, name, layer, head), words=words)
    shown = shown.without_special_tokens()[0] if hide_special else shown
    return finished(line_figures.lines(shown, language), language)


def heads(trace: Trace, name: str | None = None, *, language: Language = "en") -> go.Figure:
    """Every layer and head as a thumbnail."""
    name = chosen_head(trace, name)[0]
    muted = trace.intervention.muted_in(name)
    drawn = head_figures.thumbnails(trace.shortened()[name], None, muted, language)
    return finished(drawn, language, read=trace)


def received(
    trace: Trace,
    hard: Trace | None = None,
    name: str | None = None,
    layer: int = -1,
    head: int | None = None,
    *,
    words: bool = True,
    language: Language = "en",
) -> go.Figure:
    """The attention that each word receives, and below it the same in the run `hard`."""
    slices = [
        map_slice(each, *chosen_head(each, name, layer, head), words=words)
        for each in (trace, hard and read_as(hard, trace))
        if each
    ]
    if slices[0].keys != slices[-1].keys:
        raise different_tokens(*slices)
    shares = [each.received() for each in slices]
    drawn = bars.word_bars(slices[0].keys, shares[0], shares[1] if hard else None, language)
    return finished(drawn, language, read=trace)
