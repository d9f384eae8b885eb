"""One sentence, its class, and the three kinds of attention."""

import streamlit as st

from attn_core import Trace
from attn_core.drawings.heatmap import heatmap
from attn_core.text.language import detect_direction
from attn_core.trace.slices import map_slice

from .. import live, runs
from ..components import figure
from ..parts import maps, notices, own_model, results, target
from ..parts.sentence import is_blank, sentence_box
from ..runs import CLASSIFIER, OWN, TRANSLATOR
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

    own = runs.own_model()
    models = dict.fromkeys(own.maps, OWN) if own else MAPS
    main = next(iter(models))
    with options:
        maps.unit_switch()
        asked = own_model.continuation(models[main])
        legend = st.container(key="legend")
    with right:
        verdict = st.container()
        notices.line(t("overview.tint"), quiet=True)

    above, cards, places = st.container(), {}, {}
    for (name, model), column in zip(models.items(), st.columns(len(models)), strict=True):
        with (card := column.container(border=True, height="stretch")):
            cards[name], places[name] = card, _introduce(name, model, text)

    def draw(text: str) -> None:
        started = {
            model: runs.start(model, text, **target.options(model, text), **asked)
            for model in dict.fromkeys(models.values())
        }
        traces: dict[str, Trace] = {}
        for model, run in started.items():
            traces[model] = run.result()
            if model == models[main]:  # the class shows before the translation is ready
                with verdict:
                    results.outcome(traces[model].prediction, note=runs.title(model), large=True)
                    results.tinted(map_slice(traces[model], main, *places[main], words=True))
        pieces = not maps.by_words()
        slices = [
            map_slice(traces[models[name]], name, *places[name], words=not pieces)
            for name in models
        ]
        with legend:
            maps.show_legend(slices)
        with above:
            notices.cuts(*traces.values())
            slices = maps.zoom(slices)
        for (name, model), shown in zip(models.items(), slices, strict=True):
            with cards[name]:
                # A cross row looks for the token that it produces, so it names that one too.
                steps = traces[model].prediction.steps if name == "cross" and pieces else ()
                drawn = heatmap(shown, language=language(), positions=pieces, steps=steps)
                figure.show(name, drawn, height=MAP_HEIGHT, fill=True, description=t(f"map.{name}"))
                _under_the_map(name, model, text, traces[model])

    live.follow_text(draw, controls_need=detect_direction)


def _introduce(name: str, model: str, text: str) -> tuple[int, int | None]:
    notices.heading(t(f"map.{name}"), runs.title(model))
    notices.line(t(f"own.{name}" if model == OWN else f"overview.{name}"))
    with st.container(horizontal=True, gap="xsmall"):
        place = maps.layer_and_head(model, name, f"{name}_")
        if name == "cross":
            target.direction_box(model, text)
    return place


def _under_the_map(name: str, model: str, text: str, trace: Trace) -> None:
    if name == "decoder":
        notices.line(_causal_reading(trace), quiet=True)
    elif name == "cross" and target.writes(model):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(t("target.short"), width="content", help=t("target.label"))
            target.target_box(model, text)
    elif model == CLASSIFIER:
        notices.line(t("overview.encoder.reading"), quiet=True)


def _causal_reading(trace: Trace) -> str:
    """The causal mask in the sentence's own words, told from a row in the middle."""
    labels = trace["decoder"].queries
    if len(labels) < 3:
        return t("overview.decoder.short")
    row = min(len(labels) // 2, len(labels) - 2)
    return t("overview.decoder.reading", read=labels[row], next=labels[row + 1])
