"""One head, or a summary of several, at full size."""

import numpy as np
import streamlit as st

from attn_core import Trace
from attn_core.analysis.summaries import norm_slice, rollout_slice
from attn_core.drawings import lines
from attn_core.drawings.heatmap import heatmap
from attn_core.drawings.tensors import tensor_picture
from attn_core.trace.slices import MapSlice, map_slice

from .. import settings
from ..components import figure
from ..strings import language, t
from . import maps, notices

MAP_HEIGHT = 540
MAX_VECTOR_ROWS = 128


def head_view(
    trace: Trace, name: str, layer: int, head: int | None, projection: np.ndarray | None = None
) -> None:
    """With the layer's output `projection`, the weights can be shown by norm too."""
    offered = [
        "weights",
        *(["rollout"] if name in ("encoder", "decoder") else []),
        *([] if projection is None else ["norms"]),
    ]
    with st.container(horizontal=True, vertical_alignment="center"):
        summary = settings.segments(
            "summary",
            t("summary"),
            offered,
            "weights",
            lambda each: t(f"summary.{each}"),
            label_visibility="collapsed",
        )
        form = settings.segments(
            "form",
            t("form"),
            ("map", "lines"),
            "map",
            lambda each: t(f"form.{each}"),
            label_visibility="collapsed",
        )
        hide = settings.switch("hide_special", t("hide_special"))

    words = maps.by_words()
    if summary == "rollout":
        shown = rollout_slice(trace, name, layer, words)
    elif summary == "norms" and projection is not None:
        shown = norm_slice(trace, name, layer, head, projection, words)
    else:
        shown = map_slice(trace, name, layer, head, words=words)

    about = t(f"summary.{summary}.about", layer=layer)
    if hide:
        shown, share = shown.without_special_tokens()
        about += " " + t("hide_special.share", share=share)
    notices.line(about, quiet=True)
    (shown,) = maps.zoom([shown])
    _draw(shown, form, positions=not (words or hide))
    if (
        head is not None
        and {(name, layer, "q"), (name, layer, "k")} <= trace.detail.keys()
        and settings.switch("vectors", t("vectors"))
    ):
        _vectors(trace, name, layer, head, shown)


def _draw(shown: MapSlice, form: str, positions: bool) -> None:
    if form == "map":
        figure.show(
            "head",
            heatmap(shown, language=language(), positions=positions),
            height=MAP_HEIGHT,
            description=t("form.map"),
        )
        maps.show_legend([shown])
    elif max(shown.values.shape) > lines.MAX_TOKENS:
        notices.notice(t("lines.too_many", limit=lines.MAX_TOKENS))
    else:
        figure.show("lines", lines.lines(shown, language()), description=t("form.lines"))
        notices.line(t("lines.about", faintest=lines.FAINTEST), quiet=True)


def _vectors(trace: Trace, name: str, layer: int, head: int, shown: MapSlice) -> None:
    """For the pieces in the stretch of text that the map shows."""
    attention = trace[name]
    for stage, axis, part in (
        ("q", attention.query_axis, shown.queries),
        ("k", attention.key_axis, shown.keys),
    ):
        ends = [place for token in part.tokens if token.typed for place in (token.start, token.end)]
        rows = [
            row
            for row, token in enumerate(axis.tokens)
            if token in part.tokens or (token.typed and ends and ends[0] <= token.start < ends[-1])
        ][:MAX_VECTOR_ROWS]
        values = trace.detail[name, layer, stage][head]
        notices.heading(
            stage.upper(), t("shape", shape=values.shape) + t("vectors.rows", count=len(rows))
        )
        figure.show(
            stage,
            tensor_picture(values[rows], [axis.tokens[row] for row in rows], language(), pitch=16),
            description=stage.upper(),
        )
