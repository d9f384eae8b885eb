"""Why this label: which words decided, and whether the attention map can be believed."""

from __future__ import annotations

import math
from functools import partial
from typing import TYPE_CHECKING, Any

from attn_core import Trace
from attn_core.drawings.curves import deletion_curve
from attn_core.drawings.markup import tint
from attn_core.drawings.sentence import sentence
from attn_core.drawings.wording import say
from attn_core.text.tokens import visible
from attn_core.trace import Prediction, main_map

from ...controls import faithfulness, fields, jobs, results
from ...controls.figures import downloads, figure, save_menu
from ...controls.layout import caption, card, columns, heading, notice, refusal, row, stack
from ...controls.nodes import Facts, Field, Node, Parts, el
from ...controls.sentence import text_of
from ...shared import resumable
from ...state import actions
from ...state.models import Models
from ...state.request import Request
from ...state.run import Run
from ...strings import language, t

if TYPE_CHECKING:
    from attn_core.analysis.faithfulness import Report
    from attn_core.models.base import Model

MAX_TOKENS = 160  # each word costs a pass


def why(request: Request, models: Models, chosen: Field[str]) -> Parts:
    """The extra passes run on a click only, so typing never waits for them."""
    model, text = chosen.value, text_of(request)
    trace = models.run(model, text)
    classes, best = list(trace.prediction.probabilities), trace.prediction.label
    classes = [] if models[model].can_continue else classes  # it explains the likeliest token
    label = fields.choice(request, "class", t("why.class"), classes, best, _class_name)
    too_long, asked = len(trace.source) > MAX_TOKENS, request.flag("explain")
    explains = actions.put({"explain": 1}) | actions.reveal("why")
    explain = fields.button(t("why.explain"), explains, "primary", disabled=too_long or asked)
    controls = row(
        fields.labelled(t("model"), chosen),
        classes and fields.labelled(t("why.class"), label),
        explain,
    )

    def with_controls(*body: Any) -> tuple[str, Node]:
        return "why", card("why", heading(t("why.title"), t("why.subtitle")), controls, body)

    def explained(loaded: Model, keywords: dict[str, Any]) -> Report:
        from attn_core.analysis.faithfulness import examine  # imports torch
        from attn_core.analysis.importance import Decision

        return examine(
            Decision(loaded, text, label.value if classes else None, **keywords),
            resumable.report,
        )

    if too_long or not asked:
        yield with_controls(too_long and notice(t("why.too_long", limit=MAX_TOKENS)))
        return
    run, cancel = Run(models, model, text), actions.forget("explain")
    report = yield from jobs.job(run, "why", label.value, explained, with_controls()[1], cancel)
    if report is None:
        return
    yield with_controls(
        _finding(report, trace, label.value),
        columns(_tests(models, model, text, report), faithfulness.tables(report, "words")),
    )
    yield "facts", Facts(lambda: _facts(report))


def _facts(report: Report) -> dict[str, Any]:
    methods = {"attended_word": "attention", "needed_word": "leave-one-out"}
    best = {name: report.words[report.scores[each].argmax()] for name, each in methods.items()}
    return {"explained": True} | {name: visible(word) for name, word in best.items()}


def _class_name(label: str | None) -> str:
    return results.label_name(str(label))


def _finding(report: Report, trace: Trace, label: str | None) -> Node:
    rows = list(zip(report.words, report.scores.itertuples(), strict=True))
    header = ["word", "position", *report.scores]
    saving = downloads("importance", header, lambda: ([word, *scores] for word, scores in rows))
    return stack(
        notice(_verdict(report, trace, label)),
        map(refusal, report.failed.values()),
        _tinted_rows(report),
        row(
            caption(t("why.tint.pooling" if main_map(trace.maps) == "pooling" else "why.tint")),
            saving,
        ),
    )


def _verdict(report: Report, trace: Trace, label: str | None) -> str:
    if report.finding == "other_class":
        return _of_another_class(report, trace.prediction, str(label))
    return faithfulness.verdict(report, "words")


def _of_another_class(report: Report, prediction: Prediction, label: str) -> str:
    """Only a method with a sign can say what stands in that class's way."""
    falls, share = report.scores["leave-one-out"], prediction.probabilities[label]
    against = int(falls.argmin())
    return t(
        "why.other_class" + ".none" * bool(falls[against] > -0.005),
        label=_class_name(label),
        predicted=_class_name(prediction.label),
        share=share,
        word=visible(report.words[against]),
        without=share - falls[against],
    )


def _tests(models: Models, model: str, text: str, report: Report) -> Node:
    trace = models.run(model, text)
    prediction = trace.prediction
    scored = prediction.score is not None
    curve = deletion_curve(
        report.deleted, report.curves, report.random_curves, language(), score=scored
    )
    uniform = models[model].can_intervene and [
        heading(t("why.uniform"), t("why.uniform.about")),
        caption(t("why.uniform.hard"))
        if trace.trained_under.hard
        else results.outcome(models.run(model, text, temperature=math.inf).prediction, prediction),
    ]
    title = heading(t("why.curve"), t("why.curve.about"))
    return stack(title, figure("deletion", curve, t("why.curve"), of=trace), uniform)


def _tinted_rows(report: Report) -> Node:
    """The sentence once for each method."""
    rows = []
    for method, scores in report.scores.items():
        largest = scores.abs().max() or 1
        cells = [
            el("span", visible(word), title=f"{score:+.3f}", style=tint(score / largest))
            for word, score in zip(report.words, scores, strict=True)
        ]
        saving = save_menu(
            f"save-{method}", t("why.save"), partial(sentence, report.tables[method], language())
        )
        rows += [el("header", el("b", say(method, language())), saving), el("div", cells)]
    return el("div.aligned", rows)
