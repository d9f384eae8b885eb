"""Each exercise's inputs, drawn afresh. No two axes are equally long, unless they must be."""

import math
import secrets

import torch
from torch import Tensor

from ..formula.observing import Trial

_BATCH, _HEADS, _GROUPS, _WIDTH = 3, 6, 2, 8


class Drawing:
    def __init__(self, seed: int | None = None) -> None:
        self._random = torch.Generator().manual_seed(secrets.randbits(63) if seed is None else seed)
        self._queries, self._keys = self._one_of(4, 5), self._one_of(7, 9, 10)

    def softmax(self) -> list[Trial]:
        scores = self._normal(_BATCH, self._queries, self._keys)
        allowed = torch.rand(scores.shape, generator=self._random) < 0.6
        allowed |= torch.eye(self._queries, self._keys, dtype=torch.bool)
        emptied = allowed.clone()
        emptied[:, self._one_of(1, 2, 3)] = False
        return [
            Trial("usual", {"scores": scores, "allowed": allowed}),
            Trial("large", {"scores": scores + 200, "allowed": allowed}, gradients=False),
            Trial("empty", {"scores": scores, "allowed": emptied}, gradients=False),
        ]

    def dot_product(self) -> list[Trial]:
        return [Trial("usual", self._qkv(self._keys)), Trial("fewer", self._qkv(self._queries))]

    def pooling(self) -> list[Trial]:
        h, w = self._normal(_BATCH, self._keys, _WIDTH), self._normal(_WIDTH) / 2
        return [Trial("usual", {"h": h, "w": w, "real": self._real()})]

    def heads(self) -> list[Trial]:
        def trial(heads: int, width: int) -> Trial:
            whole = heads * width
            names = "w_q", "w_k", "w_v", "w_o"
            matrices = {name: self._normal(whole, whole) / math.sqrt(whole) for name in names}
            x = self._normal(_BATCH, self._keys, whole)
            return Trial("usual", {"x": x, **matrices, "heads": heads})

        return [trial(4, _WIDTH), trial(2, 6)]

    def causal(self) -> list[Trial]:
        qkv, real = self._qkv(self._keys), self._real()
        return [
            Trial("unpadded", qkv | {"real": torch.ones_like(real)}),
            Trial("right", qkv | {"real": real}),
            Trial("left", qkv | {"real": real.flip(1)}, gradients=False),
        ]

    def rotary(self) -> list[Trial]:
        x = self._normal(_BATCH, _HEADS, self._keys, _WIDTH)
        wider = self._normal(_BATCH, _HEADS, self._queries, 12)
        return [
            Trial("usual", {"x": x, "start": 0}),
            Trial("usual", {"x": wider, "start": self._one_of(*range(11, 30))}),
        ]

    def cache(self) -> list[Trial]:
        def trial(name: str, new: int, past: int) -> Trial:
            lengths = {"k": new, "v": new, "past_k": past, "past_v": past}
            grouped = {it: self._normal(_BATCH, _GROUPS, n, _WIDTH) for it, n in lengths.items()}
            return Trial(name, {"q": self._normal(_BATCH, _HEADS, new, _WIDTH), **grouped})

        return [
            trial("usual", self._queries, self._keys),
            trial("usual", 1, self._keys),
            trial("prompt", self._queries, 0),
        ]

    def tiled(self) -> list[Trial]:
        rows = _BATCH, _HEADS, self._queries
        scores, v = self._normal(*rows, self._keys), self._normal(_BATCH, _HEADS, self._keys, 8)
        top, total = self._normal(*rows, 1) + 1, self._normal(*rows, 1).abs() + 1
        later = {"top": top, "total": total, "mixed": self._normal(*rows, 8)}
        first = {name: torch.zeros_like(each) for name, each in later.items()}
        states = {
            "usual": later | {"scores": scores},
            "first": first | {"top": top - math.inf, "scores": scores},
            "large": later | {"top": top + 200, "scores": scores + 200},
        }
        # Without gradients, since right code may detach the maximum.
        return [Trial(name, state | {"v": v}, gradients=False) for name, state in states.items()]

    def _one_of(self, *numbers: int) -> int:
        return numbers[int(torch.randint(len(numbers), (), generator=self._random))]

    def _normal(self, *shape: int) -> Tensor:
        return torch.randn(shape, generator=self._random)

    def _qkv(self, queries: int) -> dict[str, Tensor]:
        lengths = {"q": queries, "k": self._keys, "v": self._keys}
        return {name: self._normal(_BATCH, _HEADS, n, _WIDTH) for name, n in lengths.items()}

    def _real(self) -> Tensor:
        lengths = [self._keys, self._one_of(5, 6), self._one_of(2, 3, 4)]
        return torch.arange(self._keys) < torch.tensor(lengths)[:, None]
