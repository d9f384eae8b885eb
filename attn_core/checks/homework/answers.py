"""The exercises' references, right or with the mistake that is named."""

import math
from typing import Any

import torch
from torch import Tensor

from ..formula.reference import attention, softmax


def pooling(h: Tensor, w: Tensor, real: Tensor, mistake: str = "") -> Tensor:
    m = h if mistake == "scores_without_tanh" else h.tanh()
    alpha = softmax(m @ w, real, mistake)
    if mistake == "plain_mean":
        alpha = real / real.sum(-1, keepdim=True)
    r = (alpha[..., None] * (m if mistake == "pools_tanh" else h)).sum(1)
    return r if mistake == "no_last_tanh" else r.tanh()


def multi_head(
    x: Tensor,
    w_q: Tensor,
    w_k: Tensor,
    w_v: Tensor,
    w_o: Tensor,
    heads: int,
    mistake: str = "",
    factor: float = 1.0,
) -> Tensor:
    if mistake == "matrices_transposed":
        w_q, w_k, w_v, w_o = w_q.T, w_k.T, w_v.T, w_o.T
    if mistake == "one_head":
        heads = 1
    q, k, v = ((x @ w).unflatten(-1, (heads, -1)).transpose(1, 2) for w in (w_q, w_k, w_v))
    merged = attention(q, k, v, mistake=mistake, factor=factor).transpose(1, 2).flatten(2)
    return merged if mistake == "no_w_o" else merged @ w_o


def multi_head_sizes(x: Tensor, *others: Any) -> tuple[int, int, int]:
    heads = others[-1]
    return heads, x.shape[2] // heads, x.shape[1]


def causal(
    q: Tensor, k: Tensor, v: Tensor, real: Tensor, mistake: str = "", factor: float = 1.0
) -> Tensor:
    wrong = {"missing_padding": None, "queries_masked": real[:, None, :, None]}
    allowed = wrong.get(mistake, real[:, None, None])
    return attention(q, k, v, allowed, causal=True, mistake=mistake, factor=factor)


def rotary(x: Tensor, start: int, mistake: str = "") -> Tensor:
    length, width = x.shape[-2:]
    positions = torch.arange(length) + (0 if mistake == "start_ignored" else start)
    exponents = torch.arange(width // 2) / width * (1 if mistake == "exponent_halved" else 2)
    angles = positions[:, None] * 10_000.0**-exponents
    if mistake == "turned_backwards":
        angles = -angles
    halves = mistake == "pairs_of_halves"
    a, b = x.chunk(2, -1) if halves else (x[..., 0::2], x[..., 1::2])
    turned = a * angles.cos() - b * angles.sin(), a * angles.sin() + b * angles.cos()
    if halves or mistake == "pairs_not_rejoined":
        return torch.cat(turned, -1)
    return x if mistake == "not_turned" else torch.stack(turned, -1).flatten(-2)


def cached(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    past_k: Tensor,
    past_v: Tensor,
    mistake: str = "",
    factor: float = 1.0,
) -> tuple[Tensor, Tensor, Tensor]:
    order = -1 if mistake == "past_put_last" else 1
    keys, values = torch.cat([past_k, k][::order], 2), torch.cat([past_v, v][::order], 2)
    seen = (k, v) if mistake == "past_unread" else (keys, values)
    output = attention(q, *seen, causal=True, mistake=mistake, factor=factor)
    if mistake == "cache_repeated":
        group = q.shape[1] // k.shape[1]
        return output, keys.repeat_interleave(group, 1), values.repeat_interleave(group, 1)
    return (output, k, v) if mistake == "past_dropped" else (output, keys, values)


def cached_sizes(q: Tensor, k: Tensor, _: Tensor, past_k: Tensor, *__: Any) -> tuple[int, int, int]:
    return q.shape[1], q.shape[3], past_k.shape[2] + k.shape[2]


def tiled(
    top: Tensor, total: Tensor, mixed: Tensor, scores: Tensor, v: Tensor, mistake: str = ""
) -> tuple[Tensor, Tensor, Tensor]:
    old = torch.full_like(top, -math.inf) if mistake == "maximum_of_tile" else top
    new_top = torch.maximum(old, scores.amax(-1, keepdim=True))
    shrink = (new_top - top if mistake == "rescaled_upwards" else top - new_top).exp()
    weights = (scores - new_top).exp()
    total = total * (1 if mistake in ("total_not_rescaled", "neither_rescaled") else shrink)
    mixed = mixed * (1 if mistake in ("mixed_not_rescaled", "neither_rescaled") else shrink)
    total, mixed = total + weights.sum(-1, keepdim=True), mixed + weights @ v
    return new_top, total, mixed / total if mistake == "divided_early" else mixed
