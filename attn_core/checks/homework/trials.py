"""Each exercise's inputs, drawn afresh. No two axes are equally long, unless they must be."""

import math
import secrets

import torch
from torch import Tensor

from ..formula.observing import Trial

_BATCH, _HEADS, _GROUPS, _WIDTH = 3, 6, 2, 8
_USUAL = _BATCH, _HEADS, _WIDTH
_OTHER = 2, 12, 16  # so that an answer cannot have the sizes written into it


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
        return [
            Trial("usual", self._qkv(self._keys)),
            Trial("fewer", self._qkv(self._queries)),
            Trial("sizes", self._qkv(self._keys, _OTHER)),
        ]

    def pooling(self) -> list[Trial]:
        h, w = self._normal(_BATCH, self._keys, _WIDTH), self._normal(_WIDTH) / 2
        other = {"h": self._normal(2, self._keys, 12), "w": self._normal(12) / 2}
        return [
            Trial("usual", {"h": h, "w": w, "real": self._real()}),
            Trial("sizes", other | {"real": self._real()[1:]}),
        ]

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
            Trial("sizes", self._qkv(self._keys, _OTHER) | {"real": real[1:]}),
        ]

    def rotary(self) -> list[Trial]:
        x = self._normal(_BATCH, _HEADS, self._keys, _WIDTH)
        wider = self._normal(_BATCH, _HEADS, self._queries, 12)
        return [
            Trial("usual", {"x": x, "start": 0}),
            Trial("usual", {"x": wider, "start": self._one_of(*range(11, 30))}),
        ]

    def cache(self) -> list[Trial]:
        def trial(name: str, new: int, past: int, sizes: tuple[int, ...] = _USUAL) -> Trial:
            batch, heads, width = sizes
            groups = 3 if sizes == _OTHER else _GROUPS
            lengths = {"k": new, "v": new, "past_k": past, "past_v": past}
            grouped = {it: self._normal(batch, groups, n, width) for it, n in lengths.items()}
            return Trial(name, {"q": self._normal(batch, heads, new, width), **grouped})

        return [
            trial("usual", self._queries, self._keys),
            trial("usual", 1, self._keys),
            trial("prompt", self._queries, 0),
            trial("sizes", self._queries, self._keys, _OTHER),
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

    def _qkv(self, queries: int, sizes: tuple[int, ...] = _USUAL) -> dict[str, Tensor]:
        lengths = {"q": queries, "k": self._keys, "v": self._keys}
        return {name: self._normal(*sizes[:2], n, sizes[2]) for name, n in lengths.items()}

    def _real(self) -> Tensor:
        lengths = [self._keys, self._one_of(5, 6), self._one_of(2, 3, 4)]
        return torch.arange(self._keys) < torch.tensor(lengths)[:, None]
