"""Many texts through one classifier: each one's class and top words, and what they add up to."""

from __future__ import annotations

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..errors import InputError
from ..text.language import Language
from ..text.words import group_words, merge
from ..trace import main_map
from .summaries import read_rows

if TYPE_CHECKING:
    from ..intervention import Intervention
    from ..models.base import Model
    from ..models.explainable import Explainable
    from ..text.tokenizer import Encoded

WINDOW = 2048  # texts that are sorted by length together; memory does not grow past them
TOP_WORDS = 3
MOST_GROUPS = 30  # into which a comparison may split a file
_SAMPLE, _START = 1000, 500  # texts, and characters of each
_PRIOR = 2  # imagined occurrences at an even share, so that one lucky occurrence tops no list


class Verdict(NamedTuple):
    index: int  # type: ignore[assignment]
    outputs: np.ndarray  # a probability for each label, or a single score
    words: list[tuple[str, float]]  # each with its share of attention, as a multiple of an even one
    cut: bool
    lacks_words: bool  # that the intervention names

    @property
    def top_words(self) -> str:
        ranked = (word for word, _ in sorted(self.words, key=lambda each: -each[1]))
        return ", ".join(list(dict.fromkeys(ranked))[:TOP_WORDS])


def as_classifier(model: Model) -> Explainable:
    if not model.can_read_text:
        raise InputError(
            f"{model.name} reads pictures, and this is for texts. For a folder of pictures, use "
            "attn-lab batch.",
            f"{model.name} 读的是图片，而这项功能用于文本。一整个文件夹的图片请用 attn-lab batch。",
        )
    if not model.can_classify:
        raise InputError(
            f"{model.name} gives no class. Use a trained classifier.",
            f"{model.name} 不给出类别。请使用训练过的分类器。",
        )
    return model  # type: ignore[return-value]


def mostly_unknown(model: Model, texts: Sequence[str]) -> tuple[int, int]:
    """How many texts of an even sample the model hardly knows, and the sample's size."""
    sample = texts[:: math.ceil(len(texts) / _SAMPLE)]
    return sum(model.encode(text[:_START]).axis.mostly_unknown for text in sample), len(sample)


def check_fit(model: Model, texts: Iterable[str], change: Intervention) -> None:
    """A short text may lack a position that a mask names. If the longest do too, it is a slip."""
    refusals = []
    for text in heapq.nlargest(_SAMPLE, texts, key=len) if change.edits else ():
        try:
            model.checked(text, edits=change.edits)
        except InputError as error:
            refusals.append(error)
        else:
            return
    if refusals:
        raise refusals[0]


def without_words(model: Model, texts: Sequence[str], change: Intervention) -> int:
    """How many texts have none of the words that the intervention names."""
    if not change.words:
        return 0
    states = (model.state_for([model.encode(text)], change) for text in texts)
    return sum(bool(state.interventions[0].missing_words()) for state in states)


def verdicts(
    model: Model,
    texts: Sequence[str],
    intervention: Intervention,
    pairs: Sequence[str] | None = None,
    words: bool = True,
) -> Iterator[list[Verdict]]:
    """A batch at a time. Within each window of texts, the short ones come first.

    Without `words`, they have only their outputs, and come sooner.
    """
    classifier, name = as_classifier(model), main_map(model.maps)
    for start in range(0, len(texts), WINDOW):
        sources = [
            model.read(text, pairs[at]) if pairs and pairs[at].strip() else model.encode(text)
            for at, text in enumerate(texts[start : start + WINDOW], start)
        ]
        for chosen, outputs, state in classifier.batches(sources, intervention):
            tables = state.weights[name, model.layers_of(name)[-1]].mean(dim=1).cpu().numpy()
            batch = []
            for row, (index, output) in enumerate(zip(chosen, outputs.numpy(), strict=True)):
                source, found = sources[index], []
                if words:
                    table = tables[row, : len(source.ids) or 1, : len(source.ids) or 1]
                    found = _words(source, read_rows(table, name, model.reads_first_token))
                lacks = state.interventions[row % len(state.interventions)].missing_words()
                batch.append(Verdict(start + index, output, found, source.axis.cut, bool(lacks)))
            yield batch


def in_order(batches: Iterable[list[Verdict]]) -> Iterator[Verdict]:
    waiting: dict[int, Verdict] = {}
    following = 0
    for batch in batches:
        waiting |= {verdict.index: verdict for verdict in batch}
        while following in waiting:
            yield waiting.pop(following)
            following += 1


