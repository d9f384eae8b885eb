"""The same sequence without its padding. A module may ignore what padding holds, yet count it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ...models.recording.attending import BLOCKED
from ...models.recording.watcher import Watcher
from ..report import UNKNOWN
from ..running import WithoutDropout, coarsest, difference, magnitude
from .subject import Key, Subject


class Shortening(NamedTuple):
    item: int
    length: int
    cause: str | None  # None if no output changed by more than rounding


def shortened(subject: Subject, key: Key, real: Tensor, left: bool) -> Shortening | None:
    """For the item with most padding on that side. None if we cannot tell how to cut its inputs."""
    batch, whole = real.shape
    lengths, at = real.sum(dim=1), torch.arange(whole)
    on_that_side = (real == ((at.flip(0) if left else at) < lengths[:, None])).all(dim=1)
    usable = (lengths > 0) & (lengths < whole) & on_that_side
    if not usable.any() or (batch == whole and len(subject.inputs) > 1):
        return None
    item = int(lengths.masked_fill(~usable, whole).argmin())
    kept = at[real[item]]
    if (inputs := _cut(subject, key, item, kept)) is None:
        return None
    steady = [WithoutDropout()] * any(each.training for each in subject.module.modules())
    padded = subject.run(None, *steady)
    if steady and not all(map(torch.equal, padded, subject.run(None, *steady, seed=1))):
        return None  # it is random even so
    try:
        alone = subject.run(None, *steady, inputs=inputs)
    except Exception:  # it needs that very shape, as with a fixed mask or a flatten
        return None
    if not _differ(padded, alone, item, kept, subject.eps):
        return Shortening(item, len(kept), None)

    if left:  # then the positions are to blame, if padding on the right does no harm
        turned = subject.run(None, *steady, inputs=_cut(subject, key, item, at.roll(len(kept))))
        harms = _differ(turned, alone, 0, at[: len(kept)], subject.eps)
        cause = UNKNOWN if harms else "left_positions"
    else:  # then something counts the padding, if attention itself is the same
        weights = [_first_weights(subject, each) for each in (None, inputs)]
        cause = UNKNOWN if _differ(weights[0], weights[1], item, kept, subject.eps) else "length"
    return Shortening(item, len(kept), cause)


def knows_padding_by_value(subject: Subject, key: Key, real: Tensor) -> bool:
    """The padding is constant and no other input marks it, so disturbing it would make it real."""
    others = (each for name, each in subject.inputs.items() if name != key)
    if key in subject.embedded or any(isinstance(each, Tensor | list | tuple) for each in others):
        return False
    return len(subject.batch_major(subject.inputs[key]).cpu()[~real].unique()) == 1


def _differ(padded: list[Tensor], alone: list[Tensor], item: int, kept: Tensor, eps: float) -> bool:
    for long, short in zip(padded, alone, strict=False):
        if long.ndim == short.ndim and len(short) == 1 and item < len(long):
            long = long[item : item + 1]
            for axis in range(1, long.ndim):
                if long.shape[axis] > short.shape[axis] == len(kept):
                    long = long.index_select(axis, kept.to(long.device))
            rounding = max(1e-3, 16 * coarsest(long, eps=eps)) * magnitude(long)
            if long.shape == short.shape and float(difference(long, short).max()) > rounding:
                return True
    return False


def _first_weights(subject: Subject, inputs: Mapping[Key, Any] | None) -> list[Tensor]:
    found: list[Tensor] = []
    watcher = Watcher(subject.module, lambda _, step: found.append(step.weights()), {}, masks=False)
    subject.run(None, WithoutDropout(), watcher, inputs=inputs)
    return found[:1]


def _cut(subject: Subject, key: Key, item: int, kept: Tensor) -> Mapping[Key, Any] | None:
    """The inputs of one item, with these of its positions."""
    (batch, whole), cut = subject.size(key), {}
    for name, each in subject.inputs.items():
        if name == key:
            each = subject.batch_major(subject.batch_major(each)[item : item + 1, kept])
        elif isinstance(each, Tensor) and each.ndim:
            is_mask = each.dtype == torch.bool or bool(
                ((each == 0) | (each == 1) | (each <= BLOCKED)).all()
            )
            fits = is_mask or _counts_positions(each, (batch, whole))
            if (whole in each.shape and not fits) or not (is_mask or subject.batch_first):
                return None  # perhaps another sequence that happens to be as long
            each = each[item : item + 1] if len(each) == batch else each
            for axis in (axis for axis, size in enumerate(each.shape) if size == whole):
                each = each.index_select(axis, kept.to(each.device))
        elif isinstance(each, list | tuple | Mapping):
            return None
        cut[name] = each
    return cut


def _counts_positions(given: Tensor, size: tuple[int, int]) -> bool:
    """As `position_ids` do: each is one more than the last, or is 0 or 1 at padding."""
    if given.shape != size or given.is_floating_point():
        return False
    return bool(((given.diff(dim=1) == 1) | (given[:, 1:] <= 1)).all())
