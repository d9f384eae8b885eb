"""What hand-written code did to its scores before the softmax."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from .attending import BLOCKED, GivenMask, added_mask, finite_fill

NAMES = {"masked_fill", "where", "add", "sub", "mul", "baddbmm", "__setitem__"}
NAMES |= {f"{name}_" for name in NAMES}
_KEPT = 8  # operations. A mask is applied shortly before its softmax


class _Operation(NamedTuple):
    name: str
    operands: tuple[Any, ...]


class Masking:
    def __init__(self) -> None:
        self._recent = deque[_Operation](maxlen=_KEPT)

    def note(self, name: str, arguments: Sequence[Any], keywords: dict[str, Any]) -> None:
        """Before it is carried out."""
        if not (operands := [*arguments, *keywords.values()])[1:]:
            return
        if name.endswith("_"):
            operands[0] = operands[0].clone()
        if name == "baddbmm":
            product = operands[1] @ operands[2] * keywords.get("alpha", 1)
            name, operands = "add", [product, operands[0]]
        self._recent.append(_Operation(name.strip("_"), tuple(operands)))

    def taken(self, scores: Tensor) -> "History":
        operations, self._recent = list(self._recent), deque(maxlen=_KEPT)
        return History(scores, operations)


class History(NamedTuple):
    scores: Tensor  # as the softmax got them
    operations: list[_Operation]

    def unmasked(self) -> Tensor:
        """An earlier tensor with the same visible scores, and the fewest masked ones."""
        seen = self.scores > BLOCKED
        earlier = (
            each.reshape(seen.shape).to(self.scores.dtype)
            for operation in self.operations
            for each in operation.operands
            if isinstance(each, Tensor)
            and each.is_floating_point()
            and each.numel() == seen.numel()
        )
        same = (each for each in earlier if torch.equal(each[seen], self.scores[seen]))
        return min([self.scores, *same], key=lambda each: int((each <= BLOCKED).sum()))

    def masks(self) -> Iterator[GivenMask]:
        yield from finite_fill(self.scores)
        for name, operands in self.operations:
            if name == "setitem":
                continue
            shapes = [each.shape for each in operands if isinstance(each, Tensor)]
            if (shape := torch.broadcast_shapes(*shapes)).numel() == self.scores.numel():
                for kind, marks in _masks_in(name, operands):
                    yield GivenMask(kind, marks.expand(shape).reshape(self.scores.shape))


def _masks_in(name: str, operands: Sequence[Any]) -> Iterator[GivenMask]:
    def filled(marks: Tensor, value: Any) -> Iterator[GivenMask]:
        if len(fill := torch.as_tensor(value).unique()) == 1:
            yield GivenMask("blocks" if fill <= BLOCKED else "small_fill", marks.bool())

    if name == "masked_fill":
        yield from filled(*operands[1:])
    elif name == "where":
        condition, chosen, other = (
            operands if operands[0].dtype == torch.bool else (operands[1], operands[0], operands[2])
        )
        yield from (*filled(condition, chosen), *filled(~condition, other))
    for each in (each for each in operands if isinstance(each, Tensor) and each.ndim):
        if name in ("add", "sub"):
            yield from added_mask(each)
        elif name == "mul" and ((each == 0) | (each == 1)).all():
            yield GivenMask("multiplied", each == 0)
