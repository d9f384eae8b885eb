"""The same sequence without its padding. A module may ignore what padding holds, yet count it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ...models.recording.attending import BLOCKED
from .subject import Key, Subject
from .trials import difference, magnitude


class Shortening(NamedTuple):
    item: int
    length: int
    moved: bool  # whether an output changed by more than rounding


def shortened(subject: Subject, key: Key, real: Tensor) -> Shortening | None:
    """For the item with most padding. None if we cannot tell how to cut its inputs."""
    batch, whole = real.shape
    lengths = real.sum(dim=1)
    padded_at_the_end = (real == (torch.arange(whole) < lengths[:, None])).all(dim=1)
    usable = (lengths > 0) & (lengths < whole) & padded_at_the_end
    if not usable.any() or (batch == whole and len(subject.inputs) > 1):
        return None
    item = int(lengths.masked_fill(~usable, whole).argmin())
    length = int(lengths[item])
    if (inputs := _cut(subject, key, item, length)) is None:
        return None
    with subject.in_eval_mode():
        padded = subject.run()
        if not all(map(torch.equal, padded, subject.run(seed=1))):  # it is random even so
            return None
        try:
            alone = subject.run(inputs=inputs)
        except Exception:  # it needs that very shape, as with a fixed mask or a flatten
            return None
    moved = False
    for long, short in zip(padded, alone, strict=False):
        if long.ndim == short.ndim and (len(long), len(short)) == (batch, 1):
            long = long[item : item + 1][tuple(map(slice, short.shape))]
            rounding = max(1e-3, 16 * torch.finfo(long.dtype).eps) * magnitude(long)
            moved |= float(difference(long, short).max()) > rounding
    return Shortening(item, length, moved)


def knows_padding_by_value(subject: Subject, key: Key, real: Tensor) -> bool:
    """The padding is constant and no other input marks it, so disturbing it would make it real."""
    others = (each for name, each in subject.inputs.items() if name != key)
    if key in subject.embedded or any(isinstance(each, Tensor | list | tuple) for each in others):
        return False
    return len(subject.batch_major(subject.inputs[key]).cpu()[~real].unique()) == 1


def _cut(subject: Subject, key: Key, item: int, length: int) -> Mapping[Key, Any] | None:
    (batch, whole), cut = subject.size(key), {}
    for name, each in subject.inputs.items():
        if name == key:
            each = subject.batch_major(subject.batch_major(each)[item : item + 1, :length])
        elif isinstance(each, Tensor) and each.ndim:
            is_mask = each.dtype == torch.bool or bool(
                ((each == 0) | (each == 1) | (each <= BLOCKED)).all()
            )
            if (whole in each.shape and not is_mask) or not (is_mask or subject.batch_first):
                return None  # perhaps another sequence that happens to be as long
            times = [slice(length if size == whole else None) for size in each.shape]
            each = each[slice(item, item + 1) if len(each) == batch else times[0], *times[1:]]
        elif isinstance(each, list | tuple | Mapping):
            return None
        cut[name] = each
    return cut
