"""What each kind of edit does to the value that it acts on, shaped (B, H, Tq, ·)."""

import zlib
from collections.abc import Iterable
from functools import singledispatch
from typing import NamedTuple

import torch
from torch import Tensor

from ..intervention.edits import (
    Edit,
    Hard,
    Local,
    Masking,
    Mute,
    PaddingOff,
    PositionsOff,
    Replace,
    Temperature,
    Unchanged,
    What,
    Where,
)


class SiteInfo(NamedTuple):
    name: str
    layer: int
    start: int  # the position of the value's first query
    lengths: tuple[Tensor, Tensor]  # (B,) each: the queries and keys that -1 is the last of


@singledispatch
def effect(what: What, value: Tensor, site: SiteInfo) -> Tensor:
    """A new value, as if the edit held in every head and at every position."""
    raise NotImplementedError


def check_has_effect(what: What) -> None:
    """Asked before the run, or an edit that no site meets would pass for one that was made."""
    registered = effect.dispatch(type(what)) is not effect.dispatch(What)
    if not (registered and what.stage) and not isinstance(what, Local | Unchanged):
        name = type(what).__name__
        raise NotImplementedError(f"Nothing carries {name} out. Register its effect in effects.py.")


@effect.register
def _masked(what: Masking, own: Tensor, site: SiteInfo) -> Tensor:
    queries, keys = own.shape[-2:]
    down, across = (each.cpu().numpy().reshape(-1, 1, 1, 1) for each in site.lengths)
    grid = what.mask.allowed(
        queries, keys, own.cpu().numpy(), start=site.start, lengths=(down, across)
    )
    return torch.from_numpy(grid).to(own.device).expand_as(own)


@effect.register
def _tempered(what: Temperature, scores: Tensor, site: SiteInfo) -> Tensor:
    return scores / what.value


@effect.register
def _hardened(what: Hard, weights: Tensor, site: SiteInfo) -> Tensor:
    if what.seed is None:
        return harden(weights)
    seed = zlib.crc32(f"{what.seed} {site.name} {site.layer}".encode())
    return harden(weights, seed, site.start)


@effect.register
def _zeroed(what: Mute | PositionsOff, value: Tensor, site: SiteInfo) -> Tensor:
    return torch.zeros_like(value)


@effect.register
def _replaced(what: Replace, mixed: Tensor, site: SiteInfo) -> Tensor:
    outputs = mixed.new_tensor(what.outputs)
    if outputs.shape[1] > 1:
        outputs = outputs[:, site.start : site.start + mixed.shape[2]]
    return outputs.expand_as(mixed)


@effect.register
def _all_real(what: PaddingOff, real: Tensor, site: SiteInfo) -> Tensor:
    return torch.ones_like(real)


def harden(weights: Tensor, seed: int | None = None, start: int = 0) -> Tensor:
    """Give one key the whole row: the largest, or with a seed, one drawn by its weight."""
    if seed is None:
        chosen = weights.argmax(dim=-1, keepdim=True)
    else:
        # One random number per head and query position, whatever the batch and the lengths, so
        # that padding, a cache and later decoding steps do not change a draw.
        heads, queries = weights.shape[-3:-1]
        draws = torch.stack([_uniform(seed + head, start + queries) for head in range(heads)])
        running = weights.cumsum(dim=-1)
        point = draws[:, start:, None].to(weights) * running[..., -1:]
        chosen = (running > point).byte().argmax(dim=-1, keepdim=True)
    one_hot = torch.zeros_like(weights).scatter(-1, chosen, 1.0)
    return one_hot * (weights > 0)  # a row without keys stays empty


def edited(value: Tensor, edits: Iterable[tuple[slice, Edit]], site: SiteInfo) -> Tensor:
    """After each edit has acted in its own rows of the batch, its heads and its positions."""
    value = value.clone()
    for rows, (where, what) in edits:
        before = value[rows]
        # A gradient may need the effect's input, which the next line overwrites.
        here = site._replace(lengths=(site.lengths[0][rows], site.lengths[1][rows]))
        after = effect(what, before.clone() if before.requires_grad else before, here)
        if site.name != "pooling" and (where.heads, where.positions) != (None, None):
            after = torch.where(_region(where, before, site.start), after, before)
        value[rows] = after
    return value


def _region(where: Where, value: Tensor, start: int) -> Tensor:
    """(H, Tq, 1)"""

    def among(chosen: frozenset[int] | None, numbers: range) -> Tensor:
        return torch.tensor([chosen is None or each in chosen for each in numbers])

    heads = among(where.heads, range(value.shape[1]))
    queries = among(where.positions, range(start, start + value.shape[2]))
    return (heads[:, None, None] & queries[:, None]).to(value.device)


def _uniform(seed: int, count: int) -> Tensor:
    return torch.rand(count, generator=torch.Generator().manual_seed(seed))
