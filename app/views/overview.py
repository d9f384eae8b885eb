"""One sentence, its class, and the three kinds of attention."""

import streamlit as st

from attn_core import Trace
from attn_core.analysis.sheet import sheet
from attn_core.figures.heatmap import heatmap

from .. import runs
from ..components import figure
from ..parts import maps, notices, results, target
from ..parts.sentence import is_blank, sentence_box
from ..runs import CLASSIFIER, TRANSLATOR
from ..strings import language, t

MAPS = {"encoder": CLASSIFIER, "decoder": TRANSLATOR, "cross": TRANSLATOR}
MAP_HEIGHT = 470


def page() -> None:
    left, right = st.columns([2, 1], gap="medium")
    with left:
        notices.heading(t("overview.title"), t("overview.subtitle"))
        text = sentence_box()
        if is_blank(text):
            return
        options = st.container(horizontal=True, vertical_alignment="center")

    traces = {CLASSIFIER: runs.run(CLASSIFIER, text)}
    with right:
        results.verdict(traces[CLASSIFIER].prediction, note=t(f"model.{CLASSIFIER}"), large=True)
    traces[TRANSLATOR] = runs.run(TRANSLATOR, text, **target.options(text))
    notices.cuts(*traces.values())

    cards = [column.container(border=True, height="stretch") for column in st.columns(3)]
    places, sheets, pieces = {}, [], not maps.by_words()
    for card, (name, model) in zip(cards, MAPS.items(), strict=True):
        with card:
            notices.heading(t(f"map.{name}"), t(f"model.{model}"))
            notices.line(t(f"overview.{name}"))
            with st.container(horizontal=True, gap="xsmall"):
                places[name] = maps.layer_and_head(model, name, f"{name}_")
                if name == "cross":
                    target.direction_box(text)
        sheets.append(sheet(traces[model], name, *places[name], words=not pieces))

    with right:
        results.tinted(sheet(traces[CLASSIFIER], "encoder", *places["encoder"], words=True))
        notices.line(t("overview.tint"), quiet=True)
    with options:
        maps.unit_switch()
        maps.show_legend(sheets)

    for card, name, shown in zip(cards, MAPS, maps.zoom(sheets), strict=True):
        with card:
            # A cross row looks for the token that it produces, so it names that one too.
            steps = traces[TRANSLATOR].prediction.steps if name == "cross" and pieces else ()
            drawn = heatmap(shown, language=language(), positions=pieces, steps=steps)
            figure.show(name, drawn, height=MAP_HEIGHT, fill=True, description=t(f"map.{name}"))
    with cards[0]:
        notices.line(t("overview.encoder.reading"), quiet=True)
    with cards[1]:
        notices.line(_causal_reading(traces[TRANSLATOR]), quiet=True)
    with cards[2], st.container(horizontal=True, vertical_alignment="center"):
        st.text(t("target.short"), width="content", help=t("target.label"))
        target.target_box(TRANSLATOR, text)


def _causal_reading(trace: Trace) -> str:
    """The causal mask in the sentence's own words, told from a row in the middle."""
    labels = trace["decoder"].queries
    if len(labels) < 3:
        return t("overview.decoder.short")
    row = min(len(labels) // 2, len(labels) - 2)
    return t("overview.decoder.reading", read=labels[row], next=labels[row + 1])
