"""What must not matter to what: each trial disturbs some positions and protects others."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

import torch
from torch import Tensor

from ..running import difference
from .subject import Disturbance, Key

MOST_CUTS = 10


class Trial(NamedTuple):
    kind: Literal["future", "padding", "documents", "batch"]
    input: Key
    disturbed: Tensor  # (B, T)
    real: Mapping[Key, Tensor]

    @property
    def disturbance(self) -> Disturbance:
        return Disturbance(self.input, self.disturbed)

    @property
    def protected(self) -> Tensor:
        return ~self.disturbed & self.real.get(self.input, torch.tensor(True))

    def forbidden(self, shape: Sequence[int]) -> Tensor | None:
        """The cells that a map of this shape must mask, if its keys can be this input's."""
        (batch, length), (_, _, queries, keys) = self.disturbed.shape, shape
        if (shape[0], keys) != (batch, length) or self.kind == "batch":
            return None
        real = self.real.get(self.input, torch.ones(batch, length, dtype=torch.bool))
        rows = real[:, None, :, None] if queries == length else real.new_ones(1, 1, queries, 1)
        if self.kind == "documents":
            return (
                self.protected[:, None, :, None] & self.disturbed[:, None, None, :]
                if queries == length
                else None
            )
        if self.kind == "padding":
            return rows & ~real[:, None, None, :]
        return rows & torch.ones(keys, keys, dtype=torch.bool).triu(1) if queries == keys else None

    def changes(self, before: Tensor, after: Tensor) -> Tensor | None:
        """How far each protected position of an output moved: (B, T), or (B, 1) if it has no time.

        None if the trial says nothing about this output.
        """
        batch, length = self.disturbed.shape
        moved = difference(before, after)
        if moved.shape[0] == batch * length != batch:
            moved = moved.unflatten(0, (batch, length))
        if moved.shape[0] != batch or not moved.numel():
            return None
        for real in (each for key, each in self.real.items() if key != self.input):
            if (axis := _time_axis(moved, real.shape[1])) is not None and real.shape[1] != length:
                moved = moved.movedim(axis, 1) * real[(..., *[None] * (moved.ndim - 2))]
        if (axis := _time_axis(moved, length)) is not None:
            return moved.movedim(axis, 1).reshape(batch, length, -1).amax(dim=-1) * self.protected
        if self.kind in ("future", "documents"):
            return None
        return (moved.reshape(batch, -1).amax(dim=1) * self.protected.any(dim=1))[:, None]


def _time_axis(output: Tensor, length: int) -> int | None:
    return next((axis for axis in range(1, output.ndim) if output.shape[axis] == length), None)


def of_the_future(
    key: Key, size: tuple[int, int], real: Mapping[Key, Tensor], suspected: Iterable[int]
) -> Iterator[Trial]:
    """All from some position on is disturbed: in a long input, at both ends and at odd ones."""
    batch, length = size
    spread = (length * part // (MOST_CUTS - 3) | 1 for part in range(1, MOST_CUTS - 3))
    cuts = range(1, length) if length <= MOST_CUTS + 1 else [1, 2, *spread, length - 2, length - 1]
    for cut in dict.fromkeys([*suspected, *cuts]):
        yield Trial("future", key, (torch.arange(length) >= cut).expand(batch, length), real)


def of_documents(key: Key, documents: Tensor, real: Mapping[Key, Tensor]) -> Iterator[Trial]:
    """Every other document is disturbed, and then the rest. So each border is tried both ways."""
    begins = (documents != documents.roll(1, dims=1)).index_fill(1, torch.tensor([0]), True)
    ranks = begins.cumsum(dim=1)
    # A number that comes back later in the row is still the same document.
    ranks = ranks.gather(1, (documents[:, :, None] == documents[:, None]).byte().argmax(dim=-1))
    for chosen in (ranks % 2 == 1, ranks % 2 == 0, *[ranks == 1] * int(ranks.max() > 2)):
        yield Trial("documents", key, chosen, real)


def of_the_batch(key: Key, size: tuple[int, int], real: Mapping[Key, Tensor]) -> Iterator[Trial]:
    if size[0] > 1:  # the middle one, so that a leak in either direction shows
        middle = torch.arange(size[0]) == (size[0] - 1) // 2
        yield Trial("batch", key, middle[:, None].expand(size), real)
