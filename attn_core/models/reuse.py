"""Spare many variants of one run the work that they share with it.

Nearly all of a pass is linear layers, and each of those treats every token on its own. Where a
token's input is bit for bit that of the first run, so is its output. That holds in all layers below
a change, and above it for the tokens that it has not reached. It needs no knowledge of the network.
"""

from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F
from torch.overrides import TorchFunctionMode

from .onednn import multiplied

_MOSTLY = 0.85  # with this share of the tokens changed, picking them out saves nothing


class _Seen(NamedTuple):
    weight: Tensor  # kept, so that its id stays its own
    inputs: Tensor  # (tokens, in)
    outputs: Tensor  # (tokens, out)


class Reuse(TorchFunctionMode):
    """The first `with` block holds the run itself, and each later one a batch of its variants."""

    def __init__(self) -> None:
        super().__init__()
        self._seen: dict[tuple[int, int], _Seen] = {}
        self._calls, self._passes = Counter[int](), 0

    def __enter__(self) -> "Reuse":
        self._calls.clear()  # a layer may run several times in a pass, as in ALBERT
        self._passes += 1
        return super().__enter__()

    def __torch_function__(
        self, function: Any, types: Any, arguments: Any = (), keywords: Any = None
    ) -> Any:
        if function is F.linear and not keywords:
            x, weight, *bias = arguments
            return self._linear(x, weight, lambda rows: multiplied(rows, weight, *bias))
        if function is torch.addmm and not keywords and arguments[0].ndim == 1:  # GPT-2's form
            bias, x, weight = arguments
            return self._linear(x, weight, lambda rows: multiplied(rows, weight.T, bias))
        return function(*arguments, **keywords or {})

    def _linear(self, x: Tensor, weight: Tensor, layer: Callable[[Tensor], Tensor]) -> Tensor:
        self._calls[id(weight)] += 1
        call, width = (id(weight), self._calls[id(weight)]), x.shape[-1]
        if self._passes == 1:
            y = layer(x)
            copies = (each.reshape(-1, each.shape[-1]).clone() for each in (x, y))
            self._seen[call] = _Seen(weight, *copies)
            return y
        seen = self._seen.get(call)
        if seen is None or not seen.inputs.numel() or x.numel() % seen.inputs.numel():
            return layer(x)
        batch = x.reshape(-1, len(seen.inputs), width)  # (variants, tokens, in)
        if (batch[..., :2] != seen.inputs[:, :2]).float().mean() > _MOSTLY:  # a quick look first
            return layer(x)
        changed = (batch - seen.inputs).abs_().sum(dim=-1) != 0
        y = seen.outputs.repeat(len(batch), 1, 1)
        y[changed] = layer(batch[changed])
        return y.view(*x.shape[:-1], -1)
