"""Figures that take many runs or many texts."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from ..analysis import corpus
from ..drawings import curves, dataset
from ..errors import InputError, one_of, quoted
from ..text.language import Language
from .shared import finished

if TYPE_CHECKING:
    import plotly.graph_objects as go

    from ..models.base import Model


def deletion(
    model: Model,
    text: str,
    *,
    label: str | None = None,
    pair: str | None = None,
    language: Language = "en",
) -> go.Figure:
    """A classifier's output as words are deleted, in the order of each method of importance."""
    from ..analysis.faithfulness import examine  # imports torch
    from ..analysis.importance import Decision

    decision = Decision(model, text, label, pair)
    report = examine(decision)
    drawn = curves.deletion_curve(
        report.deleted, report.curves, report.random_curves, language, score=decision.label is None
    )
    return finished(drawn, language, read=decision.source.axis)


def confusion(
    labels: Iterable[object], predictions: Iterable[object], *, language: Language = "en"
) -> go.Figure:
    """The confusion matrix of true labels and predicted ones."""
    both = [list(map(str, each)) for each in (labels, predictions)]
    if not both[0] or len(both[0]) != len(both[1]):
        raise InputError(
            f"There are {len(both[0])} labels and {len(both[1])} predictions. Give one of each "
            "for every text.",
            f"标签有 {len(both[0])} 个，而预测有 {len(both[1])} 个。每条文本应各有一个。",
        )
    names, numbers = np.unique(both, return_inverse=True)
    counts = corpus.confusion(numbers[0], numbers[1], len(names))
    return finished(dataset.confusion_matrix(counts, names.tolist(), language), language)


def class_words(
    model: Model, texts: Iterable[str], label: str, *, language: Language = "en", **options: Any
) -> go.Figure:
    """The words that draw most attention in the texts predicted as `label`."""
    listed = [texts] if isinstance(texts, str) else list(texts)
    for text in listed:
        model.read(text)
    survey = corpus.Survey(model, listed, model.intervention(**options))
    index = survey.labels.index(one_of("label", label, survey.labels))
    if not (words := survey.finish().drawing_words(index)):
        raise InputError(
            f"None of these texts is predicted as {quoted(label)}.",
            f"这些文本中没有一条被预测为 {quoted(label)}。",
        )
    return finished(dataset.drawing_words(words, label, language), language)
