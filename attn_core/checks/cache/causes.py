"""From a cached step that went wrong to its first layer that differs, and the likely mistake."""

import re

import torch
from torch import Tensor

from ..report import UNKNOWN
from .feeding import Fed, Seen, Stepper

_WEIGHTS_DIFFER = 1e-4  # in float32


def first_differing(fed: Fed, whole: Fed, eps: float) -> Seen | None:
    """Of the calls whose keys are this sequence's positions, so that their cells can be matched."""
    rows = slice(fed.positions.start, fed.positions.stop)
    for call, full in zip(fed.calls, whole.calls, strict=False):
        if full.weights.shape[2:] != (len(whole.positions),) * 2 or full.spot.map == "cross":
            continue
        expected = full.weights[:, :, rows, : rows.stop]
        lacking = expected.shape[-1] - call.weights.shape[-1]  # a sliding cache drops the oldest
        if lacking < 0 or call.weights.shape[:3] != expected.shape[:3]:
            continue
        ours = torch.nn.functional.pad(call.weights, (lacking, 0))
        if (ours - expected).abs().nan_to_num(1).max() > max(_WEIGHTS_DIFFER, 16 * eps):
            return call
    return None


def of_a_difference(stepper: Stepper, x: Tensor, fed: Fed, call: Seen | None, whole: Fed) -> str:
    if call is None:
        return UNKNOWN
    start, (queries, keys) = fed.positions.start, call.allowed.shape[2:]
    full = whole.calls[call.spot.layer].allowed[:, :, start : start + queries]
    if full.triu(start + 1).any():
        return "not_causal"
    if start and keys == queries:
        return "no_cached_keys"
    if keys != fed.positions.stop:
        return UNKNOWN
    allowed, full = call.allowed, full[..., :keys]
    if torch.equal(allowed, full):
        return "positions_restart" if _positions_restart(stepper, x) else UNKNOWN
    if torch.equal(allowed, torch.ones_like(allowed).tril()):
        return "corner"
    if allowed.triu(start + 1).any():
        return "chunk_unmasked"
    return "mask_lacks_cache" if (full & ~allowed)[..., :start].any() else "window_forgotten"


def of_an_error(fed: Fed) -> str:
    """A mask of the chunk's size does not fit scores that have the cached keys too."""
    sizes = set(map(int, re.findall(r"\d+", str(fed.error))))
    is_about_shapes = re.search("size|shape", str(fed.error))
    fits = is_about_shapes and {len(fed.positions), fed.positions.stop} <= sizes
    return "mask_lacks_cache" if fits and len(fed.positions) > 1 else UNKNOWN


def _positions_restart(stepper: Stepper, x: Tensor) -> bool:
    """A token is fed twice. If both get position 0, the second weighs the two exactly alike."""
    twice = x[:, [0, 0]]

    def lead(fed: Fed) -> float:
        if not fed.calls or fed.calls[0].weights.shape[-1] != 2:
            return torch.nan
        return float(fed.calls[0].weights[..., -1, :].diff().abs().max())

    return lead(stepper.fed(twice, [1, 1])[-1]) < 1e-3 * lead(stepper.whole(twice))
