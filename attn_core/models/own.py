"""A model on one of our own networks, and batches of its token ids."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
import torch
from torch import Tensor

from ..text.tokenizer import PAD_ID, Tokenizer
from .base import Model
from .networks.interfaces import Network

N = TypeVar("N", bound=Network)

BATCH_SIZE = 64
BATCH_TOKENS = 1024  # a probe keeps every layer's weights, so batches stay small


@dataclass(eq=False, repr=False, kw_only=True)
class OwnModel(Model, Generic[N]):
    network: N
    tokenizer: Tokenizer

    def __post_init__(self) -> None:
        self.maps, self.modes = self.network.maps, self.network.modes
        self.max_tokens = self.network.sizes.max_tokens
        self.radius = getattr(self.network.sizes, "radius", None)

    def output_projection(self, name: str, layer: int) -> np.ndarray | None:
        projection = self.network.output_projection(name, layer)
        return None if projection is None else projection.weight.detach().numpy().T


def pad_batch(rows: Sequence[Sequence[int]]) -> tuple[Tensor, Tensor]:
    """Token ids (B, T), and which of them are real."""
    length = max(map(len, rows))
    ids = torch.tensor([[*row, *[PAD_ID] * (length - len(row))] for row in rows])
    return ids, ids != PAD_ID


def by_length(rows: Sequence[Sequence[int]]) -> Iterator[tuple[list[int], Tensor, Tensor]]:
    """Batches of similar length, so that little is padding: (row numbers, ids, real)."""
    order = sorted(range(len(rows)), key=lambda index: len(rows[index]))
    start = 0
    while chosen := order[start : start + BATCH_SIZE]:
        chosen = chosen[: max(1, BATCH_TOKENS // len(rows[chosen[-1]]))]
        start += len(chosen)
        yield chosen, *pad_batch([rows[index] for index in chosen])