def _words(source: Encoded, received: np.ndarray) -> list[tuple[str, float]]:
    """Without punctuation, which heads often rest on."""
    if not source.ids:
        return []
    groups = group_words(source.axis)
    shares = np.add.reduceat(received, [group.start for group in groups]).tolist()
    words = [
        (word.label, share)
        for word, share in zip(merge(source.axis, groups).tokens, shares, strict=True)
        if word.typed and any(each.isalnum() or each >= "\U0001f000" for each in word.label)
    ]
    total = sum(share for _, share in words)
    return [(word, share * len(words) / total) for word, share in words if share > 0]


class Survey:
    """The verdicts on a file so far. A prediction is a label's index, or -1 while it is missing."""

    def __init__(
        self,
        model: Model,
        texts: Sequence[str],
        intervention: Intervention,
        pairs: Sequence[str] | None = None,
        words: bool = True,
    ) -> None:
        self.has_words = words
        self.labels = as_classifier(model).labels
        check_fit(model, texts, intervention)
        self.predictions = np.full(len(texts), -1)
        self.probabilities = np.zeros(len(texts), dtype=np.float32)
        self.top_words = [""] * len(texts)
        self.lacks_words = np.zeros(len(texts), dtype=bool)
        self.done = self.cut = 0
        self._lifts: dict[int, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        self._counts: dict[int, Counter[str]] = defaultdict(Counter)
        self._job = model, texts, intervention, pairs
        self._batches: Iterator[list[Verdict]] | None = None

    @cached_property
    def mostly_unknown(self) -> tuple[int, int]:
        return mostly_unknown(*self._job[:2])

    def model_and_changes(self, language: Language) -> tuple[str, list[str]]:
        model, _, intervention, _ = self._job
        return model.name, [*model.trained_under.changes(language), *intervention.changes(language)]

    @property
    def finished(self) -> bool:
        return self.done == len(self.predictions)

    def advance(self) -> None:
        """By one batch. If that is stopped, the next call takes it up again."""
        batches, self._batches = self._batches or self._remaining(), None
        batch = next(batches)
        # Only now: a generator that was stopped is spent. A finished one would hold its last batch.
        self._batches = batches if self.done + len(batch) < len(self.predictions) else None
        for verdict in batch:
            index, label = verdict.index, int(verdict.outputs.argmax())
            self.predictions[index], self.probabilities[index] = label, verdict.outputs[label]
            self.top_words[index], self.lacks_words[index] = verdict.top_words, verdict.lacks_words
            self.done, self.cut = self.done + 1, self.cut + verdict.cut
            for word, lift in verdict.words:
                self._lifts[label][word.lower()] += lift
                self._counts[label][word.lower()] += 1

    def _remaining(self) -> Iterator[list[Verdict]]:
        model, texts, intervention, pairs = self._job
        missing = np.flatnonzero(self.predictions < 0).tolist()
        texts, pairs = [texts[at] for at in missing], pairs and [pairs[at] for at in missing]
        for batch in verdicts(model, texts, intervention, pairs, self.has_words):
            yield [verdict._replace(index=missing[verdict.index]) for verdict in batch]

    def finish(self) -> Survey:
        while not self.finished:
            self.advance()
        return self

    def drawing_words(self, label: int, most: int = 12) -> list[tuple[str, float, int]]:
        """In the texts predicted as `label`: (word, mean multiple of an even share, count)."""
        counts = self._counts[label]
        prior = max(_PRIOR, int((self.predictions == label).sum()) // 200)
        lifts = {w: (s + prior) / (counts[w] + prior) for w, s in self._lifts[label].items()}
        ranked = sorted(lifts, key=lambda word: -lifts[word])[:most]
        return [(word, lifts[word], counts[word]) for word in ranked]


def confusion(truths: np.ndarray, predictions: np.ndarray, classes: int) -> np.ndarray:
    """(true, predicted) counts. A row with -1 for either is not counted."""
    both = (truths >= 0) & (predictions >= 0)
    cells = np.bincount(truths[both] * classes + predictions[both], minlength=classes**2)
    return cells.reshape(classes, classes)


def class_scores(counts: np.ndarray) -> dict[str, np.ndarray]:
    """For each class of a confusion matrix. What would divide by 0 is 0."""
    right, texts, predicted = np.diag(counts), counts.sum(axis=1), counts.sum(axis=0)
    return {
        "precision": right / np.maximum(1, predicted),
        "recall": right / np.maximum(1, texts),
        "f1": 2 * right / np.maximum(1, texts + predicted),
        "texts": texts,
    }


def macro_f1(counts: np.ndarray, predicted_too: bool = True) -> float:
    """The mean over the classes that occur, as a label or as a prediction."""
    occurring = (counts.sum(axis=0) * predicted_too + counts.sum(axis=1)) > 0
    return float(class_scores(counts)["f1"][occurring].mean())
