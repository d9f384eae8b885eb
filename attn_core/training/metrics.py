"""A classifier's accuracy and calibration."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from ..models.bundled.classifier import Classifier
from .labelled import Labelled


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
