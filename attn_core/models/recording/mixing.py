"""The ways in which code mixes values by weights, and which of the weights' axes is which."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from .attending import Heads, four_axes


class Layout(NamedTuple):
    """From the weights as the code holds them to (B, H, Tq, Tk), and back."""

    order: Sequence[int]
    shape: Sequence[int]

    def ours(self, theirs: Tensor) -> Tensor:
        return theirs.permute(*self.order).reshape(self.shape)

    def theirs(self, ours: Tensor, like: Tensor) -> Tensor:
        back = sorted(range(len(self.order)), key=self.order.__getitem__)
        return ours.reshape([like.shape[axis] for axis in self.order]).permute(*back)


def of_product(weights: Tensor, on_the_left: bool, heads: Heads) -> Layout:
    """weights @ values, or values @ weights."""
    order = list(range(weights.ndim))
    if not on_the_left:
        order[-2:] = order[-2:][::-1]
    return _layout(weights, order, weights.ndim > 1, heads)


def of_einsum(equation: str, at: int, operands: Sequence[Tensor], heads: Heads) -> Layout | None:
    """The keys' letter is summed over. The queries' letter is the one that the values lack."""
    inputs, _, result = equation.replace(" ", "").partition("->")
    spelled = [
        term.replace("...", "9876543210"[10 - (each.ndim - len(term) + 3) :])
        for term, each in zip(inputs.split(","), operands, strict=True)
    ]
    ours, values = spelled[at], spelled[1 - at]
    keys = [each for each in ours if each in values and each.isalpha() and each not in result]
    if len(keys) != 1:
        return None
    queries = [each for each in ours if each not in values][-1:]
    letters = [each for each in ours if each not in keys + queries] + queries + keys
    return _layout(operands[at], list(map(ours.index, letters)), bool(queries), heads)


def of_sum(weights: Tensor, values: Tensor, axis: int) -> Layout | None:
    """(weights * values).sum(axis). The weights must be the same along some feature's axis."""
    whole = torch.broadcast_shapes(weights.shape, values.shape)
    missing = len(whole) - weights.ndim
    key = axis % len(whole) - missing
    features = [at for at, size in enumerate(weights.shape) if size < whole[missing + at]]
    if key < 0 or key in features or not features:
        return None
    rest = [at for at in range(weights.ndim) if at != key and at not in features]
    sizes = [weights.shape[at] for at in rest]
    leading = math.prod(sizes[:1]), math.prod(sizes[1:-1]), math.prod(sizes[1:][-1:])
    return Layout([*features, *rest, key], (*leading, weights.shape[key]))


def unexpanded(weights: Tensor) -> Tensor:
    """Undoes `expand`."""
    return weights[tuple(slice(None if stride else 1) for stride in weights.stride())]


def _layout(weights: Tensor, order: list[int], has_queries: bool, heads: Heads) -> Layout:
    sizes = [weights.shape[axis] for axis in order]
    return Layout(order, four_axes(sizes if has_queries else [*sizes[:-1], 1, sizes[-1]], heads))
