"""One attention step of a foreign module, brought into our shape: (B, H, Tq, Tk)."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple

import torch
from torch import Tensor

# A score this low counts as masked. Code writes −∞ as -1e4, -1e9 or its type's least number too.
BLOCKED = -1000.0


class GivenMask(NamedTuple):
    """Something that was done to the scores, and may have been meant as a mask."""

    kind: Literal["blocks", "small_fill", "zero_one", "multiplied", "finite"]
    marks: Tensor  # bool: the cells that were filled, added to, or multiplied by 0


class Attending(NamedTuple):
    """What costs time is a function, since most listeners need only some of it."""

    shape: Sequence[int]
    seen: Tensor  # bool, broadcasts: the cells that the softmax saw
    weights: Callable[[], Tensor]  # the module's own, before dropout
    scores: Callable[[], Tensor]  # before its mask, where that is known, and otherwise BLOCKED
    masks: Callable[[], Iterable[GivenMask]]
    values: Tensor
    over_keys: bool = True  # whether the softmax ran along the axis that is then summed over
    rescaled: bool = False  # whether the weights were changed after the softmax
    edited: bool = False  # whether a recording changed them

    def after_edit(self, weights: Tensor, allowed: Tensor) -> "Attending":
        used = self._replace(seen=allowed, rescaled=True, edited=True)
        return used._replace(weights=lambda: weights, scores=lambda: as_scores(weights))


# Is called with each step. If it returns weights, the module goes on with those.
Listener = Callable[[Attending], Tensor | None]
Heads = Callable[[int], int]  # how many heads are folded into a batch of this size


def as_scores(weights: Tensor) -> Tensor:
    """Those whose softmax gives these weights, but for each row's sum."""
    return weights.float().clamp(min=1e-37).log().masked_fill(weights <= 0, BLOCKED)


def finite_fill(scores: Tensor) -> list[GivenMask]:
    """The cells that are masked by a number which trained scores might reach."""
    marks = (scores <= BLOCKED) & (scores.float() > -1e8) & (scores > torch.finfo(scores.dtype).min)
    return [GivenMask("finite", marks)] * bool(marks.any())


def four_axes(shape: Sequence[int], heads: Heads) -> tuple[int, ...]:
    """Of (..., Tq, Tk)."""
    *leading, queries, keys = shape
    if len(leading) == 1:
        leading = [leading[0] // (count := heads(leading[0])), count]
    return math.prod(leading[:1]), math.prod(leading[1:]), queries, keys


def added_mask(mask: Tensor) -> list[GivenMask]:
    """Two masks of 0 and 1 that were merged add up to 2."""
    finite, mask = finite_fill(mask), mask.float()
    blocks, ones = mask <= BLOCKED, (mask == 1) | (mask == 2)
    plain = bool((blocks | ones | (mask == 0)).all())
    return [GivenMask("zero_one", ones)] * (plain and bool(ones.any())) + finite
