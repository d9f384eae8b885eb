"""Attention as published models vary it, and over long texts a block of rows at a time.

A long text's weights would take gigabytes, so its run keeps what they follow from: Q and K.
Any row is worked out later, by the same site with the same edits.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from .attention import Probe, Site
from .pacing import pause
from .trace.long_maps import BLOCK, KeptLayer, KeptMap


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
        scores = self.q @ self.for_each_head(self.k).mT * self.scaling
        if self.softcap is not None:
            scores = torch.tanh(scores / self.softcap) * self.softcap
        if self.bias is not None:
            scores = scores + self.bias
        return site.weigh(scores, self.own, sinks=self.sinks)

    def for_each_head(self, shared: Tensor) -> Tensor:
        group = self.q.shape[1] // shared.shape[1]
        return shared.repeat_interleave(group, dim=1) if group > 1 else shared

    def of_rows(self, rows: slice) -> "Scoring":
        own, bias = (None if each is None else each[:, :, rows] for each in (self.own, self.bias))
        return self._replace(q=self.q[:, :, rows], own=own, bias=bias)


def attend_in_blocks(site: Site, scoring: Scoring, v: Tensor) -> Tensor:
    """αV, without ever holding all of α."""
    probe, place = site.probe, (site.name, site.layer)
    if probe.scorings is not None:  # the newest K holds the earlier ones
        earlier = probe.scorings.get(place, []) if probe.start else []
        probe.scorings[place] = [*(each._replace(k=scoring.k) for each in earlier), scoring]
    # Torch's fused kernel is several times as fast, but takes nothing except a mask.
    fused = (
        all(each is None for each in (scoring.softcap, scoring.bias, scoring.sinks))
        and not any(probe.edits(*place, stage) for stage in ("scores", "weights"))
        and bool(site.real_queries.all())
    )
    blocks = []
    for start in range(0, scoring.q.shape[2], BLOCK):
        here = site._replace(probe=probe.further(start))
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


def kept_layers(probe: Probe, name: str, count: int) -> tuple[KeptLayer | None, ...]:
    """Takes one map's scorings from a probe of one row. Layers that shared a table still do."""
    tables: dict[tuple[int, ...], np.ndarray] = {}

    def joined(parts: Sequence[Tensor | None], shapes: Sequence[tuple[int, int]]) -> np.ndarray:
        """The rows of each pass, with nothing allowed past the keys that it had."""
        if (key := tuple(map(id, parts))) not in tables:
            full = (
                torch.ones(1, *shape, dtype=torch.bool) if part is None else part[0].cpu()
                for part, shape in zip(parts, shapes, strict=True)
            )
            rows = [F.pad(each, (0, shapes[-1][1] - each.shape[-1])) for each in full]
            tables[key] = torch.cat(rows, dim=1).numpy()
        return tables[key]

    def kept(passes: list[Scoring]) -> KeptLayer:
        last, ends = passes[-1], np.cumsum([each.q.shape[2] for each in passes]).tolist()
        ends[-1] = last.k.shape[2]
        shapes = [(each.q.shape[2], end) for each, end in zip(passes, ends, strict=True)]
        owns, biases = [each.own for each in passes], [each.bias for each in passes]
        found = KeptLayer(
            torch.cat([each.q[0] for each in passes], dim=1).cpu().numpy(),
            last.k[0].cpu().numpy(),
            None if all(each is None for each in owns) else joined(owns, shapes),
            last.scaling,
            last.softcap,
            None if last.bias is None else joined(biases, shapes),
            None if last.sinks is None else last.sinks.cpu().numpy().copy(),
        )
        passes[:] = [each._replace(q=last.k) for each in passes]  # frees the parts of Q
        return found

    scorings = probe.scorings or {}
    return tuple(
        kept(scorings[name, at]) if (name, at) in scorings else None for at in range(count)
    )


@torch.inference_mode()
def worked_out(kept: KeptMap, layer: int, rows: slice) -> tuple[np.ndarray, np.ndarray]:
    """Some rows' weights (H, rows, Tk), and what they were allowed (1 or H, rows, Tk)."""

    def tensor(values: np.ndarray | None) -> Tensor | None:
        return None if values is None else torch.from_numpy(values)[None]

    stored = kept.layers[layer]
    assert stored is not None
    q, k = (torch.from_numpy(each)[None] for each in stored[:2])
    sinks = None if stored.sinks is None else torch.from_numpy(stored.sinks)
    scoring = Scoring(q, k, tensor(stored.own), *stored[3:5], tensor(stored.bias), sinks)
    probe = Probe(kept.intervention)
    probe.start, probe.prompt_length = rows.start, kept.prompt_length
    real = (torch.tensor([[each.kind != "padding" for each in axis.tokens]]) for axis in kept.axes)
    weights = scoring.of_rows(rows).weights(Site(probe, kept.name, layer, *real))
    return weights[0].numpy(), probe.allowed[kept.name, layer][0].numpy()
