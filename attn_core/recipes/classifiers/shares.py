"""Training rows with a share for each of three classes, and the loss on them."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from ...training.labelled import Labelled


class Shares(NamedTuple):
    text: str
    negative: float
    neutral: float
    positive: float
    forced: bool = False  # labelled by someone who could not choose neutral


def certain(row: Labelled, of: int = 3, forced: bool = False) -> Shares:
    """A row labelled with one of two or three classes."""
    label = row.label if of == 3 else 2 * row.label
    return Shares(row.text, float(label == 0), float(label == 1), float(label == 2), forced)


def three_class_loss(logits: Tensor, rows: Sequence[Shares]) -> Tensor:
    """Cross-entropy. A forced row only sets negative against positive."""
    shares = torch.tensor([[row.negative, row.neutral, row.positive] for row in rows])
    barred = torch.tensor([[False, row.forced, False] for row in rows])
    return F.cross_entropy(logits.float().masked_fill(barred, -1e4), shares)
