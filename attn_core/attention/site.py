"""The site: the one place where a run records attention, and where an intervention acts."""

import math
from typing import NamedTuple

import torch
from torch import Tensor

from ..intervention.edits import key_padding
from ..pacing import pause
from .effects import SiteInfo, edited
from .formula import attend, masked_softmax
from .rotary import Rotary
from .state import RunState


class Site(NamedTuple):
    """One attention layer during one pass. Its queries stand from position `state.start` on."""

    state: RunState
    name: str  # encoder, decoder, cross or pooling
    layer: int
    real_queries: Tensor  # (B, T) from position 0, False at padding
    real_keys: Tensor  # (B, Tk)
    group: int = 1  # how many query heads share a key head

    def turned(self, q: Tensor, k: Tensor, rotary: Rotary) -> tuple[Tensor, Tensor]:
        """The model has turned q and k to their positions. An edit turns them on to others."""
        moved = self.state.edits(self.name, self.layer, "places")
        if not moved and not self.state.detail:
            return q, k
        rows, each_head = self.state.positions(q.shape[2]), k.repeat_interleave(self.group, dim=1)
        places = torch.arange(k.shape[2], dtype=torch.float64)[:, None].expand(*q.shape[:2], -1, 1)
        if self.state.detail:
            before = rotary.turned(q, -places[:, :, rows]), rotary.turned(each_head, -places)
            self.note(q_unturned=before[0], k_unturned=before[1])
        if not moved:
            return q, k
        from_zero = self._replace(state=self.state.further(-self.state.start))
        further = from_zero._edited("places", places) - places
        return rotary.turned(q, further[:, :, rows]), rotary.turned(each_head, further)

    def attend(self, q: Tensor, k: Tensor, v: Tensor, own: Tensor | None) -> Tensor:
        """The whole step, from Q, K and V to the mixed values (B, H, Tq, D)."""
        self.note(k=k, v=v)
        mixed, _ = attend(self.hook("q", q), k, v, own, weigh=self.weigh)
        return self.hook("mixed", mixed)

    def weigh(
        self,
        scores: Tensor,
        own: Tensor | None,
        falloff: Tensor | None = None,
        sinks: Tensor | None = None,
    ) -> Tensor:
        """Turn scores (B, H, Tq, Tk) into the weights that the model goes on to use.

        `own` is the model's own rule, such as a decoder's triangle, or None if it allows all.
        `falloff` is local-p's bell. `sinks` (H,) are learned scores for attending to nothing.
        """
        pause(scores)
        allowed = self.allowed(own, scores)
        scores = self.hook("scores", scores)  # a temperature, here
        if self.state.edits(self.name, self.layer, "kept"):  # a full cache drops keys, here
            seen = scores.masked_fill(~_spread(allowed, scores), -math.inf)
            allowed = self._edited("kept", seen) > -math.inf
            allowed = allowed[:, :1] if (allowed == allowed[:, :1]).all() else allowed
        weights = masked_softmax(scores, allowed)
        if self.state.detail:
            self.note(visible=_spread(allowed, scores), softmax=weights)

        if falloff is not None:
            weights = weights * falloff
        if sinks is not None:  # as if each row's softmax had one more key, which is then dropped
            seen = scores.masked_fill(~_spread(allowed, scores), -math.inf)
            weights = weights * (seen.logsumexp(-1, keepdim=True) - sinks[:, None, None]).sigmoid()
        weights = self._edited("weights", weights)  # hardening and muting, here
        if not self.real_queries.all():  # query masking, after the softmax
            rows = self.state.positions(scores.shape[2])
            real = self._edited("real queries", self.real_queries[:, None, rows, None])
            weights, allowed = weights * real, real if allowed is None else allowed & real

        self.state.weights[self.name, self.layer] = weights
        self.state.allowed[self.name, self.layer] = _spread(allowed, scores)
        return weights

    def allowed(self, own: Tensor | None, scores: Tensor) -> Tensor | None:
        """Which of the scores the softmax sees. None means all."""
        allowed = self._rule(own, scores)  # a mask acts here
        if not self.real_keys.all():  # key masking, before the softmax
            real = self._edited(f"real {key_padding(self.name)}", self.real_keys[:, None, None, :])
            allowed = real if allowed is None else allowed & real
        return allowed

    def hook(self, stage: str, value: Tensor) -> Tensor:
        """A value (B, H, Tq, ·) passes through: it is edited, noted, and handed back."""
        value = self._edited(stage, value)
        self.note(**{stage: value})
        return value

    def note(self, **values: Tensor) -> None:
        """Keep values on the way, if the run asked for detail."""
        if self.state.detail:
            self.state.note(self.name, self.layer, **values)

    def _edited(self, stage: str, value: Tensor) -> Tensor:
        if edits := self.state.edits(self.name, self.layer, stage):
            prompt = self.state.prompt_length
            lengths = self.real_queries[:, :prompt].sum(1), self.real_keys[:, :prompt].sum(1)
            here = SiteInfo(self.name, self.layer, self.state.start, lengths, self.group)
            return edited(value, edits, here)
        return value

    def _rule(self, own: Tensor | None, scores: Tensor) -> Tensor | None:
        if not (edits := self.state.edits(self.name, self.layer, "rule")):
            return own
        rule = _spread(own, scores)
        by_head = any(edit.where.heads is not None for _, edit in edits)
        return self._edited("rule", rule.expand_as(scores) if by_head else rule)


def _spread(allowed: Tensor | None, scores: Tensor) -> Tensor:
    """As (B, 1, Tq, Tk), or with H where the heads differ. It copies nothing."""
    batch, _, queries, keys = scores.shape
    if allowed is None:
        allowed = scores.new_ones((), dtype=torch.bool)
    return allowed.expand(batch, allowed.shape[1] if allowed.ndim == 4 else 1, queries, keys)
