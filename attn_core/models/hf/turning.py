"""How a foreign model turns its q and k, found by shifting the positions of one real pass."""

from collections.abc import Callable, Mapping
from typing import NamedTuple, TypeVar

import torch
from torch import Tensor, nn

from ...attention.rotary import Rotary

Layer = TypeVar("Layer")

SHIFT = 3


class Turning(NamedTuple):
    owner: nn.Module
    buffer: str
    neighbours: bool

    @property
    def rotary(self) -> Rotary:
        """Read anew for each pass, since some models slow their pairs for a long text."""
        return Rotary(self.owner.get_buffer(self.buffer), self.neighbours)


def candidates(network: nn.Module) -> list[Turning]:
    return [
        Turning(owner, name, neighbours)
        for owner in network.modules()
        for name, _ in owner.named_buffers(recurse=False)
        if name.endswith("inv_freq") and "original" not in name
        for neighbours in (False, True)
    ]


def turnings(
    among: list[Turning],
    plain: Mapping[Layer, Tensor],
    shifted: Mapping[Layer, Tensor],
    agree: Callable[[Tensor, Tensor], bool],
) -> dict[Layer, Turning]:
    """From each layer's q in both passes. Empty unless every layer that moved is explained."""

    def fits(turning: Turning, layer: Layer) -> bool:
        rotary, q = turning.rotary, plain[layer]
        has_room = 2 * len(rotary.speeds) <= q.shape[-1]
        return has_room and agree(rotary.turned(q, torch.tensor([[SHIFT]])), shifted[layer])

    moved = [layer for layer in plain if not agree(plain[layer], shifted[layer])]
    found = {layer: it for layer in moved for it in among if fits(it, layer)}
    return found if len(found) == len(moved) else {}
