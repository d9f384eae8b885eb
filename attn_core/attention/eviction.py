"""Which keys a cache with a budget still holds at each query. Keys keep their positions."""

import math

import torch
from torch import Tensor

from .formula import masked_softmax

MOST_FIRST = 4


def first_kept(budget: int) -> int:
    """Models rest spare attention on their first tokens, the sinks (Xiao et al. 2023)."""
    return min(MOST_FIRST, budget // 2)


def by_position(scores: Tensor, start: int, budget: int, first: int) -> Tensor:
    """(Tq, Tk): the `first` keys, and the newest for the rest of the budget."""
    queries, keys = (torch.arange(size, device=scores.device) for size in scores.shape[-2:])
    age = start + queries[:, None] - keys
    return (age >= 0) & ((keys < first) | (age < budget - first))


@torch.no_grad()
def by_attention(scores: Tensor, budget: int, group: int) -> Tensor:
    """(B, H, T, T). Half the budget is for the newest keys (Zhang et al. 2023).

    Of the older ones, the key that has received the least weight so far makes room. The heads of
    a group share their keys, so they decide together.
    """
    grouped, newest = scores.unflatten(1, (-1, group)), (budget + 1) // 2  # (B, G, group, T, T)
    received = torch.zeros_like(grouped[:, :, :1, 0])  # (B, G, 1, T)
    held, rows = torch.zeros_like(received, dtype=torch.bool), []
    for query in range(scores.shape[2]):
        held[..., query] = True
        if query >= budget:
            older = received.masked_fill(~held, math.inf)[..., : query - newest + 1]
            held.scatter_(-1, older.argmin(dim=-1, keepdim=True), False)
        row = grouped[:, :, :, query]
        received += masked_softmax(row, held & (row > -math.inf)).sum(dim=2, keepdim=True)
        rows.append(held.clone())
    return torch.cat(rows, dim=2).repeat_interleave(group, dim=1)
