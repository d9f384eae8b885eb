"""Feeding a user's `step` a sequence in chunks, and keeping what each chunk gave."""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from ...errors import InputError, quoted
from ...models.recording.attending import Attending
from ...models.recording.filing import Spot
from ...models.recording.watcher import Watcher
from ..running import Function, WithoutDropout, coarsest, family, tensors_in


class Seen(NamedTuple):
    """One attention call. Its tensors are (B, H, Tq, Tk)."""

    spot: Spot
    weights: Tensor
    allowed: Tensor


class Fed(NamedTuple):
    positions: range
    output: Tensor  # (B, these positions or only the last, …)
    calls: list[Seen]
    error: Exception | None = None


@dataclass
class Stepper:
    step: nn.Module
    eps: float = 0.0  # of its attention, which may be coarser than its output

    def fed(self, x: Tensor, sizes: Sequence[int]) -> list[Fed]:
        """From an empty cache. It stops at a later chunk that raises; the first must not."""
        found: list[Fed] = []
        state, start = None, 0
        for chunk in x.split(list(sizes), dim=1):
            positions, calls = range(start, start := start + chunk.shape[1]), list[Seen]()
            try:
                result = self._watched(chunk, state, calls)
            except Exception as error:
                if not found:
                    raise
                return [*found, Fed(positions, torch.empty(0), calls, error)]
            output, state = _parts(result, chunk)
            found.append(Fed(positions, output, calls))
        return found

    def whole(self, x: Tensor) -> Fed:
        return self.fed(x, [x.shape[1]])[0]

    def _watched(self, chunk: Tensor, state: Any, calls: list[Seen]) -> Any:
        def keep(spot: Spot, step: Attending) -> None:
            self.eps = coarsest(step.values, eps=self.eps)
            weights = step.weights().float().cpu()
            allowed = weights > 0 if step.rescaled else step.seen.cpu().expand(step.shape)
            layer = sum(family(each.spot.name) == family(spot.name) for each in calls)
            calls.append(Seen(spot._replace(layer=layer), weights, allowed))

        with torch.no_grad(), WithoutDropout(), Watcher(self.step, keep, {}, masks=False):
            return self.step(chunk.clone(), state)


def refuse_other_arguments(step: nn.Module) -> None:
    try:
        signature = inspect.signature(step.call if isinstance(step, Function) else step.forward)
    except (TypeError, ValueError):  # it has none to read
        return
    try:
        signature.bind(None, None)
    except TypeError as error:
        raise InputError(
            f"This cannot be called as step(chunk, state): {error}. Write such a function, which "
            f"returns (output, state). For transformers, its body is: {_GLUE}",
            f"无法按 step(chunk, state) 调用它：{error}。请写一个这样的函数，返回 (output, state)。"
            f"对于 transformers 的模型，函数体是：{_GLUE}",
        ) from error


def _parts(result: Any, chunk: Tensor) -> tuple[Tensor, Any]:
    is_pair = isinstance(result, tuple | list) and len(result) == 2
    output = next(tensors_in(result[0]), None) if is_pair else None
    if output is not None and output.ndim == 2 and chunk.shape[1] != output.shape[1]:
        output = output[:, None]  # the last position's alone
    fits = [(len(chunk), chunk.shape[1]), (len(chunk), 1)]
    if output is None or output.shape[:2] not in fits:
        found = quoted(result) if output is None else f"an output of shape {tuple(output.shape)}"
        raise InputError(
            "step(chunk, state) must return (output, state), where the output has the chunk's "
            f"batch and positions, or only the last position. For a chunk of shape "
            f"{tuple(chunk.shape)} it gave {found}. For transformers, write: "
            f"{_GLUE}",
            "step(chunk, state) 应返回 (output, state)，其中 output 含有这一段的批次和各个位置，"
            f"或只含最后一个位置。输入的形状是 {tuple(chunk.shape)}，而它的返回值不是这样。"
            f"对于 transformers 的模型，请写成：{_GLUE}",
        )
    return output, result[1]


_GLUE = (
    "y = model(chunk, past_key_values=state, use_cache=True); return y.logits, y.past_key_values"
)
