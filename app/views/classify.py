"""Two classifiers' views of one sentence, each soft and hard, and why they decided so."""

from typing import Any

import streamlit as st

from attn_core.drawings.bars import word_bars
from attn_core.trace import main_map
from attn_core.trace.slices import map_slice

from .. import runs, settings
from ..components import figure
from ..parts import costs, maps, notices, results, softness
from ..parts.sentence import is_blank, sentence_box
from ..parts.what_if import what_if
from ..parts.why import why
from ..runs import BILSTM, CLASSIFIER, OWN
from ..strings import language, t


def page() -> None:
    notices.heading(t("classify.title"), t("classify.subtitle"))
    text = sentence_box()
    if is_blank(text):
        return
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        kind, seed = softness.choose_hardness(kinds=("argmax", "draw"))
        temperature = softness.choose_temperature()
        maps.unit_switch(default="words")
    own = runs.own_model()
    fits = own is not None and own.task == "classification" and not own.read_only
    models = (BILSTM, OWN if fits else CLASSIFIER)
    notices.cuts(*(runs.run(model, text) for model in models))

    for model, column in zip(models, st.columns(2), strict=True):
        name = main_map(runs.model(model).maps)
        soft = softness.options(name, temperature=temperature)
        with column.container(border=True, height="stretch", key=model):
            _card(
                model,
                name,
                text,
                {"soft": soft, "hard": softness.options(name, kind, seed, temperature)},
            )
    notices.line(t("hard.caveat"), quiet=True)
    notices.line(t("classify.caveat"), quiet=True)

    with st.container(border=True):
        notices.heading(t("why.title"), t("why.subtitle"))
        decides = own is not None and own.task == "classification" and not own.untrained_head
        offered = [*([OWN] if decides else []), CLASSIFIER, BILSTM]
        controls = st.container(horizontal=True, vertical_alignment="bottom")
        with controls:
            model = settings.choice(
                "model", t("model"), offered, offered[0], runs.title, resets=["class"], width=205
            )
        why(model, text, controls)
    what_if(model, text)


def _card(model: str, name: str, text: str, options: dict[str, dict[str, Any]]) -> None:
    traces = {kind: runs.run(model, text, **chosen) for kind, chosen in options.items()}
    family = "pooling" if name == "pooling" else "encoder"
    with st.container(horizontal=True, vertical_alignment="center", key=f"title-{model}"):
        notices.heading(runs.title(model))
        layer, head = maps.layer_and_head(model, name)
    notices.line(t(f"classify.{family}"))
    soft, hard = (
        map_slice(trace, name, layer, head, words=maps.by_words("words"))
        for trace in traces.values()
    )
    bars = word_bars(soft.keys, soft.received(), hard.received(), language())
    figure.show(model, bars, description=t(f"classify.{family}"))
    for (kind, trace), column in zip(traces.items(), st.columns(2, gap="medium"), strict=True):
        with column:
            notices.line(t(f"classify.{kind}"))
            results.outcome(trace.prediction, traces["soft"].prediction if kind == "hard" else None)
            costs.quote(model, options[kind])
    notices.line(t(f"classify.{family}.caveat"), quiet=True)
