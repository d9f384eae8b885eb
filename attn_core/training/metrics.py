"""Accuracy, calibration, BLEU and chrF."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from ..models.bundled.classifier import Classifier
from ..models.bundled.translator import Translator
from .corpora import Labelled, Pair


def scored(model: Classifier, rows: Sequence[Labelled], **options: Any) -> tuple[Tensor, Tensor]:
    """The model's logits, and the true labels."""
    logits = model.logits([row.text for row in rows], **options)
    return logits, torch.tensor([row.label for row in rows])


def accuracy(logits: Tensor, labels: Tensor) -> float:
    return 100 * (logits.argmax(dim=-1) == labels).double().mean().item()


def best_calibration(*sets: tuple[Tensor, Tensor]) -> float:
    """The logits' divisor with the least log loss (Guo et al. 2017), each set weighing alike."""
    divisors = torch.logspace(-0.7, 1, 341).tolist()

    def log_loss(divisor: float) -> float:
        return sum(F.cross_entropy(logits / divisor, labels).item() for logits, labels in sets)

    return round(float(min(divisors, key=log_loss)), 3)


def calibration_error(logits: Tensor, labels: Tensor, bins: int = 10) -> float:
    """The mean gap between confidence and accuracy, in points, over equally wide bins."""
    confidence, predicted = logits.softmax(dim=-1).max(dim=-1)
    gaps = confidence - (predicted == labels).float()
    totals = torch.bincount((confidence * bins).long().clamp(max=bins - 1), gaps)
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
