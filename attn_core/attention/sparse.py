"""From soft to hard: ways to give some of the allowed keys exactly 0. Each works along a row."""

import torch
from torch import Tensor


def keep_best(weights: Tensor, count: int) -> Tensor:
    """Top-k: the softmax over the `count` best scores. Of equal ones, the first are kept."""
    best = weights.argsort(dim=-1, descending=True, stable=True)[..., :count]
    kept = weights * torch.zeros_like(weights).scatter(-1, best, 1.0)
    total, left = (each.sum(dim=-1, keepdim=True) for each in (weights, kept))
    return kept * total / left.masked_fill(left == 0, 1.0)  # a row without keys stays empty


def sparsemax(scores: Tensor) -> Tensor:
    """αᵢ = max(sᵢ - τ, 0), with τ such that the row sums to 1 (Martins and Astudillo 2016)."""
    ranked = scores.sort(dim=-1, descending=True).values
    counts = torch.arange(1, scores.shape[-1] + 1, device=scores.device)
    # The τ that the best 1, 2, 3… keys alone would need. The true one is the largest.
    tau = ((ranked.cumsum(dim=-1) - 1) / counts).amax(dim=-1, keepdim=True)
    return (scores - tau).clamp(min=0)


def harden(weights: Tensor, seed: int | None = None, start: int = 0) -> Tensor:
    """Give one key the whole row: the largest, or with a seed, one drawn by its weight."""
    if seed is None:
        chosen = weights.argmax(dim=-1, keepdim=True)
    else:
        # One random number per head and query position, whatever the batch and the lengths, so
        # that padding, a cache and later decoding steps do not change a draw.
        heads, queries = weights.shape[-3:-1]
        draws = torch.stack([_uniform(seed + head, start + queries) for head in range(heads)])
        running = weights.cumsum(dim=-1)
        point = draws[:, start:, None].to(weights) * running[..., -1:]
        chosen = (running > point).byte().argmax(dim=-1, keepdim=True)
    one_hot = torch.zeros_like(weights).scatter(-1, chosen, 1.0)
    one_hot = one_hot * (weights > 0)  # a row without keys stays empty
    # A choice has no gradient, so training takes that of the soft weights: "straight through"
    # (Bengio et al. 2013). The term in brackets is exactly 0.
    return one_hot + (weights - weights.detach()) if weights.requires_grad else one_hot


def _uniform(seed: int, count: int) -> Tensor:
    return torch.rand(count, generator=torch.Generator().manual_seed(seed))
