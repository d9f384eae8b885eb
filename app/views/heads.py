"""All of a model's heads: see them, sort them, mute them."""

from itertools import product
from typing import Any

import streamlit as st

from attn_core.drawings.heads import Place, thumbnails

from .. import runs, settings
from ..components import figure
from ..parts import head_survey, maps, notices, results, target
from ..parts.head_view import head_view
from ..parts.sentence import is_blank, sentence_box
from ..strings import language, t

THUMBNAILS_HEIGHT = 640
_VECTORS = ["q", "k", "v"]


def page() -> None:
    text = sentence_box()
    if is_blank(text):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        model, name = maps.model_and_map([runs.CLASSIFIER, runs.TRANSLATOR], without="pooling")
        layer, head = maps.layer_and_head(model, name)
        maps.unit_switch()
        target.direction_box(model, text)
        options = target.fixed_target(model, text) if target.writes(model) else {}
    muted = _muted(model, name)
    muting: dict[str, Any] = {"mute": [[name, *place] for place in sorted(muted)]} if muted else {}
    whole = runs.run(model, text, detail=_VECTORS, **options)
    trace = runs.run(model, text, detail=_VECTORS, **options, **muting)
    notices.cuts(trace)
    opened = None if head is None else (layer, head)

    left, right = (column.container(border=True, height="stretch") for column in st.columns(2))
    with left:
        with st.container():
            results.outcome(
                trace.prediction, whole.prediction if muted else None, fixed=bool(options)
            )
        action = _click_action(model, muted)

        def clicked(*place: int) -> None:
            settings.put(layer=place[0], head=place[1])
            if action == "mute":
                settings.put(mute=",".join(f"{a}.{b}" for a, b in sorted(muted ^ {place})) or None)

        figure.show(
            "thumbnails",
            thumbnails(trace[name], opened, muted, language()),
            height=THUMBNAILS_HEIGHT,
            description=t("thumbnails"),
            clicked=clicked,
        )
        notices.line(t("thumbnails.about"), quiet=True)
    with right:
        head_view(trace, name, layer, head, runs.model(model).output_projection(name, layer))

    left, right = st.columns([2, 1], gap="medium")
    with left:
        head_survey.pattern_table(model, trace, name)
    with right:
        head_survey.effects(
            model, text, name, options | muting, trace.prediction, opened, muted, clicked
        )


def _muted(model: str, name: str) -> set[Place]:
    """In the URL as layer.head, with commas between."""
    loaded, listed = runs.model(model), set((settings.get("mute") or "").split(","))
    places = () if loaded.read_only else product(*map(range, loaded.maps[name]))
    return {(layer, head) for layer, head in places if f"{layer}.{head}" in listed}


def _click_action(model: str, muted: set[Place]) -> str:
    with st.container(horizontal=True, vertical_alignment="center"):
        actions = ("open",) if runs.model(model).read_only else ("open", "mute")
        action = settings.segments(
            "click",
            t("click"),
            actions,
            "open",
            lambda each: t(f"click.{each}"),
            label_visibility="collapsed",
        )
        if muted:
            st.button(
                t("unmute", count=len(muted)),
                on_click=settings.forget,
                args=["mute"],
                type="tertiary",
            )
    return action
