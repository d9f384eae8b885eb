"""What each kind of edit does to the value that it acts on, shaped (B, H, Tq, ·)."""

import math
import zlib
from collections.abc import Iterable
from functools import singledispatch
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ..errors import InputError
from ..intervention.edits import (
    Boost,
    Edit,
    Even,
    Evict,
    Hard,
    Local,
    Masking,
    Mute,
    PaddingOff,
    PositionsOff,
    Replace,
    Shift,
    Sparsemax,
    Stretch,
    Temperature,
    TopK,
    Unchanged,
    What,
    Where,
)
from . import eviction
from .sparse import harden, keep_best, sparsemax


class SiteInfo(NamedTuple):
    name: str
    layer: int
    start: int  # the position of the value's first query
    lengths: tuple[Tensor, Tensor]  # (B,) each: the queries and keys that -1 is the last of
    group: int = 1  # how many query heads share a key head

    @property
    def counting(self) -> dict[str, Any]:
        """What a mask expression needs in order to count positions here."""
        lengths = tuple(each.cpu().numpy().reshape(-1, 1, 1, 1) for each in self.lengths)
        return {"start": self.start, "lengths": lengths}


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
    grid = what.mask.allowed(queries, keys, own.cpu().numpy(), **site.counting)
    return torch.from_numpy(grid).to(own.device).expand_as(own)


@effect.register
def _tempered(what: Temperature, scores: Tensor, site: SiteInfo) -> Tensor:
    return scores / what.value


@effect.register
def _boosted(what: Boost, scores: Tensor, site: SiteInfo) -> Tensor:
    cells = torch.from_numpy(what.mask.cells(*scores.shape[-2:], **site.counting))
    return scores + cells.to(scores) * math.log(what.factor)


@effect.register
def _best_few(what: TopK, weights: Tensor, site: SiteInfo) -> Tensor:
    return keep_best(weights, what.count)


@effect.register
def _sparse(what: Sparsemax, weights: Tensor, site: SiteInfo) -> Tensor:
    # A softmax's logarithm is the scores less a constant, which sparsemax ignores.
    scores = weights.clamp(min=torch.finfo(weights.dtype).tiny).log()
    return sparsemax(scores) * weights.sum(dim=-1, keepdim=True)  # an empty row stays empty


@effect.register
def _hardened(what: Hard, weights: Tensor, site: SiteInfo) -> Tensor:
    if what.seed is None:
        return harden(weights)
    seed = zlib.crc32(f"{what.seed} {site.name} {site.layer}".encode())
    return harden(weights, seed, site.start)


@effect.register
def _zeroed(what: Even | Mute | PositionsOff, value: Tensor, site: SiteInfo) -> Tensor:
    return torch.zeros_like(value)


@effect.register
def _replaced(what: Replace, mixed: Tensor, site: SiteInfo) -> Tensor:
    outputs = mixed.new_tensor(what.outputs)
    if outputs.shape[1] > 1:
        outputs = outputs[:, site.start : site.start + mixed.shape[2]]
    return outputs.expand_as(mixed)


@effect.register
def _stretched(what: Stretch, places: Tensor, site: SiteInfo) -> Tensor:
    return places * what.factor


@effect.register
def _shifted(what: Shift, places: Tensor, site: SiteInfo) -> Tensor:
    return places + what.steps


@effect.register
def _evicted(what: Evict, scores: Tensor, site: SiteInfo) -> Tensor:
    if what.keep != "attended":
        first = eviction.first_kept(what.budget) if what.keep == "first" else 0
        held = eviction.by_position(scores, site.start, what.budget, first)
    elif site.start:  # a long text goes a block of rows at a time
        raise InputError(
            "keep='attended' needs the whole map at once, and this text is too long for that. "
            "Shorten it, or keep 'first' or 'newest'.",
            "keep='attended' 需要一次算出整张图，而这段文本太长了。"
            "请缩短文本，或改用 'first' 或 'newest'。",
        )
    else:
        held = eviction.by_attention(scores, what.budget, site.group)
    return scores.masked_fill(~held, -math.inf)


@effect.register
def _all_real(what: PaddingOff, real: Tensor, site: SiteInfo) -> Tensor:
    return torch.ones_like(real)


def edited(value: Tensor, edits: Iterable[tuple[slice, Edit]], site: SiteInfo) -> Tensor:
    """After each edit has acted in its own rows of the batch, its heads and its positions."""
    value = value.clone()
    for rows, (where, what) in edits:
        before = value[rows]
        # A gradient may need the effect's input, which the next line overwrites.
        here = site._replace(lengths=(site.lengths[0][rows], site.lengths[1][rows]))
        after = effect(what, before.clone() if before.requires_grad else before, here)
        if site.name != "pooling" and (where.heads, where.positions) != (None, None):
            after = torch.where(_region(where, before, site), after, before)
        value[rows] = after
    return value


def _region(where: Where, value: Tensor, site: SiteInfo) -> Tensor:
    """(H, Tq, 1)"""

    def among(chosen: frozenset[int] | None, numbers: range) -> Tensor:
        return torch.tensor([chosen is None or each in chosen for each in numbers])

    heads = among(where.heads_in(site.layer), range(value.shape[1]))
    queries = among(where.positions, range(site.start, site.start + value.shape[2]))
    return (heads[:, None, None] & queries[:, None]).to(value.device)
