"""What a passage's and a picture's sources share: the answer's words, and a trial by masking."""

from __future__ import annotations

import math
from collections.abc import Callable, Generator
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from attn_core.text.tokens import visible
from attn_core.text.words import group_words, merge

from ...controls import fields, results
from ...controls.nodes import Field, Node, Part, el
from ...state import actions
from ...state.models import Models
from ...state.request import Request
from ...strings import t

if TYPE_CHECKING:
    from attn_core.analysis.answers import Answer, Masked

T = TypeVar("T")
Yielded = Generator[tuple[str, Part], None, T]


def job(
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


def words(request: Request, answer: Answer, shown: int) -> Field[list[int]]:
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


def outcome(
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
        masked and el("div.prose.typed", t("ask.now"), el("i", _written(masked))),
        key=key,
    )


def _written(masked: Masked) -> str:
    return (
        masked.text + "…" * (not masked.trace.prediction.ended) if masked.text else t("no_output")
    )


def _percent(value: float) -> str:
    """A long answer's probability is a product of many, and can be tiny."""
    if value >= 0.001 or not value:
        return f"{value:.1f}%" if value >= 0.1 else f"{value:.1g}%"
    return results.times_ten(f"{value:.0e}") + " %"
