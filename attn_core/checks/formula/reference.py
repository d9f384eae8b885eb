"""Attention, right or with one of the usual mistakes. A mistake's name is its cause."""

import math

import torch
from torch import Tensor

MASK_MISTAKES = ("mask_ignored", "inverted", "after_softmax", "zero_score", "zero_one")
SOFTMAX_MISTAKES = ("wrong_axis", "no_softmax", "exp_overflow")
TRIANGLE_MISTAKES = ("missing_causal", "flipped", "off_by_one", "hides_itself")
HEAD_MISTAKES = ("split_by_view", "merged_by_view", "split_and_merged_by_view")
PRODUCT_MISTAKES = ("k_for_v", "q_k_swapped", "returns_q", "returns_v", "returns_weights")


def softmax(scores: Tensor, allowed: Tensor | None, mistake: str = "") -> Tensor:
    """A row without keys gives 0. After a mistake it gives NaN, which stands for any value."""
    if allowed is None or mistake == "mask_ignored":
        allowed = torch.ones_like(scores, dtype=torch.bool)
    masked = scores.masked_fill(~allowed, -math.inf)
    match mistake:
        case "inverted":
            return scores.masked_fill(allowed, -math.inf).softmax(-1)
        case "after_softmax":
            return scores.softmax(-1) * allowed
        case "zero_score":
            return (scores * allowed).softmax(-1)
        case "zero_one":
            return (scores + allowed).softmax(-1)
        case "wrong_axis":
            return masked.softmax(-2)
        case "no_softmax":
            return scores * allowed
        case "exp_overflow":
            weights = masked.exp() / masked.exp().sum(-1, keepdim=True)
            return weights.masked_fill(~allowed.any(-1, keepdim=True), 0)
        case "empty_row_even":
            return scores.masked_fill(~allowed, -1e9).softmax(-1)
        case "":
            return masked.softmax(-1).masked_fill(~allowed, 0)
    return masked.softmax(-1)


def triangle(queries: int, keys: int, mistake: str = "") -> Tensor:
    """True where a query may look. The queries are the last of the keys."""
    ahead = torch.arange(keys) - torch.arange(keys - queries, keys)[:, None]
    wrong = {
        "missing_causal": torch.ones_like(ahead, dtype=torch.bool),
        "flipped": ahead >= 0,
        "off_by_one": ahead <= 1,
        "hides_itself": ahead < 0,
        "triangle_top_left": ahead <= queries - keys,
    }
    return wrong.get(mistake, ahead <= 0)


def attention(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    allowed: Tensor | None = None,
    *,
    causal: bool = False,
    mistake: str = "",
    factor: float = 1.0,
) -> Tensor:
    """On (B, H, T, D). k and v may have fewer heads."""
    batch, heads, queries, width = q.shape
    if mistake in ("split_by_view", "split_and_merged_by_view"):
        q, k, v = (each.transpose(1, 2).reshape(each.shape) for each in (q, k, v))
    group, head = heads // k.shape[1], torch.arange(heads)
    read = head % k.shape[1] if mistake == "group_order" else head // group
    k, v = k[:, read], v[:, read]
    if causal:
        past = triangle(queries, k.shape[2], mistake)
        allowed = past if allowed is None else allowed & past

    scores = k @ q.mT if mistake == "q_k_swapped" else q @ k.mT
    weights = softmax(scores * factor / math.sqrt(width), allowed, mistake)
    output = weights @ (k if mistake == "k_for_v" else v)

    if mistake in ("merged_by_view", "split_and_merged_by_view"):
        return output.reshape(batch, queries, heads, -1).transpose(1, 2)
    return {"returns_q": q, "returns_v": v, "returns_weights": weights}.get(mistake, output)


def sizes(q: Tensor, k: Tensor, *_: object) -> tuple[int, int, int]:
    return q.shape[1], q.shape[3], k.shape[2]
