"""Rows of token ids as padded batches."""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor

from ..text.tokenizer import PAD_ID

BATCH_SIZE = 64
BATCH_TOKENS = 1024  # a run keeps every layer's weights, so batches stay small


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
