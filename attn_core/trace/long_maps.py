"""A long text's map: Q and K are kept, and only the rows that are asked for are worked out."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..errors import InputError
from ..intervention import Intervention
from ..text.tokens import Axis

BLOCK = 256  # rows at a time
MAX_MAP_BYTES = 2**30  # of weights that are held at once

Block = tuple[np.ndarray, np.ndarray]  # weights (H, rows, keys) and allowed (1 or H, rows, keys)


class KeptLayer(NamedTuple):
    """A `Scoring` in NumPy, without the batch."""

    q: np.ndarray
    k: np.ndarray
    own: np.ndarray | None
    scaling: float
    softcap: float | None
    bias: np.ndarray | None
    sinks: np.ndarray | None


@dataclass(frozen=True, eq=False)
class KeptMap:
    name: str
    layers: tuple[KeptLayer | None, ...]  # None for a layer without attention
    axes: tuple[Axis, Axis]
    intervention: Intervention
    prompt_length: int | None

    @property
    def shape(self) -> tuple[int, int, int, int]:
        heads = next(len(each.q) for each in self.layers if each)
        return len(self.layers), heads, len(self.axes[0]), len(self.axes[1])

    @property
    def arrays(self) -> dict[int, np.ndarray]:
        """Each once, by its id."""
        parts = (part for layer in self.layers for part in layer or ())
        return {id(part): part for part in parts if isinstance(part, np.ndarray)}

    def blocks(self, layer: int, rows: range) -> Iterator[Block]:
        _, heads, _, keys = self.shape
        rules = heads if self.intervention.masks_by_head(self.name) else 1
        for start in range(rows.start, rows.stop, BLOCK):
            count = min(BLOCK, rows.stop - start)
            if self.layers[layer] is None:
                weights, allowed = np.zeros((heads, count, keys), np.float32), np.array(False)
            else:
                weights, allowed = self._worked_out(layer, slice(start, start + count))
            yield weights, np.broadcast_to(allowed, (rules, count, keys))

    def _worked_out(self, layer: int, rows: slice) -> Block:
        """Rows go through the attention site, which needs torch. Opening a trace does not."""
        import torch

        from ..attention import RunState, Site
        from ..attention.scoring import Scoring

        parts = self.layers[layer] or ()
        tensors: list[Any] = [
            torch.from_numpy(p) if isinstance(p, np.ndarray) else p for p in parts
        ]
        state = RunState(self.intervention)
        state.start, state.prompt_length = rows.start, self.prompt_length
        real = ([[token.kind != "padding" for token in axis.tokens]] for axis in self.axes)
        real_queries, real_keys = map(torch.tensor, real)
        site = Site(state, self.name, layer, real_queries, real_keys)
        with torch.inference_mode():
            weights = Scoring(*tensors).as_a_batch().of_rows(rows).weights(site)
        return weights[0].numpy(), state.allowed[self.name, layer][0].numpy()


class OnDemand:
    """Stands in for a map's `weights` or `allowed`. Index it with numbers and slices."""

    ndim = 4

    def __init__(self, kept: KeptMap, *, allowed: bool = False) -> None:
        layers, heads, *cells = kept.shape
        shared = allowed and not kept.intervention.masks_by_head(kept.name)
        self.kept, self._part = kept, int(allowed)
        self.shape = (layers, 1 if shared else heads, *cells)
        self.size, self.dtype = math.prod(self.shape), np.dtype(bool if allowed else np.float32)
        self.nbytes = 0 if allowed else sum(each.nbytes for each in kept.arrays.values())

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, index: Any) -> np.ndarray:
        parts = list(index) if isinstance(index, tuple) else [index]
        if not all(each is ... or isinstance(each, int | np.integer | slice) for each in parts):
            return self[:][index]
        gap = parts.index(...) if ... in parts else len(parts)
        parts[gap : gap + 1] = [slice(None)] * (4 - len(parts) + (... in parts))
        chosen = [np.arange(size)[part] for size, part in zip(self.shape, parts, strict=True)]
        layers, heads, rows, keys = map(np.atleast_1d, chosen)
        check_room(math.prod(each.size for each in chosen))
        found = np.empty((layers.size, heads.size, rows.size, keys.size), self.dtype)
        for at, layer in enumerate(layers.tolist() if found.size else ()):
            span = range(int(rows.min()), int(rows.max()) + 1)
            for start, block in zip(span[::BLOCK], self.kept.blocks(layer, span), strict=True):
                here = (start <= rows) & (rows < start + BLOCK)
                found[at][:, here] = block[self._part][heads][:, rows[here] - start][..., keys]
        return found.reshape([each.size for each in chosen if each.ndim])[()]

    def __array__(self, dtype: Any = None, copy: Any = None) -> np.ndarray:
        return np.asarray(self[:], dtype)

    def __getattr__(self, name: str) -> Any:
        """What else an array can do, such as `mean`, needs all of it."""
        if name.startswith("_") or not hasattr(np.ndarray, name):
            raise AttributeError(name)
        return getattr(self[:], name)

    def __repr__(self) -> str:
        return f"<array of shape {self.shape}, worked out on demand>"


def check_room(cells: int) -> None:
    if 4 * cells > MAX_MAP_BYTES:
        raise InputError(
            f"These weights of a long text would take {4 * cells / 2**30:.1f} GiB at once, and the "
            "limit is 1 GiB. Ask for a part, such as weights[layer, head], or use a shorter text.",
            f"这些长文本的权重一次要占 {4 * cells / 2**30:.1f} GiB，超过了 1 GiB 的上限。"
            "请只取一部分，例如 weights[layer, head]，或缩短文本。",
        )
