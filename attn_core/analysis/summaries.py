"""Several heads or layers as one table."""

from dataclasses import replace

import numpy as np

from ..trace import Floats, Trace
from ..trace.slices import MapSlice, Origin, map_slice


def rollout(weights: Floats) -> Floats:
    """Rₗ = (½Wₗ + ½I) · Rₗ₋₁, Wₗ the mean over heads (Abnar and Zuidema 2020). Self-attention only.

    `weights` is (layers, heads, T, T). The ½I stands for the residual connection.
    """
    rolled = identity = np.eye(weights.shape[-1], dtype=np.float32)
    for layer in weights:
        rolled = (layer.mean(axis=0) + identity) / 2 @ rolled
    return rolled


def norm_weighted(
    weights: Floats,
    values: Floats,
    projection: Floats,
    head: int | None,
    gate: Floats | None = None,
) -> Floats:
    """‖αᵢⱼ · f(xⱼ)‖, how much each key really adds to each query (Kobayashi et al. 2020).

    f is the value, times the head's part of the output projection. `weights` is (heads, Tq, Tk),
    `values` (heads, Tk, d) and `projection` (heads · d, D). With no head, the heads' vectors are
    added before the norm is taken. A `gate` (heads, Tq, d) scales the values for each query anew.
    """
    if gate is not None:
        rows = range(weights.shape[1])
        gated = ((weights[:, [row]], values * gate[:, [row]]) for row in rows)
        return np.concatenate([norm_weighted(*each, projection, head) for each in gated])
    added = values @ projection.reshape(len(values), values.shape[-1], -1)  # f(x): (heads, Tk, D)
    if head is not None:
        return weights[head] * np.linalg.norm(added[head], axis=-1)
    # ‖Σₕ αₕfₕ‖² = Σₕ Σₘ αₕαₘ fₕ·fₘ, which needs no (Tq, Tk, D) array.
    by_key, alpha = added.transpose(1, 0, 2), weights.transpose(2, 1, 0)
    squares = (alpha @ (by_key @ by_key.transpose(0, 2, 1)) * alpha).sum(axis=-1)
    return np.sqrt(np.maximum(squares, 0)).T


def read_rows(table: Floats, name: str, first_only: bool) -> Floats:
    """What each key of a (queries, keys) table gets from the rows that a classifier reads."""
    if name == "decoder":
        return table[-1]
    return table[0] if first_only else table.mean(axis=0)


def rollout_slice(trace: Trace, name: str, layer: int, words: bool) -> MapSlice:
    attention = trace[name]
    # Through several layers, a token reaches keys that one layer's mask forbids.
    layers = [each for each in attention.layers if each <= layer]
    even = attention.allowed[layers].astype(np.float32) / np.float32(len(attention.keys))
    values, reached = rollout(attention.weights[layers]), rollout(even) > 0
    return _as_slice(Origin(trace, name, layer, None, "rollout"), values, reached, words)


def norm_slice(
    trace: Trace, name: str, layer: int, head: int | None, projection: Floats, words: bool
) -> MapSlice:
    """Each norm as a share of its row."""
    attention = trace[name]
    values, gate = trace.detail[name, layer, "v"], trace.detail.get((name, layer, "gate"))
    norms = norm_weighted(attention.weights[layer], values, projection, head, gate)
    shares = norms / np.maximum(norms.sum(axis=-1, keepdims=True), 1e-12)
    origin = Origin(trace, name, layer, head, "norms")
    return _as_slice(origin, shares, attention.allowed_in(layer, head), words)


def _as_slice(origin: Origin, values: np.ndarray, allowed: np.ndarray, words: bool) -> MapSlice:
    """Puts the table in place of its map, so that it is merged and drawn alike."""
    trace, name, layer = origin[:3]
    weights, allowed = (
        np.broadcast_to(each, (layer + 1, 1, *each.shape)) for each in (values, allowed)
    )
    changed = replace(trace, maps={name: replace(trace[name], weights=weights, allowed=allowed)})
    return replace(map_slice(changed, name, layer, 0, words=words), origin=origin)
