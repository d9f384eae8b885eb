"""Which parts of a prompt an answer came from: by attention, and by taking them away."""

from __future__ import annotations

import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from .. import masks
from ..errors import InputError, one_of
from ..intervention import Intervention
from ..masks.extents import extent_of
from ..models.base import Model, axes_of
from ..models.explainable import Answering
from ..text.chat import NEW_TOKENS, Prompt
from ..text.patches import patches_of
from ..text.sentences import group_sentences
from ..text.tokenizer import Encoded
from ..text.tokens import Axis, Token
from ..text.words import group_words, merge
from ..trace import Trace

UNITS = {"word": group_words, "sentence": group_sentences}
METHODS = ("attention", "mean-attention", "leave-one-out")
# Chosen on the dev passages of benchmarks/passages.py. A head's usual weight on a sentence is the
# one that this share of the prompt's last rows stay under.
HEADS, USUAL_ROWS, USUAL_SHARE = 5, 32, 0.9


def typed_units(axis: Axis, unit: str) -> tuple[list[Token], list[range]]:
    """Its words or sentences, without special tokens, and the positions of each one's pieces."""
    groups = [each for each in UNITS[unit](axis) if axis.tokens[each.start].typed]
    return list(merge(axis, groups).tokens), groups


def _without_breaks(axis: Axis, pieces: range) -> range:
    """A paragraph's line breaks draw attention of their own, which is not its last sentence's."""
    written = [at for at in pieces if axis.tokens[at].label.strip()]
    return range(written[0], written[-1] + 1) if written else pieces


class Masked(NamedTuple):
    """What happens when no token may see one part of the prompt."""

    logs: np.ndarray  # the log-probability of each token of the first answer
    trace: Trace  # the run in which the model answers anew

    @property
    def text(self) -> str:
        """What the model writes now."""
        return self.trace.prediction.text or ""


