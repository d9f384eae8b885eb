"""The sentences that an answer came from, and the test by masking."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from attn_core import Trace
from attn_core.drawings import markup

from ...controls import fields, results
from ...controls.layout import caption, card, heading, line, progress, row
from ...controls.nodes import Node, el
from ...shared import turns
from ...state import actions
from ...state.actions import Action
from ...state.models import Models
from ...state.request import Request
from ...strings import t
from .answer import Yielded, job, outcome

if TYPE_CHECKING:
    from attn_core.analysis.answers import Answer

METHODS = ("attention", "mean-attention", "leave-one-out")
RANKED = 3


def sources(
    request: Request,
    models: Models,
    model: str,
    answer: Answer,
    picked: list[int],
) -> Yielded[tuple[int, Trace]]:
    """Of the answer's `picked` tokens.

    Returns the top sentence, and the run to draw: the masked one while a sentence is masked.
    """
    method = fields.segments(
        request, "method", t("ask.method"), METHODS, METHODS[0], lambda each: t(f"ask.{each}")
    )
    top = row(heading(t("ask.sources")), method), caption(t(f"ask.{method.value}.about"))
    if method.value == "leave-one-out":
        cancel = fields.button(t("cancel"), actions.forget("method"))
        working = progress(t("ask.leaving_out", count=len(answer.words)))
        waiting = "passage", card("passage", top, row(working, cancel))
        losses = yield from job(
            models, model, answer, "losses", waiting, lambda: answer.losses(turns.report)
        )
        scores = losses[:, picked].sum(axis=1)
    else:
        scores = answer.scores(method.value, picked)
    order = np.argsort(-scores, kind="stable").tolist()
    masked = request.choice("masked", range(len(scores)), None)
    can_mask = answer.model.can_intervene
    ranking = _ranking(answer, scores, order[:RANKED], method.value)
    yield "passage", card("passage", top, ranking, _passage(answer, scores, masked, can_mask))

    title = heading(t("ask.test")), line(t("ask.test.about"))
    if not can_mask:
        yield "test", card("test", title, results.read_only(answer.model))
        return order[0], answer.trace
    start = masked != order[0] and fields.button(t("ask.mask_top"), _masking(order[0]), "primary")
    first = outcome(t("ask.unmasked"), "", answer.logs, picked)
    outcomes, trace = [first], answer.trace
    tried = {} if masked is None else {"chosen": masked, "random": answer.another(masked)}
    for which, at in tried.items():
        if at is None:
            continue
        cancel = fields.button(t("cancel"), actions.forget("masked"))
        working = el("label.progress", t("job.working"), el("progress"))
        waiting = "test", card("test", title, outcomes, row(working, cancel))
        found = yield from job(models, model, answer, at, waiting, partial(answer.masked, at))
        label, sentence = t(f"ask.masked.{which}"), answer.words[at].label
        outcomes.append(outcome(label, sentence, found.logs, picked, found, which))
        trace = found.trace if which == "chosen" else trace
    hybrid = bool(answer.model.without_attention) and caption(t("yours.hybrid"))
    yield "test", card("test", title, outcomes, row(start), hybrid)
    return order[0], trace


def _masking(sentence: int) -> Action:
    return actions.put({"masked": sentence}) | actions.reveal("test")


def _ranking(answer: Answer, scores: np.ndarray, best: Sequence[int], method: str) -> Node:
    form = "+.2f" if method == "leave-one-out" else ".1%"
    entries = (el("li", el("b", format(scores[at], form)), answer.words[at].label) for at in best)
    return el("ol.sources.typed", entries, key="ranking")


def _passage(answer: Answer, scores: np.ndarray, masked: int | None, can_mask: bool) -> Node:
    text, largest, parts, end = answer.source.axis.text, np.abs(scores).max() or 1, [], None
    for at, (sentence, score) in enumerate(zip(answer.words, scores, strict=True)):
        gap = "" if end is None else text[end : sentence.start]
        shown = el(
            "a",
            sentence.label,
            style=markup.tint(score / largest),
            action=can_mask and (actions.forget("masked") if at == masked else _masking(at)),
            title=can_mask and t("ask.mask_this"),
            role="button",
            tabindex=0,
            aria_pressed=str(at == masked).lower(),
        )
        parts += ["\n" if gap.strip() else gap, shown]  # between messages stand markers
        end = sentence.end
    return el("div.passage.typed", parts, key="sentences-of-the-prompt")
