"""The calibration error, BLEU and chrF."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from ..models.bundled.translator import Translator
from ..training.baselines import tf_idf
from .corpora import Pair


def calibration_error(logits: Tensor, labels: Tensor) -> float:
    """The mean gap between confidence and accuracy, in points, over ten equally wide bins."""
    confidence, predicted = logits.softmax(dim=-1).max(dim=-1)
    gaps = confidence - (predicted == labels).float()
    totals = torch.bincount((confidence * 10).long().clamp(max=9), gaps)
    return 100 * totals.abs().sum().item() / len(labels)


def sides(pairs: Sequence[Pair], direction: str) -> tuple[list[str], list[str]]:
    """Sources and references."""
    zh, en = [pair.zh for pair in pairs], [pair.en for pair in pairs]
    return (zh, en) if direction == "zh-en" else (en, zh)


def corpus_bleu(outputs: Sequence[str], references: Sequence[str], direction: str) -> float:
    from sacrebleu import BLEU  # only the `train` extra has it

    metric = BLEU(tokenize="zh" if direction == "en-zh" else "13a")
    return float(metric.corpus_score(outputs, [references]).score)


def chrf(model: Translator, pairs: Sequence[Pair], direction: str) -> float:
    """It counts characters, so it is steadier than BLEU where few whole phrases match."""
    from sacrebleu import CHRF

    sources, references = sides(pairs, direction)
    return float(CHRF().corpus_score(model.translate(sources, direction), [references]).score)


def bleu(model: Translator, pairs: Sequence[Pair], direction: str, **options: Any) -> float:
    sources, references = sides(pairs, direction)
    return corpus_bleu(model.translate(sources, direction, **options), references, direction)


def nearest_sentence_bleu(train: Sequence[Pair], test: Sequence[Pair], direction: str) -> float:
    """Answer with the translation of the most similar training sentence."""
    (known, translations), (sources, references) = sides(train, direction), sides(test, direction)
    vectors = tf_idf()
    index = vectors.fit_transform(known).T.tocsr()
    outputs = [translations[(row @ index).toarray().argmax()] for row in vectors.transform(sources)]
    return corpus_bleu(outputs, references, direction)
