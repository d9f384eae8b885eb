"""How a translation is made: the decoding loop, soft against hard, global against local."""

from typing import Any

import streamlit as st

from attn_core.drawings.heatmap import heatmap
from attn_core.trace.slices import map_slice

from .. import runs, settings
from ..components import figure
from ..parts import costs, maps, notices, results, softness, target
from ..parts.decoding import decoding_loop
from ..parts.sentence import is_blank, sentence_box
from ..runs import LUONG, OWN, TRANSLATOR
from ..strings import language, t

VIEWS = ("loop", "hard", "local")
MAP_HEIGHT = 430


def page() -> None:
    text = sentence_box()
    if is_blank(text):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        view = settings.segments(
            "view",
            t("view"),
            VIEWS,
            "loop",
            lambda name: t(f"view.{name}"),
            label_visibility="collapsed",
        )
        model = OWN if view == "loop" and _own_model_decodes() else TRANSLATOR
        target.direction_box(model, text)
        notices.line(t(f"view.{view}.about" + ("" if target.writes(model) else ".alone")))
    if view == "loop":
        decoding_loop(model, text)
    elif view == "hard":
        _soft_and_hard(text)
    else:
        modes = runs.model(LUONG).modes
        _side_by_side(
            LUONG,
            text,
            (0, 0),
            {mode: {} if mode == "global" else {"mode": mode} for mode in modes},
        )
        notices.line(t("local.caveat", radius=runs.model(LUONG).radius), quiet=True)


def _own_model_decodes() -> bool:
    own = runs.own_model()
    return bool(own and "decoder" in own.maps and "target" in own.takes and not own.untrained_head)


def _soft_and_hard(text: str) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        own = runs.own_model()
        models = [
            *([OWN] if own and target.writes(OWN) and not own.read_only else []),
            TRANSLATOR,
            LUONG,
        ]
        model = settings.choice("model", t("model"), models, models[0], runs.title, width=205)
        place = maps.layer_and_head(model, "cross", "cross_")
        kind, seed = softness.choose_hardness(kinds=("argmax", "draw"))
        temperature = softness.choose_temperature()
    variants = {
        "soft": softness.options("cross", temperature=temperature),
        "hard": softness.options("cross", kind, seed, temperature),
    }
    _side_by_side(model, text, place, variants)
    notices.line(t("hard.caveat"), quiet=True)


def _side_by_side(
    model: str, text: str, place: tuple[int, int | None], variants: dict[str, dict[str, Any]]
) -> None:
    direction = target.direction(model, text)
    traces = [runs.run(model, text, **direction, **options) for options in variants.values()]
    notices.cuts(*traces)
    slices = [map_slice(trace, "cross", *place) for trace in traces]
    for name, trace, shown, column in zip(
        variants, traces, maps.zoom(slices), st.columns(len(traces)), strict=True
    ):
        with column.container(border=True, height="stretch", key=f"variant-{name}"):
            notices.heading(t(f"variant.{name}"), runs.title(model))
            notices.line(t(f"variant.{name}.about"))
            results.translation(trace.prediction, traces[0].prediction)
            drawn = heatmap(shown, language=language(), steps=trace.prediction.steps)
            figure.show(
                f"variant-{name}", drawn, height=MAP_HEIGHT, description=t(f"variant.{name}")
            )
            costs.quote(model, variants[name])
    maps.show_legend(slices)
    notices.line(t("rows.read_produced"), quiet=True)
