"""One head, or a summary of several, at full size."""

from collections.abc import Iterator

import numpy as np

from attn_core import Trace
from attn_core.analysis.summaries import norm_slice, rollout_slice
from attn_core.drawings import lines
from attn_core.drawings.heatmap import heatmap
from attn_core.drawings.tensors import tensor_picture
from attn_core.trace import LayerHead
from attn_core.trace.slices import MapSlice, map_slice

from ..state import actions
from ..state.actions import Action
from ..state.request import Request
from ..strings import language, t
from . import fields, maps
from .figures import figure
from .layout import caption, heading, notice, row, stack
from .nodes import Node

OPENED = "opened-head"  # the node's key
MAP_HEIGHT = 520
MAX_VECTOR_ROWS = 128


def opening(layer: int, head: int) -> Action:
    return actions.put({"layer": layer, "head": head}) | actions.reveal(OPENED)


def head_view(
    request: Request,
    trace: Trace,
    name: str,
    layer_head: LayerHead,
    projection: np.ndarray | None = None,
) -> Node:
    """With the layer's output `projection`, the weights can be shown by norm too."""
    layer, head = layer_head
    offered = ["weights", *["rollout"] * (name in ("encoder", "decoder"))]
    offered += ["norms"] * (projection is not None)
    summary = fields.segments(
        request, "summary", t("summary"), offered, "weights", lambda each: t(f"summary.{each}")
    )
    form = fields.segments(
        request, "form", t("form"), ("map", "lines"), "map", lambda each: t(f"form.{each}")
    )
    hide = fields.switch(request, "hide_special", t("hide_special"))

    words = maps.by_words(request).value
    if summary.value == "rollout":
        shown = rollout_slice(trace, name, layer, words)
    elif summary.value == "norms" and projection is not None:
        shown = norm_slice(trace, name, layer, head, projection, words)
    else:
        shown = map_slice(trace, name, layer, head, words=words)
    about = t(f"summary.{summary.value}.about", layer=layer)
    if hide.value:
        shown, share = shown.without_special_tokens()
        about += " " + t("hide_special.share", share=share)
    zoom = maps.zoom(request, [shown])

    vectors = fields.switch(request, "vectors", t("vectors"))
    recorded = head is not None and {(name, layer, "q"), (name, layer, "k")} <= trace.detail.keys()
    opened = stack(
        heading(_title(layer, None if summary.value == "rollout" else head)),
        row(summary, form, hide),
        caption(about),
        _muting(trace, name, layer_head, summary.value == "rollout"),
        zoom,
        _drawn(zoom.value[0], form.value, positions=not (words or hide.value)),
        key=OPENED,
    )
    return stack(
        opened,
        recorded and vectors,
        recorded and vectors.value and _vectors(trace, name, layer_head, zoom.value[0]),
    )


def _title(layer: int, head: int | None) -> str:
    return t("opened.all" if head is None else "layer_head", layer=layer, head=head)


def _muting(trace: Trace, name: str, layer_head: LayerHead, rollout: bool) -> Node | None:
    """Why the map is empty, or fainter than it should be."""
    (layer, head), muted = layer_head, trace.intervention.muted_in(name)
    if head is not None and not rollout:
        return notice(t("opened.muted"), "warning") if layer_head in muted else None
    count = sum(each == layer or (rollout and each < layer) for each, _ in muted)
    return notice(t("opened.some_muted", count=count), "warning") if count else None


def _drawn(shown: MapSlice, form: str, positions: bool) -> list[Node]:
    if form == "map":
        drawn = heatmap(shown, language=language(), positions=positions)
        return [figure("head", drawn, t("form.map"), height=MAP_HEIGHT), maps.legend([shown])]
    if max(shown.values.shape) > lines.MAX_TOKENS:
        return [notice(t("lines.too_many", limit=lines.MAX_TOKENS))]
    return [
        figure("lines", lines.lines(shown, language()), t("form.lines")),
        caption(t("lines.about", faintest=lines.FAINTEST)),
    ]


def _vectors(trace: Trace, name: str, layer_head: LayerHead, shown: MapSlice) -> Iterator[Node]:
    """For the pieces in the stretch of text that the map shows."""
    attention, (layer, head) = trace[name], layer_head
    for stage, axis, part in (
        ("q", attention.query_axis, shown.queries),
        ("k", attention.key_axis, shown.keys),
    ):
        ends = [end for token in part.tokens if token.typed for end in (token.start, token.end)]
        rows = [
            row
            for row, token in enumerate(axis.tokens)
            if token in part.tokens or (token.typed and ends and ends[0] <= token.start < ends[-1])
        ][:MAX_VECTOR_ROWS]
        values, tokens = trace.detail[name, layer, stage][head], [axis.tokens[row] for row in rows]
        note = t("shape", shape=values.shape) + t("vectors.rows", count=len(rows))
        yield heading(stage.upper(), note)
        drawn = tensor_picture(values[rows], tokens, language(), pitch=16)
        yield figure(stage, drawn, stage.upper(), of=trace)
