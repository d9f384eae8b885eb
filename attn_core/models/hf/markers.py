"""Hugging Face models that mark stretches of the text: an answer, or tagged words."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

from ...attention import RunState
from ...errors import InputError
from ...text.tokenizer import Encoded
from ...text.words import group_words, merge
from ...trace import CANDIDATES, Candidate, Prediction, Span, Step
from ...trace.prediction import UNTAGGED
from ..base import RunInput
from .readers import Encoder

LONGEST_ANSWER = 30  # tokens


@dataclass(eq=False, repr=False, kw_only=True)
class AnswerFinder(Encoder):
    """The text is a question and `pair` a passage. `label` is the likeliest span of the passage."""

    task = "question-answering"

    def last_logits(self, given: RunInput, state: RunState, rows: int) -> Tensor:
        return self._of_spans(self._output(given.source, state), given.source).flatten(1)[:, None]

    def choice(self, name: str) -> int:
        raise InputError(
            f"For {self.name} the metric is the probability of its answer. Leave metric out.",
            f"{self.name} 的指标就是它的答案的概率，请去掉 metric。",
        )

    def _interpret(self, logits: Tensor, source: Encoded) -> Prediction:
        if not source.second:
            return Prediction()
        shares = self._of_spans(logits[None], source).flatten().softmax(dim=0)
        best, spans = shares.topk(min(CANDIDATES, int(shares.count_nonzero()))), []
        for share, index in zip(best.values.tolist(), best.indices.tolist(), strict=True):
            first, more = divmod(index, LONGEST_ANSWER)
            start = source.axis.tokens[source.second[first]].start
            end = source.axis.tokens[source.second[first + more]].end
            spans.append(Span(source.axis.text[start:end], start, end, "answer", share))
        probabilities: dict[str, float] = {}
        for span in spans:  # of spans that read alike, the best stays
            probabilities.setdefault(span.text, span.probability)
        answer, distribution = spans[0].text, shares.cpu().numpy()
        return Prediction(
            answer, probabilities, answer, distribution=distribution, spans=tuple(spans)
        )

    def _of_spans(self, logits: Tensor, source: Encoded) -> Tensor:
        """(B, T, 2) to (B, first token, length): a span's score is its start's plus its end's."""
        starts, ends = logits[:, source.second].unbind(dim=-1)
        ends = torch.nn.functional.pad(ends, (0, LONGEST_ANSWER - 1), value=-math.inf)
        return starts[..., None] + ends.unfold(-1, LONGEST_ANSWER, 1)


@dataclass(eq=False, repr=False, kw_only=True)
class Tagger(Encoder):
    """A word gets its first piece's tag. `steps` has each word's, and `spans` the tagged ones."""

    task = "tagging"

    labels: tuple[str, ...]

    def last_logits(self, given: RunInput, state: RunState, rows: int) -> Tensor:
        return self._of_words(self._output(given.source, state), given.source)

    def _interpret(self, logits: Tensor, source: Encoded) -> Prediction:
        shares = self._of_words(logits[None], source)[0].softmax(dim=-1)
        words = (each for each in merge(source.axis, group_words(source.axis)).tokens if each.typed)
        steps, spans, last = [], list[Span](), None
        for word, row in zip(words, shares.tolist(), strict=True):
            ranked = sorted(map(Candidate, self.labels, row), key=lambda each: -each.probability)
            (tag, share), start = ranked[0], word.start
            steps.append(Step(tag, share, tuple(ranked[:CANDIDATES])))
            kind = tag[2:] if tag[:2] in ("B-", "I-", "E-", "S-") else tag
            if tag[:2] in ("I-", "E-") and kind == last:  # it goes on with the name before it
                before = spans.pop()
                start, share = before.start, min(share, before.probability)
            if tag not in UNTAGGED:
                spans.append(Span(source.axis.text[start : word.end], start, word.end, kind, share))
            last = kind
        return Prediction(
            text=" · ".join(f"{span.text} ({span.label})" for span in spans),
            distribution=shares.cpu().numpy(),
            steps=tuple(steps),
            spans=tuple(spans),
        )

    def _of_words(self, logits: Tensor, source: Encoded) -> Tensor:
        """(B, words, labels)"""
        if logits.ndim == 2:  # ELECTRA's discriminator gives one logit, for "replaced"
            logits = torch.stack([torch.zeros_like(logits), logits], dim=-1)
        tokens = source.axis.tokens
        words = (word for word in group_words(source.axis) if tokens[word.start].typed)
        return logits[:, [word.start for word in words]]
