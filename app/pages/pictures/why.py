"""Why this class: three methods as overlays, and the test of hiding the patches that they rank."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from attn_core.drawings.curves import deletion_curve
from attn_core.drawings.wording import say

from ...controls import faithfulness, fields, jobs, overlays
from ...controls.figures import figure
from ...controls.layout import caption, card, columns, heading, notice, row, stack
from ...controls.nodes import Facts, Field, Node, Parts, el
from ...shared import resumable
from ...state import actions
from ...state.run import Run
from ...strings import language, t
from .view import View

if TYPE_CHECKING:
    from attn_core.analysis.faithfulness import Report
    from attn_core.analysis.patches import PatchDecision
    from attn_core.models.base import Model

_RANKED = 10  # classes come by their probability, and the others by their name


def why(view: View) -> Parts:
    """The overlays come first: they take a second, and their test takes some ninety runs."""
    label, asked = _chosen_class(view), view.request.flag("explain")
    explains = actions.put({"explain": 1}) | actions.reveal("why")
    explain = fields.button(t("pictures.explain"), explains, "primary", disabled=asked)
    title = heading(t("pictures.why"), t("pictures.why.about"))
    controls = row(label.value is not None and fields.labelled(t("why.class"), label), explain)
    if not asked:
        yield "why", card("why", title, controls)
        return

    def decided(then: Callable[[PatchDecision], Any]) -> Callable[[Model, Any], Any]:
        from attn_core.analysis.patches import PatchDecision  # imports torch

        return lambda model, _: then(PatchDecision(model, view.picture, label.value))

    def examined(decision: PatchDecision) -> Report:
        from attn_core.analysis.faithfulness import examine

        return examine(decision, resumable.report)

    run, cancel = Run(view.models, view.model, view.picture), actions.forget("explain")
    ranking = decided(lambda it: {method: it.scores(method) for method in it.methods})
    waiting = card("why", title, controls)
    scores = yield from jobs.job(run, "why", ["scores", label.value], ranking, waiting, cancel)
    if scores is None:
        return
    top = title, controls, _overlays(view, scores, label.value)
    waiting = card("why", top, caption(t("pictures.testing")))
    report = yield from jobs.job(run, "why", label.value, decided(examined), waiting, cancel)
    if report is not None:
        verdict = notice(_verdict(view, report, label.value))
        tests = columns(_curve(view, report), faithfulness.tables(report, "patches"))
        yield "why", card("why", top, verdict, tests)
        yield "facts", Facts(lambda: {"explained": True})


def _chosen_class(view: View) -> Field[str | None]:
    prediction = view.full.prediction
    names = overlays.short_names(tuple(shares := prediction.probabilities))
    ranked = sorted(shares, key=lambda label: -shares[label])
    titles = {label: f"{names[label]} ({shares[label]:.1%})" for label in ranked[:_RANKED]}
    titles |= {label: names[label] for label in sorted(ranked[_RANKED:], key=str.casefold)}
    options: list[str | None] = [*titles]
    return fields.choice(
        view.request, "class", t("why.class"), options, prediction.label, lambda it: titles[str(it)]
    )


def _overlays(view: View, scores: dict[str, np.ndarray], label: str | None) -> Node:
    name, parts = _name(view, label), []
    for method, values in scores.items():
        title, about = say(method, language()), t(f"pictures.method.{method}", label=name)
        drawn = overlays.scores(view.full, values, title, about, weights=method == "attention")
        parts.append(
            stack(
                heading(title),
                overlays.overlay_figure(method, drawn, 260),
                caption(about),
                key=method,
            )
        )
    return el("div.columns.narrow", parts)


def _name(view: View, label: str | None) -> str:
    names = overlays.short_names(tuple(view.full.prediction.probabilities))
    return t("score") if label is None else names[label]


def _verdict(view: View, report: Report, label: str | None) -> str:
    if report.finding != "other_class":
        return faithfulness.verdict(report, "patches")
    prediction, falls = view.full.prediction, report.measures["comprehensiveness"]
    share = prediction.probabilities[str(label)]
    return t(
        "pictures.other_class",
        predicted=_name(view, prediction.label),
        label=_name(view, label),
        **{"share": _percent(share), "top": _percent(share - falls["relevance"])},
        random=_percent(share - falls["random"]),
    )


def _percent(share: float) -> str:
    return f"{share:.1%}" if share >= 0.0005 else "<0.1%"


def _curve(view: View, report: Report) -> Node:
    options = {"score": view.full.prediction.label is None, "patches": True}
    drawn = deletion_curve(
        report.deleted, report.curves, report.random_curves, language(), **options
    )
    title = heading(t("pictures.curve"), t("pictures.curve.about"))
    return stack(title, figure("hiding", drawn, t("pictures.curve"), of=view.full))
