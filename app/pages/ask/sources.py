"""The answer's words, the sentences that they came from, and the test by masking."""

from __future__ import annotations

import math
from collections.abc import Callable, Generator, Sequence
from functools import partial
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from attn_core import Trace
from attn_core.drawings import markup
from attn_core.text.tokens import visible
from attn_core.text.words import group_words, merge

from ...controls import fields, results
from ...controls.layout import caption, card, heading, line, notice, progress, row
from ...controls.nodes import Field, Node, Part, el
from ...shared import turns
from ...state import actions
from ...state.actions import Action
from ...state.models import Models
from ...state.request import Request
from ...strings import t, worded

if TYPE_CHECKING:
    from attn_core.analysis.answers import Answer, Masked

METHODS = ("attention", "mean-attention", "leave-one-out")
RANKED = 3

T = TypeVar("T")
Yielded = Generator[tuple[str, Part], None, T]


def sources(
    request: Request,
    models: Models,
    model: str,
    answer: Answer,
    shown: int,
    most: int,
    more: Node | None,
) -> Yielded[tuple[int, Trace]]:
    """Of the answer's first `shown` tokens, where `most` were asked for.

    Returns the top sentence, and the run to draw: the masked one while a sentence is masked.
    """
    picked = _words(request, answer, shown)
    remarks = [notice(worded(each), "warning") for each in answer.trace.remarks if each.step < most]
    head = row(heading(t("ask.written")), more)
    yield "answer", card("written", head, picked, caption(t("ask.pick")), remarks)

    method = fields.segments(
        request, "method", t("ask.method"), METHODS, METHODS[0], lambda each: t(f"ask.{each}")
    )
    top = row(heading(t("ask.sources")), method), caption(t(f"ask.{method.value}.about"))
    if method.value == "leave-one-out":
        cancel = fields.button(t("cancel"), actions.forget("method"))
        working = progress(t("ask.leaving_out", count=len(answer.words)))
        waiting = "passage", card("passage", top, row(working, cancel))
        losses = yield from _job(
            models, model, answer, "losses", waiting, lambda: answer.losses(turns.report)
        )
        scores = losses[:, picked.value].sum(axis=1)
    else:
        scores = answer.scores(method.value, picked.value)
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
    first = _outcome(t("ask.unmasked"), "", answer.logs, picked.value)
    outcomes, trace = [first], answer.trace
    tried = {} if masked is None else {"chosen": masked, "random": answer.another(masked)}
    for which, at in tried.items():
        if at is None:
            continue
        cancel = fields.button(t("cancel"), actions.forget("masked"))
        working = el("label.progress", t("job.working"), el("progress"))
        waiting = "test", card("test", title, outcomes, row(working, cancel))
        found = yield from _job(models, model, answer, at, waiting, partial(answer.masked, at))
        label, sentence = t(f"ask.masked.{which}"), answer.words[at].label
        outcomes.append(_outcome(label, sentence, found.logs, picked.value, found, which))
        trace = found.trace if which == "chosen" else trace
    hybrid = bool(answer.model.without_attention) and caption(t("yours.hybrid"))
    yield "test", card("test", title, outcomes, row(start), hybrid)
    return order[0], trace


def _masking(sentence: int) -> Action:
    return actions.put({"masked": sentence}) | actions.reveal("test")


def _job(
    models: Models,
    model: str,
    answer: Answer,
    what: object,
    waiting: tuple[str, Node],
    work: Callable[[], T],
) -> Yielded[T]:
    key = [answer.prompt, answer.ids, answer.options, what]
    if not models.studied(model, "", key):
        yield waiting

    def one_at_a_time(_: object) -> T:
        with models.one_large_run():
            return work()

    return models.study(model, "", key, one_at_a_time)


def _words(request: Request, answer: Answer, shown: int) -> Field[list[int]]:
    """Its value is the chosen words' tokens, or all while none is chosen."""
    groups = [range(each.start, min(each.stop, shown)) for each in group_words(answer.axis)]
    groups = [each for each in groups if each]
    chosen = request.numbers("pick", len(groups))
    buttons = [
        fields.button(
            visible(word.label),
            actions.toggle("pick", [str(at)], separator=","),
            aria_pressed=str(at in chosen).lower(),
        )
        for at, word in enumerate(merge(answer.axis, groups).tokens)
    ]
    tokens = [token for at in chosen or range(len(groups)) for token in groups[at]]
    return Field(tokens, el("div.answer.typed", buttons, key="answer-words", role="group"))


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


def _outcome(
    label: str,
    sentence: str,
    logs: np.ndarray,
    tokens: list[int],
    masked: Masked | None = None,
    key: str = "unmasked",
) -> Node:
    probability = 100 * math.exp(logs[tokens].sum())
    number = el("b", _percent(probability), title=f"{probability:.3g}%")
    return el(
        "div.trial",
        el("div.verdict", number, el("span.prose", label)),
        sentence and el("s.typed", " ".join(sentence.split())),
        masked and el("div.prose.typed", t("ask.now"), el("i", masked.text or t("no_output"))),
        key=key,
    )


def _percent(value: float) -> str:
    """A long answer's probability is a product of many, and can be tiny."""
    if value >= 0.001 or not value:
        return f"{value:.1f}%" if value >= 0.1 else f"{value:.1g}%"
    return results.times_ten(f"{value:.0e}") + " %"
