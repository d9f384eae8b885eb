"""From a cached step that went wrong to its first layer that differs, and the likely mistake."""

import re

import torch
from torch import Tensor
from torch.nn import functional as F

from ..report import UNKNOWN
from .feeding import Fed, Seen, Stepper

_WEIGHTS_DIFFER = 1e-4  # in float32


def first_differing(fed: Fed, whole: Fed, eps: float) -> tuple[Seen, Seen] | None:
    """A call and its twin in the full pass. A cache may keep its keys in any order and number."""
    rows = slice(fed.positions.start, fed.positions.stop)
    # From the end, since an encoder runs in the first step alone.
    pairs = [*zip(reversed(fed.calls), reversed(whole.calls), strict=False)][::-1]
    for call, full in pairs:
        ours, expected = call.weights, full.weights[:, :, rows]
        is_twin = call.spot.name == full.spot.name and ours.shape[:3] == expected.shape[:3]
        if not is_twin or full.weights.shape[2] != len(whole.positions):
            continue
        keys = max(ours.shape[-1], expected.shape[-1])
        ours, expected = (F.pad(it, (0, keys - it.shape[-1])).sort()[0] for it in (ours, expected))
        if (ours - expected).abs().nan_to_num(1).max() > max(_WEIGHTS_DIFFER, 16 * eps):
            return call, full
    return None


def of_a_difference(stepper: Stepper, x: Tensor, fed: Fed, call: Seen, twin: Seen) -> str:
    start, stop, (queries, keys) = fed.positions.start, fed.positions.stop, call.allowed.shape[2:]
    if twin.allowed.triu(1).any():  # as it may, if its keys are a source's
        grows = (keys, twin.allowed.shape[-1]) == (stop, x.shape[1])
        return "not_causal" if grows and twin.spot.map != "cross" else UNKNOWN
    if start and keys == queries:
        return "no_cached_keys"
    if keys < stop:  # some were dropped, and we cannot tell which
        return UNKNOWN
    if call.allowed[..., stop:].any():
        is_buffer = keys == twin.allowed.shape[-1] and call.allowed[..., -1].any()
        return "empty_slots" if is_buffer else UNKNOWN
    allowed, full = call.allowed[..., :stop], twin.allowed[:, :, start:stop, :stop]
    if torch.equal(allowed, full):
        return "positions_restart" if _positions_restart(stepper, x, call.spot.name) else UNKNOWN
    if torch.equal(allowed, torch.ones_like(allowed).tril()):
        return "corner"
    if allowed.triu(start + 1).any():
        return "chunk_unmasked"
    if (full & ~allowed)[..., :start].any():
        return "mask_lacks_cache"
    return "window_forgotten" if (allowed & ~full)[..., :start].any() else UNKNOWN


def of_an_error(fed: Fed) -> str:
    """A mask of the chunk's size does not fit scores that have the cached keys too."""
    sizes = set(map(int, re.findall(r"\d+", str(fed.error))))
    is_about_shapes = re.search("size|shape", str(fed.error))
    fits = is_about_shapes and {len(fed.positions), fed.positions.stop} <= sizes
    return "mask_lacks_cache" if fits and len(fed.positions) > 1 else UNKNOWN


def _positions_restart(stepper: Stepper, x: Tensor, path: str) -> bool:
    """A token is fed twice. If both get position 0, the second weighs the two exactly alike."""
    twice = x[:, [0, 0]]

    def lead(fed: Fed) -> float:
        last = next((it.weights[..., -1, :] for it in fed.calls if it.spot.name == path), None)
        if last is None or last.shape[-1] < 2 or last[..., 2:].any():
            return torch.nan
        return float(last[..., :2].diff().abs().max())

    return lead(stepper.fed(twice, [1, 1])[-1]) < 1e-3 * lead(stepper.whole(twice))
