"""The module under test. Every pass starts from the same state, and leaves none behind."""

import dataclasses
import random
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.overrides import TorchFunctionMode

Key = int | str  # an input's index or keyword


class Disturbance(NamedTuple):
    input: Key
    where: Tensor  # (B, T)


@dataclasses.dataclass
class Subject:
    module: nn.Module
    inputs: Mapping[Key, Any]
    batch_first: bool
    output: Callable[[Any], Any] | None  # picks the part of the result to check
    embedded: set[Key] = dataclasses.field(default_factory=set)  # inputs seen to be looked up

    def batch_major(self, x: Tensor) -> Tensor:
        """Either way, since it is its own inverse."""
        return x if self.batch_first or x.ndim < 2 else x.transpose(0, 1)

    def size(self, key: Key) -> tuple[int, int]:
        batch, length = self.batch_major(self.inputs[key]).shape[:2]
        return batch, length

    def run(
        self,
        disturbance: Disturbance | None = None,
        *watchers: AbstractContextManager[Any],
        inputs: Mapping[Key, Any] | None = None,
        seed: int = 0,
    ) -> list[Tensor]:
        """The floating-point tensors of its output, with the batch first."""
        given = {
            key: each.clone(memory_format=torch.contiguous_format)
            if isinstance(each, Tensor)
            else each
            for key, each in (inputs or self.inputs).items()
        }
        noise = None
        if disturbance:
            key, where = disturbance.input, self.batch_major(disturbance.where).contiguous()
            where = where.to(given[key].device)
            if key in self.embedded:
                noise = key, where
            else:
                given[key] = _other(given[key], where)
        if self.inputs.get(0) is self.inputs.get(1) is self.inputs.get(2) is not None:
            given[1] = given[2] = given[0]  # self-attention, as in attention(x, x, x)
        with _repeatably(self.module, seed), torch.no_grad(), ExitStack() as stack:
            for each in (_Embeddings(given, self.embedded, noise), *watchers):
                stack.enter_context(each)
            keywords = {key: each for key, each in given.items() if isinstance(key, str)}
            result = self.module(*(given[key] for key in given if key not in keywords), **keywords)
        found = tensors_in(self.output(result) if self.output else result)
        return [self.batch_major(each) if each.ndim > 2 else each for each in found]

    @contextmanager
    def in_eval_mode(self) -> Iterator[None]:
        modes = {each: each.training for each in self.module.modules()}
        try:
            for each in modes:
                each.training = False
            yield
        finally:
            for each, training in modes.items():
                each.training = training


def tensors_in(value: Any) -> Iterator[Tensor]:
    if isinstance(value, Tensor):
        yield from [value.clone()] * (value.is_floating_point() and value.ndim > 0)
    elif isinstance(value, Mapping | list | tuple):
        for each in value.values() if isinstance(value, Mapping) else value:
            yield from tensors_in(each)
    elif dataclasses.is_dataclass(value):
        yield from tensors_in([getattr(value, each.name) for each in dataclasses.fields(value)])


class _Embeddings(TorchFunctionMode):
    """Disturbs a token's vector and not its id, from which a module may tell what is padding."""

    def __init__(
        self, given: Mapping[Key, Any], seen: set[Key], noise: tuple[Key, Tensor] | None
    ) -> None:
        super().__init__()
        self._seen, self._noise = seen, noise
        self._inputs = {
            each.data_ptr(): key
            for key, each in given.items()
            if isinstance(each, Tensor) and each.ndim == 2
        }

    def __torch_function__(
        self, function: Any, types: Any, arguments: Any = (), keywords: Any = None
    ) -> Any:
        result = function(*arguments, **keywords or {})
        if function is not F.embedding:
            return result
        ids = arguments[0]
        if (key := self._inputs.get(ids.untyped_storage().data_ptr())) is not None:
            self._seen.add(key)
            if self._noise and self._noise[0] == key:  # the ids may be any view of the input
                where = self._noise[1].as_strided(ids.shape, ids.stride(), ids.storage_offset())
                return _other(result, where)
        return result


def _other(values: Tensor, where: Tensor) -> Tensor:
    """Different at `where`: numbers by noise of their own size, and ids by another that occurs."""
    where = where[(..., *[None] * (values.ndim - where.ndim))]
    if not values.is_floating_point():
        known = values.unique()
        return known.roll(1)[torch.searchsorted(known, values)].where(where, values)
    size = float(values.float().nan_to_num(0, 0, 0).square().mean().sqrt()) or 1.0
    noise = torch.randn(values.shape, generator=torch.Generator().manual_seed(0))
    return (values + 2 * size * noise.to(values)).where(where, values)


@contextmanager
def _repeatably(module: nn.Module, seed: int) -> Iterator[None]:
    """Dropout draws the same each time, and a BatchNorm learns nothing."""
    buffers = [
        (owner, name, each, each.clone())
        for owner in module.modules()
        for name, each in owner.named_buffers(recurse=False)
    ]
    states = random.getstate(), np.random.get_state()
    devices = {each.device for each in module.parameters() if each.device.type != "cpu"}
    kind = next((each.type for each in devices), "cpu")
    try:
        with torch.random.fork_rng(list(devices), device_type=kind):
            torch.default_generator.manual_seed(seed)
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
