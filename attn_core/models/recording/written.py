"""Attention written by hand: a softmax whose result goes on to mix values.

Only the mixing tells it from a classifier's softmax. So each softmax's result is followed through
what is done to it, and when it mixes, those operations are played again on what we need.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.utils.weak import WeakIdKeyDictionary

from . import mixing
from .attending import BLOCKED, Attending, GivenMask, Heads, Listener, as_scores
from .masking import History
from .mixing import Layout

_FUNCTIONS = {  # by what they do to weights
    "moves": "view view_as reshape reshape_as transpose permute movedim swapaxes t __get__ "
    "contiguous squeeze unsqueeze expand expand_as flatten unflatten __getitem__",
    "keeps": "to type type_as float double half bfloat16 clone detach",
    "drops": "dropout",
    "changes": "mul div add masked_fill where nan_to_num tril triu clamp",
}
_KINDS = {
    spelling: kind
    for kind, names in _FUNCTIONS.items()
    for name in names.split()
    for spelling in (name, f"{name}_")
}
_PRODUCTS = {"matmul": 0, "__matmul__": 0, "bmm": 0, "mm": 0, "mv": 0, "baddbmm": 1, "einsum": 1}
NAMES = {*_KINDS, *_PRODUCTS, "sum"}


class Operation(NamedTuple):
    function: Callable[..., Any]
    arguments: Sequence[Any]
    keywords: dict[str, Any]

    def __call__(self) -> Any:
        return self.function(*self.arguments, **self.keywords)

    @property
    def axis(self) -> Any:
        """Of a softmax or a sum."""
        return (*self.arguments[1:], self.keywords.get("dim", self.keywords.get("axis")))[0]

    def with_operand(self, at: int, operand: Tensor | None) -> "Operation":
        return self._replace(arguments=(*self.arguments[:at], operand, *self.arguments[at + 1 :]))


@dataclass
class _Softmax:
    operation: Operation
    history: History
    has_mixed: bool = False


@dataclass(frozen=True)
class _Trail:
    """How a tensor came from a softmax. Each step leaves a gap for the one before."""

    softmax: _Softmax
    steps: tuple[tuple[str, int, Operation], ...] = ()

    def replayed(self, start: Tensor, *kinds: str) -> Tensor:
        for kind, at, operation in self.steps:
            if kind in kinds:
                in_place = kind != "moves" and (
                    operation.keywords.get("inplace") or operation.function.__name__.endswith("_")
                )
                start = start.contiguous() if "view" in operation.function.__name__ else start
                start = operation.with_operand(at, start.clone() if in_place else start)()
        return start


class _Weighted(NamedTuple):
    """Values times their weights, which a sum may follow."""

    trail: _Trail
    weights: Tensor
    values: Tensor


class Following:
    def __init__(self, listen: Listener, heads: Heads, is_table: Callable[[Tensor], bool]) -> None:
        self._listen, self._heads, self._is_table = listen, heads, is_table
        self.followed = WeakIdKeyDictionary()

    def softmax(self, operation: Operation, history: History) -> Tensor:
        self.followed[result := operation()] = _Trail(_Softmax(operation, history))
        return result

    def carry_out(self, name: str, operation: Operation) -> Any:
        arguments = operation.arguments
        tensors = (at for at, each in enumerate(arguments) if isinstance(each, Tensor))
        if not (positions := [at for at in tensors if arguments[at] in self.followed]):
            return operation()
        at, known = positions[0], self.followed[arguments[positions[0]]]
        if isinstance(known, _Weighted):
            return self._sum(known, operation) if name == "sum" else operation()
        if name in _PRODUCTS:
            return self._product(name, known, at, operation) if len(positions) == 1 else operation()
        result = operation()
        if name == "sum" or not isinstance(result, Tensor) or not result.is_floating_point():
            return result
        weights = mixing.unexpanded(arguments[at]) if name == "mul" else result
        if result.numel() > weights.numel() and len(arguments) == 2:
            self.followed[result] = _Weighted(known, weights, arguments[1 - at])
        elif at == 0 or _KINDS[name] == "changes":  # otherwise it only lent its shape or type
            step = _KINDS[name], at, operation.with_operand(at, None)
            self.followed[result] = replace(known, steps=(*known.steps, step))
        return result

    def _product(self, name: str, trail: _Trail, at: int, operation: Operation) -> Tensor:
        first, arguments = _PRODUCTS[name], operation.arguments
        operands, side = arguments[first:], at - first
        if len(operands) != 2 or side < 0:
            return operation()
        original = trail.softmax.history.scores.shape

        def heads(batch: int) -> int:
            folded = len(original) == 4 and original[0] * original[1] == batch
            return original[1] if folded else self._heads(batch)

        if name == "einsum":
            layout = mixing.of_einsum(arguments[0], side, operands, heads)
        else:
            layout = mixing.of_product(operands[side], side == 0, heads)
        changed = self._mix(trail, layout, operands[side], operands[1 - side])
        return operation() if changed is None else operation.with_operand(at, changed)()

    def _sum(self, product: _Weighted, operation: Operation) -> Tensor:
        trail, weights, values = product
        axis = operation.axis
        axis = axis[0] if isinstance(axis, list | tuple) and len(axis) == 1 else axis
        layout = mixing.of_sum(weights, values, axis) if isinstance(axis, int) else None
        changed = self._mix(trail, layout, weights, values)
        return operation() if changed is None else operation.with_operand(0, changed * values)()

    def _mix(
        self, trail: _Trail, layout: Layout | None, used: Tensor, values: Tensor
    ) -> Tensor | None:
        """The weights to use instead, if any. A product with a stored table is no mixing."""
        softmax, history = trail.softmax, trail.softmax.history
        if not layout or softmax.has_mixed or self._is_table(values):
            return None
        softmax.has_mixed, rescaled = True, any(kind == "changes" for kind, *_ in trail.steps)

        def ours(cells: Tensor, *kinds: str) -> Tensor:
            moved = trail.replayed(cells, "moves", *kinds)
            return layout.ours(moved[tuple(map(slice, used.shape))])

        @cache
        @torch.no_grad()
        def plain() -> Tensor:
            return softmax.operation()

        def scores() -> Tensor:
            if not rescaled:
                return ours(history.unmasked())
            return as_scores(ours(softmax.operation(), "keeps", "changes"))

        @torch.no_grad()
        def weights() -> Tensor:
            return ours(plain(), "keeps", "changes")

        # Numbered by the softmax's rows, the keys of one query all have the same number.
        if (axis := softmax.operation.axis) is None:
            axis = 0 if history.scores.ndim in (1, 3) else 1  # as torch does
        first = history.scores.narrow(axis, 0, 1)
        rows = ours(torch.arange(first.numel()).view(first.shape).expand_as(history.scores))
        step = Attending(
            layout.shape,
            ours(~(history.scores <= BLOCKED)),
            weights,
            scores,
            lambda: (GivenMask(kind, ours(marks)) for kind, marks in history.masks()),
            values,
            over_keys=bool((rows[..., 0] == rows[..., -1]).all()),
            rescaled=rescaled,
        )
        if (changed := self._listen(step)) is None:
            return None
        changed = trail.replayed(layout.theirs(changed, used).to(used.dtype), "drops")
        if mixing.unexpanded(used).shape == used.shape:
            used.data.copy_(changed.detach())  # for a module that also returns its weights
        return changed
