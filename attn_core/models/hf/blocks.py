"""What stands around a foreign model's attention, found by checking the sums of one real pass."""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

import torch
from torch import Tensor

from ..networks.interfaces import Block

LINEAR, NORMS = "linear", ("LayerNorm", "RMSNorm")


class Call(NamedTuple):
    kind: str  # LINEAR, one of NORMS, or for attention its map's name
    given: Tensor  # (tokens, width)
    result: Tensor


def norm_kind(module: torch.nn.Module, x: Tensor, result: Tensor) -> str:
    """By what it does, since T5 calls its RMSNorm a LayerNorm: only a LayerNorm ignores a shift."""
    return NORMS[not _same(module.forward(x + x.std()), result)]


def block_of(calls: Sequence[Call], name: str) -> Block | None:
    """None unless every layer of that map has one of the two usual orders, and the same one."""
    attending = (at for at, call in enumerate(calls) if call.kind == name)
    blocks = {_around(calls[:at], calls[at + 1 :]) for at in attending}
    return blocks.pop() if len(blocks) == 1 else None


def _around(before: Sequence[Call], after: Sequence[Call]) -> Block | None:
    inputs = [call.given for call in before if call.kind == LINEAR][-3:]  # of Q, K and V
    match after:
        case [Call("linear", _, attended), Call(norm, added, normed), *rest] if norm in NORMS:
            width = attended.shape[-1]
        case _:
            return None
    streams = (
        call.given
        for call in before
        if call.kind in NORMS and any(_same(call.result, x) for x in inputs)
    )
    pre_norm = any(_adds_up(x, attended, added) for x in streams)
    if not pre_norm and not any(_adds_up(x, attended, added) for x in inputs):
        return None
    linear = list(takewhile(lambda call: call.kind == LINEAR, rest))
    following = rest[len(linear) : len(linear) + 1]
    if not linear or not following:
        return None
    if following[0].kind not in NORMS:  # those were the Q, K and V of another attention
        return Block(width, pre_norm, None, norm)
    fits = _adds_up(added if pre_norm else normed, linear[-1].result, following[0].given)
    return Block(width, pre_norm, linear[-1].given.shape[-1], norm) if fits else None


def _adds_up(stream: Tensor, output: Tensor, total: Tensor) -> bool:
    return stream.shape == output.shape and _same(stream + output, total)


def _same(one: Tensor, other: Tensor) -> bool:
    return one.shape == other.shape and bool((one - other).norm() <= 1e-4 * other.norm())
