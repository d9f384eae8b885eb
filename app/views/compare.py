"""The same sentence and weights under two to four masks, side by side."""

from typing import Any

import streamlit as st

from attn_core.assets import BUNDLED

from .. import live, runs, settings
from ..parts import comparison, costs, maps, notices, own_model, target
from ..parts.lessons import choose_lesson
from ..parts.mask_panel import panel_controls, pooling_switch
from ..parts.sentence import is_blank, sentence_box
from ..strings import t

MAX_PADDING = 24


def page() -> None:
    left, right = st.columns([1, 1], gap="medium")
    with left:
        text = sentence_box()
    if is_blank(text):
        return
    with right:
        lesson = choose_lesson(text)
    about, legend = st.columns([5, 3], vertical_alignment="center")
    with about:
        notices.line(t(f"lesson.{lesson or 'none'}.about"))

    with st.container(horizontal=True, vertical_alignment="center"):
        model, map_name = maps.model_and_map(list(BUNDLED))
        layer, head = maps.layer_and_head(model, map_name)
        maps.unit_switch()
        count = settings.segments(
            "panels",
            t("panels"),
            (2, 3, 4),
            3,
            lambda n: t("panels.count", count=n),
            label_visibility="collapsed",
        )
        difference = settings.switch("difference", t("difference"), help=t("difference.help"))
        padding = _padding()
    with st.container(horizontal=True, vertical_alignment="center"):
        shared: dict[str, Any] = own_model.continuation(model)
        if target.writes(model):
            shared |= _translation(model, map_name, text, difference)

    above, places = st.container(), []
    for number, column in enumerate(st.columns(count), start=1):
        with column.container(border=True, height="stretch", key=f"panel{number}"):
            panel = panel_controls(number, model, map_name, padded=padding > 0)
            places.append((panel, st.container()))
            if not panel.problem:
                pooling_switch(panel)
                costs.quote(model, panel.options)

    def draw(text: str) -> None:
        options = shared | _padded(model, text, padding)
        outcomes = comparison.run_panels(places, text, options)
        with above:
            notices.cuts(*(outcome.trace for outcome in outcomes))
            if outcomes:
                comparison.show_maps(outcomes, layer, head, difference, legend)
            else:
                legend.empty()

    # A translation's box, and the word that this lesson hides, follow from the text.
    live.follow_text(draw, lambda text: (target.writes(model) or lesson == "hide") and text)
    notices.line(t("compare.caveat"), quiet=True)
    if any("hard" in panel.options for panel, _ in places):
        notices.line(t("hard.caveat"), quiet=True)
    if list(runs.model(model).maps) == ["pooling"]:
        notices.line(t("recurrent.caveat"), quiet=True)
    if (syntax := st.expander(t("syntax"), key="syntax", on_change=settings.redraw_all)).open:
        syntax.markdown(t("syntax.table"))


def _padding() -> int:
    with settings.popover(t("padding"), "padding") as shown:
        count = settings.slider("pad", t("padding.count"), 0, MAX_PADDING, 0, width=280)
        if shown:
            notices.line(t("padding.help"), quiet=True)
    return count


def _padded(model: str, text: str, count: int) -> dict[str, Any]:
    loaded = runs.model(model)
    return (
        {"pad_to": min(loaded.max_tokens, len(loaded.read(text, **runs.inputs(model)).ids) + count)}
        if count
        else {}
    )


def _translation(model: str, map_name: str, text: str, difference: bool) -> dict[str, Any]:
    target.direction_box(model, text)
    # Maps can be subtracted only if their rows are the same tokens.
    if difference and map_name != "encoder":
        fixed = st.toggle(t("fixed"), value=True, disabled=True, help=t("fixed.help"))
    else:
        fixed = settings.switch("fixed", t("fixed"), map_name == "decoder", help=t("fixed.help"))
    return target.fixed_target(model, text) if fixed else target.direction(model, text)
