"""Running a user's code so that passes can be compared, and nothing is left behind."""

import dataclasses
import functools
import inspect
import random
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.overrides import TorchFunctionMode

from ..errors import InputError, quoted
from ..models.recording.attending import BLOCKED

SINGLE = torch.finfo(torch.float32).eps


class Function(nn.Module):
    """A function as a module, whose parts are the modules that it names."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__()
        self.call = function
        for name, each in _modules_of(function, depth=2).items():
            if not hasattr(self, name) and not any(each is part for part in self.modules()):
                self.add_module(name, each)
        self.training = any(each.training for each in self.children())

    def forward(self, /, *inputs: Any, **keywords: Any) -> Any:
        return self.call(*inputs, **keywords)


def as_module(code: object) -> nn.Module:
    if isinstance(code, type) or not callable(code):
        raise InputError(
            f"This takes a torch.nn.Module or a function, not {quoted(code)}."
            + " Make one first, as in Model()." * isinstance(code, type),
            f"这里需要 torch.nn.Module 或函数，不能是 {quoted(code)}。"
            + "请先创建实例，例如 Model()。" * isinstance(code, type),
        )
    return code if isinstance(code, nn.Module) else Function(code)


def name_of(module: nn.Module) -> str:
    code = module.call if isinstance(module, Function) else getattr(module, "_orig_mod", module)
    return getattr(code, "__name__", type(code).__name__)


def family(path: str) -> str:
    """What the paths of a stack's layers have in common."""
    return re.sub(r"\d+", "", path)


def _modules_of(function: Any, depth: int) -> dict[str, nn.Module]:
    named: dict[str, Any] = {"model": getattr(function, "__self__", None)}
    if isinstance(function, functools.partial):
        named = {"model": function.func, **function.keywords}
        named |= {f"argument{at}": each for at, each in enumerate(function.args)}
    elif inspect.isfunction(function):
        known = inspect.getclosurevars(function)
        named = {**known.globals, **known.nonlocals}
    found = {name: each for name, each in named.items() if isinstance(each, nn.Module)}
    for name, each in named.items() if depth else ():
        if name not in found and callable(each):
            found = _modules_of(each, depth - 1) | found
    return found


class WithoutDropout(TorchFunctionMode):
    """Eval mode would switch it off too, but may switch other code as well, such as a mask."""

    def __torch_function__(
        self, function: Any, types: Any, arguments: Any = (), keywords: Any = None
    ) -> Any:
        arguments, keywords = list(arguments), dict(keywords or {})
        if "dropout" in getattr(function, "__name__", ""):
            return arguments[0] if arguments else keywords["input"]
        if (at := _DROPOUT_AT.get(function)) is not None:
            if at < len(arguments):
                arguments[at] = 0.0
            else:
                keywords["dropout_p"] = 0.0
        return function(*arguments, **keywords)


_DROPOUT_AT: dict[Any, int] = {
    F.scaled_dot_product_attention: 4,
    F.multi_head_attention_forward: 10,
}


@contextmanager
def repeatably(module: nn.Module, seed: int) -> Iterator[None]:
    """Dropout draws the same each time, and a BatchNorm learns nothing."""
    buffers = [
        (owner, name, each, each.clone())
        for owner in module.modules()
        for name, each in owner.named_buffers(recurse=False)
        if not nn.parameter.is_lazy(each)
    ]
    states = random.getstate(), np.random.get_state()
    devices = {each.device for each in module.parameters() if each.device.type != "cpu"}
    kind = next((each.type for each in devices), "cpu")
    try:
        with torch.random.fork_rng(list(devices), device_type=kind):
            torch.default_generator.manual_seed(seed)
            random.seed(seed)
            np.random.seed(seed)
            if devices:
                torch.get_device_module(kind).manual_seed(seed)
            yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])
        for owner, name, buffer, before in buffers:
            setattr(owner, name, buffer)
            if not torch.equal(buffer, before):
                buffer.data = before if buffer.shape != before.shape else buffer.data.copy_(before)


def tensors_in(value: Any) -> Iterator[Tensor]:
    if isinstance(value, Tensor):
        yield from [value.clone()] * (value.is_floating_point() and value.ndim > 0)
    elif isinstance(value, Mapping | list | tuple):
        for each in value.values() if isinstance(value, Mapping) else value:
            yield from tensors_in(each)
    elif dataclasses.is_dataclass(value):
        yield from tensors_in([getattr(value, each.name) for each in dataclasses.fields(value)])


def difference(before: Tensor, after: Tensor) -> Tensor:
    """NaN is reported on its own, so here it counts as no change."""
    return (after.float() - before.float()).abs().nan_to_num(0.0).cpu()


def magnitude(values: Tensor) -> float:
    """Of the largest one, against which rounding is measured. A banned token's logit is none."""
    finite = values.float().nan_to_num(0, 0, 0)
    return float(finite.masked_fill(finite <= BLOCKED, 0).abs().max() or finite.abs().max())


def coarsest(*tensors: Tensor, eps: float = 0.0) -> float:
    """The largest rounding step among their types and `eps`."""
    return max(eps, *(torch.finfo(each.dtype).eps for each in tensors))