class Answer:
    """A model's answer to a prompt: `target`, or else its own. `words` are the prompt's units.

    Where the prompt has a picture, the units are that picture's patches.
    """

    def __init__(
        self,
        model: Model,
        text: Prompt,
        target: str | None = None,
        max_new_tokens: int | None = None,
        unit: str = "sentence",
        pair: str | None = None,
        **changes: Any,
    ) -> None:
        if not isinstance(model, Answering) or not model.can_answer:
            raise InputError(
                f"{model.name} writes no answer to trace. Use a language model or a text-to-text "
                "model, such as HuggingFaceTB/SmolLM2-135M-Instruct.",
                f"{model.name} 不会写出可供追溯的回答。"
                "请使用语言模型或文本到文本模型，例如 HuggingFaceTB/SmolLM2-135M-Instruct。",
            )
        self.model, self.writer, self.prompt = model, model, text
        most = min(NEW_TOKENS, model.max_tokens) if max_new_tokens is None else max_new_tokens
        self.options: dict[str, Any] = {"pair": pair, "max_new_tokens": most}
        self.source = model.read(text, pair)
        self.change, self._target = model.intervention(**changes), target
        self.trace = model.run(text, target=target, **self.options, **changes)
        self.ids = self.trace.prediction.ids
        self.map = self.trace["cross" if "cross" in model.maps else "decoder"]
        if not self.ids:
            raise self._no_answer()
        rows = self.map.query_axis
        self.axis = Axis(rows.text, rows.tokens[-len(self.ids) :])
        # A target's first token may have merged with the prompt's last.
        read = len(rows) - len(self.ids) if model.can_continue else len(self.source.ids)
        self.source = self.source.only(range(read))
        self.patches = patches_of(self.source.axis)
        if self.patches:
            self.pieces = [range(at, at + 1) for at in self.patches.positions]
            self.words = list(self.patches.tokens())
        else:
            self.words, groups = typed_units(self.source.axis, unit)
            self.pieces = [_without_breaks(self.source.axis, each) for each in groups]
        steps = self.trace.prediction.steps[-len(self.ids) - 1 : -1]
        self.logs = np.log([max(step.probability, 1e-45) for step in steps])
        self.is_whole = target is not None or self.trace.prediction.ended

    @property
    def text(self) -> str:
        return self.trace.prediction.text or ""

    def scores(self, method: str, tokens: Sequence[int] | None = None) -> np.ndarray:
        """For each unit of the prompt. `tokens` chooses among those of the answer."""
        chosen = list(range(len(self.ids)) if tokens is None else tokens)
        if one_of("method", method, METHODS) == "leave-one-out":
            return self.losses()[:, chosen].sum(axis=1)
        usual, answering = self._attention
        if method == "mean-attention":  # row t writes token t
            return answering[:, chosen].mean(axis=(0, 1)).astype(float)
        rows = sorted({*chosen, *(token + 1 for token in chosen)})  # and row t + 1 reads it
        extra = (answering[:, rows].mean(axis=1) - usual).clip(0)  # (heads, units)
        # Many heads look at the last sentence, the question, whatever the answer is.
        candidates = extra if self.patches else extra[:, : max(1, len(self.words) - 1)]
        sharpest = np.argsort(-candidates.max(axis=1))[:HEADS]
        return extra[sharpest].mean(axis=0).astype(float)

    @cached_property
    def _attention(self) -> tuple[np.ndarray, np.ndarray]:
        """What each unit gets from the prompt's last rows (heads, units), and from the answer's."""
        first = len(self.map.query_axis) - len(self.ids) - 1
        start, tables = max(0, first - USUAL_ROWS), []
        start = max(start, self.patches.positions.stop) if self.patches else start
        units = np.zeros((len(self.map.key_axis), len(self.pieces)), np.float32)
        for unit, pieces in enumerate(self.pieces):
            units[pieces, unit] = 1
        units[0] *= not self.model.can_continue  # a decoder's first token is its sink
        for layer in self.map.layers:
            tables.append(self.map.weights[layer, :, start:] @ units)
        before, answering = np.split(np.concatenate(tables), [first - start], axis=1)
        usual = np.quantile(before, USUAL_SHARE, axis=1) if before.size else 0 * answering[:, 0]
        return usual, answering

    def losses(self, progress: Callable[[float], object] = lambda _: None) -> np.ndarray:
        """(units, tokens): how far each token's log-probability falls with that unit deleted."""
        found = []
        for done, gone in enumerate(self.pieces):
            progress(done / len(self.pieces))
            rest = self.source.only([at for at in range(len(self.source.ids)) if at not in gone])
            rest = rest if rest.ids else self.model.encode(".")
            found.append(self.logs - self._logs(rest, self.change))
        return np.array(found)

    def masked(self, *units: int) -> Masked:
        """In every layer and head. The units' tokens stay, so that no other one moves."""
        names = ("decoder",) if self.model.can_continue else ("encoder", "cross")
        mask = dict.fromkeys(names, masks.own & masks.hide(*(self.pieces[at] for at in units)))
        change = Intervention(edits=self.change.edits + self.model.intervention(mask=mask).edits)
        trace = self.model.run(self.prompt, edits=change.edits, **self.options)
        now = trace.prediction
        if now.ids[: len(self.ids)] == self.ids:  # no need to read the prompt once more
            steps = now.steps[-len(now.ids) - 1 :][: len(self.ids)]
            return Masked(np.log([step.probability for step in steps]), trace)
        return Masked(self._logs(self.source, change), trace)

    def _logs(self, source: Encoded, change: Intervention) -> np.ndarray:
        """The answer's log-probabilities after that prompt, whose words may have moved."""
        read, written = extent_of(source.axis), extent_of(self.map.query_axis)
        if self.model.can_continue:
            given = self.axis.tokens * (self._target is not None)  # as in the first run
            whole = self.trace["decoder"].key_axis if given else source.axis
            written = extent_of(replace(whole, tokens=source.axis.tokens + given))
        return self.writer.answer_logs(source, self.ids, change.located(axes_of(read, written)))

    def another(self, unit: int) -> int | None:
        """One to compare it with, drawn at random. Never the last, which is the question."""
        others = [each for each in range(len(self.words) - 1) if each != unit]
        return random.Random(self.source.axis.text).choice(others) if others else None

    def _no_answer(self) -> InputError:
        if self.source.axis.cut and self.model.can_continue:
            most = self.model.max_tokens
            return InputError(
                f"The prompt fills all {most:,} tokens that {self.model.name} reads, and leaves no "
                "room for an answer. Shorten it, give it as messages, or raise max_tokens.",
                f"提示占满了 {self.model.name} 能读的 {most:,} 个词元，没有地方写回答。"
                "请缩短它、改用消息的形式，或调大 max_tokens。",
            )
        return InputError(
            "The answer is empty, so there is nothing to trace. Reword the prompt, or give an "
            "answer as target.",
            "回答是空的，没有可追溯的内容。请改写提示，或用 target 给定回答。",
        )
