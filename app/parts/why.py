"""Why this label: which words decided, and whether the attention map can be believed."""

from __future__ import annotations

import math
from html import escape
from typing import TYPE_CHECKING

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from attn_core.drawings.curves import deletion_curve
from attn_core.drawings.markup import tint
from attn_core.drawings.wording import say
from attn_core.text.tokens import visible
from attn_core.trace import Prediction

from .. import runs, settings
from ..components import figure
from ..strings import language, t
from . import notices, results
from .downloads import downloads

if TYPE_CHECKING:
    from attn_core.analysis.faithfulness import Report

MAX_TOKENS = 160  # each word costs a pass


def why(model: str, text: str, controls: DeltaGenerator) -> None:
    """The extra passes run on a click only, so typing never waits for them."""
    trace = runs.run(model, text)
    prediction = trace.prediction
    with controls:
        label = prediction.label
        if label is not None:
            label = settings.choice(
                "class",
                t("why.class"),
                list(prediction.probabilities),
                label,
                results.label_name,
                width=205,
            )
        asked = st.button(t("why.explain"), type="primary", disabled=len(trace.source) > MAX_TOKENS)
    if len(trace.source) > MAX_TOKENS:
        notices.notice(t("why.too_long", limit=MAX_TOKENS))
        return

    key, place = (runs.model(model).name, trace.text, label), st.empty()
    if asked:
        from attn_core.analysis.faithfulness import examine  # imports torch
        from attn_core.analysis.importance import Decision

        runs.before_long_work()
        bar = place.progress(0.0)
        report = examine(
            Decision(runs.model(model), text, label, **runs.inputs(model)), bar.progress
        )
        st.session_state.why = key, report
        place.empty()
    if st.session_state.get("why", (None,))[0] == key:
        _show(model, text, prediction, st.session_state.why[1])


def _show(model: str, text: str, prediction: Prediction, report: Report) -> None:
    measures, gains = report.measures, report.measures["comprehensiveness"]
    notices.notice(
        t(
            f"why.{report.finding}",
            best=say(report.best, language()),
            top=gains[report.best],
            attention=gains["attention"],
            random=gains["random"],
        )
    )
    for error in report.failed.values():
        notices.refusal(error)
    _tinted_rows(report)
    with st.container(horizontal=True, vertical_alignment="center"):
        notices.line(t("why.tint"), quiet=True)
        rows = list(zip(report.words, report.scores.itertuples(), strict=True))
        header = ["word", "position", *report.scores]
        downloads("importance", header, lambda: ([word, *scores] for word, scores in rows))

    left, right = st.columns([3, 2], gap="medium")
    with left:
        notices.heading(t("why.curve"), t("why.curve.about"))
        drawn = deletion_curve(
            report.deleted,
            report.curves,
            report.random_curves,
            language(),
            score=prediction.score is not None,
        )
        figure.show("deletion", drawn, description=t("why.curve"))
        if not runs.model(model).read_only:
            notices.heading(t("why.uniform"), t("why.uniform.about"))
            results.outcome(
                runs.run(model, text, temperature=math.inf).prediction,
                prediction,
            )
    with right:
        names = {method: say(method, language()) for method in measures.index}
        notices.heading(t("why.measures"))
        st.table(
            measures.rename(index=names, columns=lambda name: t(f"why.{name}")).style.format(
                "{:z.2f}"
            )
        )
        notices.line(t("why.measures.about"), quiet=True)
        notices.heading(t("why.agreement"), t("why.agreement.about"))
        st.table(
            report.agreement.rename(index=names, columns=names).style.format("{:z.2f}", na_rep="–")
        )


def _tinted_rows(report: Report) -> None:
    """A row for each method, with each word in a column of its own."""
    rows = ""
    for method, scores in report.scores.items():
        largest = scores.abs().max() or 1
        cells = "".join(
            f'<td title="{score:+.3f}" style="{tint(score / largest)}">{escape(visible(word))}</td>'
            for word, score in zip(report.words, scores, strict=True)
        )
        rows += f"<tr><th>{say(method, language())}</th>{cells}</tr>"
    st.html(f'<div class="aligned"><table>{rows}</table></div>')
