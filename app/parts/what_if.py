"""The sentence and an edit of it, side by side."""

import streamlit as st

from attn_core.drawings.heatmap import heatmap
from attn_core.trace import main_map
from attn_core.trace.slices import map_slice

from .. import runs, settings
from ..components import figure
from ..strings import language, t
from . import maps, notices, results
from .sentence import is_blank

MAP_HEIGHT = 380


def what_if(model: str, text: str) -> None:
    notices.heading(t("what_if"), t("what_if.about"))
    edited = text if settings.get("edit") is None else settings.get("edit") or ""
    settings.widget(
        st.text_input,
        "edit",
        edited,
        lambda value: settings.put(edit=value),
        t("what_if.about"),
        label_visibility="collapsed",
        live="150ms",
        autocomplete="off",
    )
    if edited == text or is_blank(edited):
        return
    name = main_map(runs.model(model).maps)
    with st.container(horizontal=True):
        place = maps.layer_and_head(model, name, "edit_")
    traces = [runs.run(model, each) for each in (text, edited)]
    notices.cuts(traces[1])
    slices = [map_slice(trace, name, *place, words=maps.by_words("words")) for trace in traces]
    for number, column in enumerate(st.columns(2)):
        with column.container(border=True, height="stretch", key=f"what-if{number}"):
            results.outcome(
                traces[number].prediction, traces[0].prediction if number else None, t("baseline")
            )
            figure.show(
                f"what-if{number}",
                heatmap(slices[number], language=language(), positions=False),
                height=MAP_HEIGHT,
                description=t(f"map.{name}"),
            )
    maps.show_legend(slices)
