"""Several heads or layers as one table."""

import numpy as np

from ..trace import Floats


def rollout(weights: Floats) -> Floats:
    """Rₗ = (½Wₗ + ½I) · Rₗ₋₁, Wₗ the mean over heads (Abnar and Zuidema 2020). Self-attention only.

    `weights` is (layers, heads, T, T). The ½I stands for the residual connection.
    """
    rolled = identity = np.eye(weights.shape[-1], dtype=np.float32)
    for layer in weights:
        rolled = (layer.mean(axis=0) + identity) / 2 @ rolled
    return rolled


def norm_weighted(weights: Floats, values: Floats, projection: Floats, head: int | None) -> Floats:
    """‖αᵢⱼ · f(xⱼ)‖, how much each key really adds to each query (Kobayashi et al. 2020).

    f is the value, times the head's part of the output projection. `weights` is (heads, Tq, Tk),
    `values` (heads, Tk, d) and `projection` (heads · d, D). With no head, the heads' vectors are
    added before the norm is taken.
    """
    added = values @ projection.reshape(len(values), values.shape[-1], -1)  # f(x): (heads, Tk, D)
    if head is not None:
        return weights[head] * np.linalg.norm(added[head], axis=-1)
    # ‖Σₕ αₕfₕ‖² = Σₕ Σₘ αₕαₘ fₕ·fₘ, which needs no (Tq, Tk, D) array.
    by_key, alpha = added.transpose(1, 0, 2), weights.transpose(2, 1, 0)
    squares = (alpha @ (by_key @ by_key.transpose(0, 2, 1)) * alpha).sum(axis=-1)
    return np.sqrt(np.maximum(squares, 0)).T
