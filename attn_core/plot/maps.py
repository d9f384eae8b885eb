"""Figures of attention weights."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ..analysis.summaries import norm_slice, rollout_slice
from ..drawings import bars
from ..drawings import heads as head_figures
from ..drawings import heatmap as heatmaps
from ..drawings import lines as line_figures
from ..drawings import panels as panel_figures
from ..drawings.overlay import overlay
from ..drawings.small_overlays import small_overlays
from ..drawings.wording import run_of, say
from ..errors import InputError, quoted, several, whole_number
from ..text.language import Language
from ..trace import Trace
from ..trace.overlays import laid_over, picture_map
from ..trace.slices import MapSlice, different_tokens, foreign_slice, map_slice, read_as, zoomed
from .shared import chosen_head, finished, lies_over_picture, map_figure, recorded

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
    hidden = "" if share is None else say("without_special", language, share=share)
    return finished(drawn, language, subtitle=hidden)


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
    drawn = heatmaps.heatmap(foreign_slice(values, queries, keys, allowed), language=language)
    return finished(drawn, language, title=title)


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
    one = map_slice(trace, *chosen_head(trace, name, layer, head), words=words)
    chosen = chosen_head(baseline, name, layer, head)
    change = one.minus(map_slice(read_as(baseline, trace), *chosen, words=words))
    limit = heatmaps.difference_limit([change])
    return map_figure(change, language, words, scale="difference", limit=limit)


def panels(
    traces: Sequence[Trace] | Mapping[str, Trace],
    name: str | None = None,
    layer: int = -1,
    head: int | None = None,
    *,
    titles: Sequence[str | None] | None = None,
    words: bool = False,
    difference: bool = False,
    columns: int | None = None,
    language: Language = "en",
) -> go.Figure:
    """Several runs as panels (a), (b), (c) on one colour scale. A dict's keys are their titles.

    With `difference`, the later panels show their change from (a). Pictures get overlays.
    """
    listed = several(traces.values() if isinstance(traces, Mapping) else traces)
    most = panel_figures.MOST_PANELS
    if not 1 <= len(listed) <= most:
        raise InputError(
            f"A figure has 1 to {most} panels, not {len(listed)}. Give a list of that many traces.",
            f"一张图可以有 1 到 {most} 个分图，不能是 {len(listed)} 个。请给出相应数量的记录。",
        )
    if titles is None:
        titles = list(traces) if isinstance(traces, Mapping) else [None] * len(listed)
    named = [None if each is None else str(each) for each in several(titles)]
    if len(named) != len(listed):
        raise InputError(
            f"There are {len(listed)} traces and {len(named)} titles. Give one for each.",
            f"记录有 {len(listed)} 份，而标题有 {len(named)} 个。每份记录应各有一个。",
        )
    if columns is not None:
        columns = whole_number("columns", columns, 1, most)

    over = all(lies_over_picture(trace, name, words) for trace in listed)
    slices: list[MapSlice] = []
    for trace in listed:
        chosen, subtracts = chosen_head(trace, name, layer, head), difference and bool(slices)
        sentences = bool(trace[chosen[0]].kept) and not (words or over)
        read = read_as(trace, listed[0]) if subtracts else trace
        shown = map_slice(read, *chosen, words=words, sentences=sentences)
        slices.append(shown.minus(slices[0]) if subtracts else shown)
    if over:
        drawn = panel_figures.overlay_panels(slices, named, language=language, columns=columns)
    else:
        drawn = panel_figures.panels(
            slices, named, language=language, columns=columns, positions=not words
        )
    return finished(drawn, language)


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
    return map_figure(rollout_slice(trace, name, layer, words), language, words)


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
    return map_figure(shown, language, words)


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
    if name == picture_map(trace):
        return finished(small_overlays(trace, None, language), language)
    muted = trace.intervention.muted_in(name)
    drawn = head_figures.thumbnails(trace.shortened()[name], None, muted, language)
    return finished(drawn, language, trace=trace)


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
    """The attention that each word or patch receives, and the same in the run `hard`."""
    slices = [
        map_slice(each, *chosen_head(each, name, layer, head), words=words)
        for each in (trace, hard and read_as(hard, trace))
        if each
    ]
    if slices[0].keys != slices[-1].keys:
        raise different_tokens(*slices)
    if all(lies_over_picture(each, name, words) for each in (trace, hard or trace)):
        rows = range(min(len(each.queries) for each in slices))
        if hard is None:
            return finished(overlay(laid_over(slices[0], rows), language), language)
        drawn = panel_figures.overlay_panels(slices, language=language, queries=rows)
        return finished(drawn, language)
    shares = [each.received() for each in slices]
    title = f"{say('received.title', language)} · {heatmaps.title(slices[0], language)}"
    if hard is None:
        drawn = bars.word_bars(slices[0].keys, shares[0], None, language)
        return finished(drawn, language, title=title, trace=trace)
    hardened = hard.intervention.hard and not trace.intervention.hard
    names = [say(each, language) for each in ("soft", "hard")] if hardened else ["(a)", "(b)"]
    above, below = (
        say("named.run", language, name=label, run=run_of(each, language))
        for label, each in zip(names, (trace, hard), strict=True)
    )
    drawn = bars.word_bars(slices[0].keys, shares[0], shares[1], language, names)
    return finished(drawn, language, title=title, trace=trace, run=above, subtitle=below)
