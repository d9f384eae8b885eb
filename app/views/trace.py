"""A saved trace, shown without its model."""

import streamlit as st

from attn_core.drawings.heads import thumbnails
from attn_core.trace import TRACE_SUFFIX, main_map
from attn_core.trace.slices import map_slice

from .. import settings
from ..components import figure
from ..parts import maps, notices, results, upload
from ..parts.file_menu import open_trace
from ..parts.head_view import head_view
from ..strings import language, t

THUMBNAILS_HEIGHT = 520


def page() -> None:
    name, trace = st.session_state.get("saved_trace", (t("trace.about"), None))
    left, right = st.columns([2, 1], gap="medium")
    with left:
        notices.heading(t("page.trace"), name)
    with right if trace else left:
        upload.uploader("trace", t("trace.open"), [TRACE_SUFFIX], open_trace)
        if problem := st.session_state.pop("file_problem", None):
            notices.refusal(problem)
    if trace is None:
        return

    with left:
        notices.line(" · ".join([trace.model, *trace.intervention.changes()]), quiet=True)
        words = st.container()
        with st.container(horizontal=True, vertical_alignment="center"):
            name = settings.choice(
                "map",
                t("map"),
                list(trace.maps),
                main_map(trace.maps),
                lambda each: t(f"map.{each}"),
                resets=["layer", "head", "summary", "from", "to"],
                label_visibility="collapsed",
                width=225,
            )
            layers, heads = trace[name].weights.shape[:2]
            layer, head = maps.place((layers, heads), (layers - 1, None))
            maps.unit_switch()
    with words:
        results.tinted(map_slice(trace, name, layer, head, words=True))
    notices.cuts(trace)

    left, right = (column.container(border=True, height="stretch") for column in st.columns(2))
    with left:
        results.outcome(trace.prediction)
        muted = trace.intervention.muted_places(name)
        figure.show(
            "thumbnails",
            thumbnails(trace[name], None if head is None else (layer, head), muted, language()),
            height=THUMBNAILS_HEIGHT,
            description=t("thumbnails"),
            clicked=lambda *place: settings.put(layer=place[0], head=place[1]),
        )
    with right:
        head_view(trace, name, layer, head)
