"""Scaled dot-product attention, as the paper writes it."""

import math
from collections.abc import Callable

from torch import Tensor

from .operands import AnyMask, as_boolean, check_fit

Weigh = Callable[[Tensor, Tensor | None], Tensor]


def scaled_scores(q: Tensor, k: Tensor, scale: float | None = None) -> Tensor:
    """QKᵀ / √d, shaped (..., Tq, Tk). A few published models have another `scale` than 1 / √d."""
    products = q @ k.transpose(-2, -1)
    return products / math.sqrt(q.shape[-1]) if scale is None else products * scale


def masked_softmax(scores: Tensor, allowed: Tensor | None = None) -> Tensor:
    """Softmax over the allowed keys. The others get exactly 0, even where that is the whole row."""
    if allowed is None:
        return scores.softmax(dim=-1)
    weights = scores.masked_fill(~allowed, -math.inf).softmax(dim=-1)
    return weights.masked_fill(~allowed, 0.0)  # a row without keys came out as 0/0


def attend(
    q: Tensor, k: Tensor, v: Tensor, allowed: AnyMask = None, *, weigh: Weigh = masked_softmax
) -> tuple[Tensor, Tensor]:
    """α = softmax(QKᵀ / √d). Returns the output αV and the weights α.

    q is (..., Tq, D); k and v are (..., Tk, D). `allowed` is True where a query may see a key,
    or is a mask such as "causal".
    """
    check_fit(q, k, v)
    scores = scaled_scores(q, k)  # (..., Tq, Tk)
    weights = weigh(scores, as_boolean(allowed, scores))  # (..., Tq, Tk)
    return weights @ v, weights
