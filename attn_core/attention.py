"""Scores to weights: the one place where an intervention acts.

Shapes: B batch, H heads, Tq queries, Tk keys, D the width of one head.
"""

import math
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field

import torch
from torch import Tensor

from . import masks
from .errors import InputError
from .intervention import Intervention
from .pacing import pause

Weigh = Callable[[Tensor, Tensor | None], Tensor]


def masked_softmax(scores: Tensor, allowed: Tensor | None = None) -> Tensor:
    """Softmax over the allowed keys. The others get exactly 0, even where that is the whole row."""
    if allowed is None:
        return scores.softmax(dim=-1)
    weights = scores.masked_fill(~allowed, -math.inf).softmax(dim=-1)
    return weights.masked_fill(~allowed, 0.0)  # a row without keys came out as 0/0


def attend(
    q: Tensor, k: Tensor, v: Tensor, allowed: Tensor | None = None, *, weigh: Weigh = masked_softmax
) -> tuple[Tensor, Tensor]:
    """α = softmax(QKᵀ / √d). Returns the output αV and the weights α.

    q is (..., Tq, D); k and v are (..., Tk, D). `allowed` is True where a query may see a key.
    """
    if allowed is not None:
        allowed = _as_boolean(allowed, q.device)
    scores = q @ k.transpose(-2, -1) / math.sqrt(q.shape[-1])  # (..., Tq, Tk)
    weights = weigh(scores, allowed)  # (..., Tq, Tk)
    return weights @ v, weights


def harden(weights: Tensor, seed: int | None = None) -> Tensor:
    """Give one key the whole row: the largest, or with a seed, one drawn by its weight."""
    if seed is None:
        chosen = weights.argmax(dim=-1, keepdim=True)
    else:
        # One random number per (head, query), whatever the batch and the lengths, so that
        # padding and later decoding steps do not change an earlier draw.
        heads, queries = weights.shape[-3:-1]
        draws = torch.stack([_uniform(seed + head, queries) for head in range(heads)])
        running = weights.cumsum(dim=-1)
        point = draws[..., None].to(weights) * running[..., -1:]
        chosen = (running > point).byte().argmax(dim=-1, keepdim=True)
    one_hot = torch.zeros_like(weights).scatter(-1, chosen, 1.0)
    return one_hot * (weights > 0)  # a row without keys stays empty


@dataclass
class Probe:
    """The state of one forward pass: what it changes and what it saw. A model holds none."""

    intervention: Intervention = field(default_factory=Intervention)
    detail: bool | frozenset[str] = False  # which values between the maps to keep: all, or these
    # Keyed by (map, layer). A site that runs again, as in decoding, replaces its record.
    weights: dict[tuple[str, int], Tensor] = field(default_factory=dict)
    allowed: dict[tuple[str, int], Tensor] = field(default_factory=dict)
    values: dict[tuple[str, int, str], Tensor] = field(default_factory=dict)
    centres: dict[str, Tensor] = field(default_factory=dict)  # local attention's p, by map

    def note(self, name: str, layer: int, **values: Tensor) -> None:
        for stage, value in values.items() if self.detail else ():
            if self.detail is True or stage in (self.detail or ()):
                self.values[name, layer, stage] = value


@dataclass(frozen=True)
class Site:
    """One attention layer during one forward pass."""

    probe: Probe
    name: str  # encoder, decoder, cross or pooling
    layer: int
    real_queries: Tensor  # (B, Tq), False at padding
    real_keys: Tensor  # (B, Tk)

    def weigh(self, scores: Tensor, own: Tensor | None, falloff: Tensor | None = None) -> Tensor:
        """Turn scores (B, H, Tq, Tk) into the weights that the model goes on to use.

        `own` is the model's own rule, such as a decoder's triangle; `falloff` is local-p's bell.
        """
        pause(scores)
        change, place = self.probe.intervention, (self.name, self.layer)

        allowed = self._rule(scores, own)
        if change.masks_padding_keys(self.name):  # key masking, before the softmax
            allowed = allowed & self.real_keys[:, None, None, :]
        if (temperature := change.temperature(*place)) != 1:
            scores = scores / temperature
        weights = masked_softmax(scores, allowed)
        self.note(scores=scores, visible=allowed, softmax=weights)

        if falloff is not None:
            weights = weights * falloff
        if change.is_hard(*place):
            weights = harden(weights, self._seed())
        if "queries" in change.padding:  # query masking, after the softmax
            real = self.real_queries[:, None, :, None]
            weights, allowed = weights * real, allowed & real
        if muted := change.muted_heads(*place):
            weights = weights.index_fill(1, torch.tensor(muted, device=weights.device), 0.0)

        self.probe.weights[place], self.probe.allowed[place] = weights, allowed
        return weights

    def note(self, **values: Tensor) -> None:
        """Keep values on the way, if the run asked for detail."""
        self.probe.note(self.name, self.layer, **values)

    def _rule(self, scores: Tensor, own: Tensor | None) -> Tensor:
        batch, _, queries, keys = scores.shape
        if own is None:
            own = scores.new_ones((), dtype=torch.bool)
        own = own.expand(batch, 1, queries, keys)
        mask = self.probe.intervention.mask(self.name, self.layer)
        if mask == masks.own:
            return own
        grid = torch.from_numpy(mask.allowed(queries, keys, own.cpu().numpy()))
        return grid.to(own.device).expand_as(own)

    def _seed(self) -> int | None:
        seed = self.probe.intervention.seed
        return None if seed is None else zlib.crc32(f"{seed} {self.name} {self.layer}".encode())


def _uniform(seed: int, count: int) -> Tensor:
    return torch.rand(count, generator=torch.Generator().manual_seed(seed))


def _as_boolean(allowed: Tensor, device: torch.device) -> Tensor:
    allowed = torch.as_tensor(allowed, device=device)
    if allowed.dtype != torch.bool:  # 0 means "allowed" in an additive mask, the opposite in 0/1
        raise InputError(
            f"allowed must be bool, True where a query may attend: got {allowed.dtype}."
        )
    return allowed
