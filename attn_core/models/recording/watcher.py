"""The torch function mode that finds attention. Like every mode, it holds in one thread only."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.overrides import TorchFunctionMode, redispatch_function

from . import fused, masking, written
from .attending import Attending
from .callers import Caller, Callers
from .written import Operation

_SOFTMAXES = ("softmax", "special_softmax")
_CROSS = re.compile("cross|multihead_attn|encoder_attn|enc_?dec|src_att|EncDec", re.IGNORECASE)
# It weighs experts just as attention weighs tokens.
_ROUTER = re.compile("moe|expert|rout", re.IGNORECASE)
_KERNEL = re.compile("attention|flash|sdpa|attn|transformer_encoder_layer", re.IGNORECASE)


class Spot(NamedTuple):
    """Which attention a step is."""

    name: str  # the module's path
    map: str
    layer: int
    line: str
    run: int  # counts the forward passes


class _MultiHead(NamedTuple):
    heads: int
    crosses: bool


class Watcher(TorchFunctionMode):
    """`maps` names the map by patterns of paths. `masks` also follows what is done to scores."""

    def __init__(
        self,
        module: nn.Module,
        listen: Callable[[Spot, Attending], Tensor | None],
        maps: Mapping[str, str],
        masks: bool,
    ) -> None:
        super().__init__()
        self._listen, self._named, self._follows_masks = listen, maps, masks
        self._callers, self._masking = Callers(module), masking.Masking()
        stored = (*module.parameters(), *module.buffers())
        addresses = {
            each.untyped_storage().data_ptr() for each in stored if not nn.parameter.is_lazy(each)
        }
        self._following = written.Following(self._on_call, self._heads, addresses)
        self._multi_head: _MultiHead | None = None
        self._outermost: object = None
        self._run, self._counts = 0, Counter[object]()
        self._earlier: dict[object, str] = {}  # the map of each call, from passes with many queries
        self.kernels: set[str] = set()  # that seem to attend, and cannot be looked into

    def __torch_function__(
        self, function: Any, types: Any, arguments: Any = (), keywords: Any = None
    ) -> Any:
        operation = Operation(function, arguments, keywords or {})
        name = getattr(function, "__name__", "")
        if torch.compiler.is_compiling():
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
        if self._follows_masks and name in masking.NAMES:
            self._masking.note(name, arguments, operation.keywords)
        if name in written.NAMES:
            following = self._following
            return following.carry_out(name, operation) if following.followed else operation()
        whole_name = str(getattr(function, "_qualified_op_name", name))
        if _KERNEL.search(whole_name) and self._callers.here():
            self.kernels.add(name)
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
        return self._multi_head.heads if self._multi_head else self._callers.heads_within(batch)

    def _on_call(self, step: Attending) -> Tensor | None:
        if not (caller := self._callers.here()) or _ROUTER.search(type(caller.module).__name__):
            return None
        if caller.outermost is not self._outermost:
            self._outermost, self._run, self._counts = caller.outermost, self._run + 1, Counter()
        name = self._map(caller, step)
        self._counts[name] += 1
        spot = Spot(caller.path, name, self._counts[name] - 1, caller.line, self._run)
        return self._listen(spot, step)

    def _map(self, caller: Caller, step: Attending) -> str:
        for pattern, name in self._named.items():
            if within(caller.path, [pattern]):
                return name
        call, (queries, keys) = (caller.path, self._counts[caller.path,]), step.shape[2:]
        self._counts[caller.path,] += 1
        if queries < keys and self._earlier.get(call) in ("decoder", "cross"):
            return self._earlier[call]  # a step of writing, with cached keys
        if queries == 1 < keys:
            return "pooling"
        crosses = self._multi_head.crosses if self._multi_head else False
        names = f"{caller.path} {type(caller.module).__name__}"
        if queries != keys or crosses or _CROSS.search(names):
            self._earlier[call] = "cross"
        else:
            self._earlier[call] = "encoder" if _sees_ahead(step) else "decoder"
        return self._earlier[call]


def within(path: str, patterns: Sequence[str]) -> bool:
    """A pattern also stands for all that lies below it."""
    return any(fnmatchcase(path, each) or fnmatchcase(path, f"{each}.*") for each in patterns)


def _by_position(operation: Operation) -> Operation:
    """Torch also takes operands by keyword, and einsum's in a list."""
    arguments, keywords = list(operation.arguments), dict(operation.keywords)
    if arguments and isinstance(arguments[-1], list | tuple):
        arguments[-1:] = arguments[-1]
    arguments += [keywords.pop(name) for name in ("input", "other", "mat2") if name in keywords]
    return Operation(operation.function, arguments, keywords)


def _sees_ahead(step: Attending) -> bool:
    seen = step.weights() > 0 if step.rescaled else step.seen
    return bool(seen.expand(-1, -1, *step.shape[2:]).any(dim=(0, 1)).triu(1).any())


def _is_nested(operation: Operation) -> bool:
    return any(isinstance(each, Tensor) and each.is_nested for each in operation.arguments)
