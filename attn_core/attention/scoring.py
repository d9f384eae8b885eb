"""Attention as published models vary it, and over long texts a block of rows at a time.

A long text's weights would take gigabytes, so its run keeps what they follow from: Q and K.
Any row is worked out later, by the same site with the same edits.
"""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from ..pacing import pause
from .formula import scaled_scores
from .site import Site

BLOCK = 256  # rows at a time


class Scoring(NamedTuple):
    """All that one layer's weights follow from, besides the intervention."""

    q: Tensor  # (B, H, Tq, D)
    k: Tensor  # (B, H or fewer, Tk, D): several query heads may share one
    own: Tensor | None  # (·, 1, Tq, Tk)
    scaling: float
    softcap: float | None = None  # Gemma 2 squeezes its scores
    bias: Tensor | None = None  # (·, H, Tq, Tk), T5's for relative positions
    sinks: Tensor | None = None  # (H,), GPT-OSS's

    def weights(self, site: Site) -> Tensor:
        scores = scaled_scores(self.q, self.for_each_head(self.k), self.scaling)
        if self.softcap is not None:
            scores = torch.tanh(scores / self.softcap) * self.softcap
        if self.bias is not None:
            scores = scores + self.bias
        return site.weigh(scores, self.own, sinks=self.sinks)

    def for_each_head(self, shared: Tensor) -> Tensor:
        group = self.q.shape[1] // shared.shape[1]
        return shared.repeat_interleave(group, dim=1) if group > 1 else shared

    def as_a_batch(self) -> "Scoring":
        """A trace keeps one text's, without the batch's axis."""
        own, bias = (None if each is None else each[None] for each in (self.own, self.bias))
        return self._replace(q=self.q[None], k=self.k[None], own=own, bias=bias)

    def of_rows(self, rows: slice) -> "Scoring":
        own, bias = (None if each is None else each[:, :, rows] for each in (self.own, self.bias))
        return self._replace(q=self.q[:, :, rows], own=own, bias=bias)


def attend_in_blocks(site: Site, scoring: Scoring, v: Tensor) -> Tensor:
    """αV, without ever holding all of α."""
    state, key = site.state, (site.name, site.layer)
    if state.scorings is not None:  # the newest K holds the earlier ones
        earlier = state.scorings.get(key, []) if state.start else []
        state.scorings[key] = [*(each._replace(k=scoring.k) for each in earlier), scoring]
    # Torch's fused kernel is several times as fast, but takes nothing except a mask.
    fused = (
        all(each is None for each in (scoring.softcap, scoring.bias, scoring.sinks))
        and not any(state.edits(*key, stage) for stage in ("scores", "kept", "weights"))
        and bool(site.real_queries.all())
    )
    blocks = []
    for start in range(0, scoring.q.shape[2], BLOCK):
        here = site._replace(state=state.further(start))
        part = scoring.of_rows(slice(start, start + BLOCK))
        blocks.append(
            _fused(here, part, v) if fused else part.weights(here) @ part.for_each_head(v)
        )
    return torch.cat(blocks, dim=2)


def _fused(site: Site, scoring: Scoring, v: Tensor) -> Tensor:
    q, k, own, scaling = scoring[:4]
    pause(q)
    allowed = site.allowed(own, q.new_empty(()).expand(*q.shape[:3], k.shape[2]))
    if allowed is not None:  # a decoder's block needs no key after its last row
        seen = allowed.flatten(end_dim=-2).view(torch.uint8).amax(dim=0).nonzero()
        end = int(seen[-1]) + 1 if len(seen) else 1
        k, v, allowed = k[:, :, :end], v[:, :, :end], allowed[..., :end]
    return F.scaled_dot_product_attention(q, k, v, allowed, scale=scaling, enable_gqa=True)
