"""The torch function mode that finds attention. Like every mode, it holds in one thread only."""

import re
import threading
from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.overrides import TorchFunctionMode, redispatch_function

from . import fused, masking, written
from .attending import Attending
from .callers import Callers
from .filing import Filing, Spot
from .written import Operation

_SOFTMAXES = ("softmax", "special_softmax")
_KERNEL = re.compile("attention|flash|sdpa|attn|transformer_encoder_layer", re.IGNORECASE)


class _MultiHead(NamedTuple):
    heads: int
    crosses: bool


class _Active(threading.local):
    def __init__(self) -> None:
        self.watchers: list[Watcher] = []  # the innermost last


_active = _Active()


class Watcher(TorchFunctionMode):
    """`listen` is told of each step as it was used, after any watcher's `edit` has changed it.

    `maps` names the map by patterns of paths, and `expected` lists those that the user has named.
    `masks` also follows what is done to scores.
    """

    def __init__(
        self,
        module: nn.Module,
        listen: Callable[[Spot, Attending], object],
        maps: Mapping[str, str],
        masks: bool,
        edit: Callable[[Spot, Attending], Attending] = lambda _, step: step,
        expected: Collection[str] = (),
    ) -> None:
        super().__init__()
        self._listen, self._edit, self._follows_masks = listen, edit, masks
        self._callers, self._masking = Callers(module), masking.Masking()
        self._filing = Filing(self._callers, maps, expected)
        # A buffer with more axes is a cache. Storages are held, or an address could be used again.
        tables = (*module.parameters(), *(each for each in module.buffers() if each.ndim <= 2))
        stored = (each.untyped_storage() for each in tables if not nn.parameter.is_lazy(each))
        self._tables = {each.data_ptr(): each for each in stored}
        self._following = written.Following(self._on_call, self._heads, self._is_table)
        self._multi_head: _MultiHead | None = None
        self.kernels: set[str] = set()  # that seem to attend, and cannot be looked into

    def __enter__(self) -> "Watcher":
        _active.watchers.append(self)
        return super().__enter__()

    def __exit__(self, *error: Any) -> None:
        _active.watchers.pop()
        super().__exit__(*error)

    def __torch_function__(
        self, function: Any, types: Any, arguments: Any = (), keywords: Any = None
    ) -> Any:
        operation = Operation(function, arguments, keywords or {})
        name = getattr(function, "__name__", "")
        # Of several, the innermost speaks for all, so that each sees what the module really used.
        if torch.compiler.is_compiling() or self not in _active.watchers[-1:]:
            return operation()
        if name in (*_SOFTMAXES, "matmul", "bmm", "einsum"):
            operation = _by_position(operation)
            arguments = operation.arguments
        if function is F.multi_head_attention_forward:
            return self._inside(operation, types)
        if function is F.scaled_dot_product_attention and not _is_nested(operation):
            replaced = fused.replaced_output(
                self._on_call, self._heads, *arguments, **operation.keywords
            )
            return operation() if replaced is None else replaced
        if name in _SOFTMAXES and not _is_nested(operation):
            return self._following.softmax(operation, self._masking.taken(arguments[0]))
        if name in masking.NAMES and any(each._follows_masks for each in _active.watchers):
            self._masking.note(name, arguments, operation.keywords)
        if name in written.NAMES:
            following = self._following
            return following.carry_out(name, operation) if following.followed else operation()
        whole_name = str(getattr(function, "_qualified_op_name", name))
        for watcher in _active.watchers if _KERNEL.search(whole_name) else ():
            watcher.kernels |= {name} if watcher._callers.here() else set()
        return operation()

    def _inside(self, operation: Operation, types: Any) -> Any:
        """`nn.MultiheadAttention` ends in one of the other two kinds, so we look inside it."""
        query, key, value, _, heads, *_ = operation.arguments
        self._multi_head = _MultiHead(heads, crosses=query is not key and key is value)
        try:
            with self:
                return redispatch_function(operation.function, types, *operation[1:])
        finally:
            self._multi_head = None

    def _heads(self, batch: int) -> int:
        if self._multi_head:
            return self._multi_head.heads
        return max(each._callers.heads_within(batch) for each in _watchers())

    def _is_table(self, values: Tensor) -> bool:
        address = values.untyped_storage().data_ptr()
        return any(address in each._tables for each in _watchers())

    def _on_call(self, step: Attending) -> Tensor | None:
        crosses = self._multi_head and self._multi_head.crosses
        spots = [(each, each._filing.spot(step, crosses)) for each in _watchers()]
        inside = [(watcher, spot) for watcher, spot in spots if spot]
        for watcher, spot in inside:
            step = watcher._edit(spot, step)
        for watcher, spot in inside:
            watcher._listen(spot, step)
        return step.weights() if step.edited else None


def _watchers() -> list[Watcher]:
    """Each once, though one enters again inside `nn.MultiheadAttention`."""
    return list(dict.fromkeys(_active.watchers))


def _by_position(operation: Operation) -> Operation:
    """Torch also takes operands by keyword, and einsum's in a list."""
    arguments, keywords = list(operation.arguments), dict(operation.keywords)
    if arguments and isinstance(arguments[-1], list | tuple):
        arguments[-1:] = arguments[-1]
    arguments += [keywords.pop(name) for name in ("input", "other", "mat2") if name in keywords]
    return Operation(operation.function, arguments, keywords)


def _is_nested(operation: Operation) -> bool:
    return any(isinstance(each, Tensor) and each.is_nested for each in operation.arguments)
