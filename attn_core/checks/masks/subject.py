"""The module under test. Every pass starts from the same state, and leaves none behind."""

import dataclasses
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.overrides import BaseTorchFunctionMode

from ..running import repeatably, tensors_in

Key = int | str | tuple[int | str, int | str]  # an input's index or keyword, and its part's


class Disturbance(NamedTuple):
    input: Key
    where: Tensor  # (B, T)


@dataclasses.dataclass
class Subject:
    module: nn.Module
    given: Mapping[int | str, Any]
    batch_first: bool
    output: Callable[[Any], Any] | None  # picks the part of the result to check
    # Torch's own layers have a second implementation, which they take in eval mode without
    # gradients, and only while nothing watches.
    fast_path: bool = True
    inner: str | None = None  # the path of a module whose output stands in for the result
    embedded: set[Key] = dataclasses.field(default_factory=set)  # inputs seen to be looked up
    eps: float = dataclasses.field(default=0.0, init=False)  # of its attention, once that is seen

    @property
    def inputs(self) -> dict[Key, Any]:
        """With each part of a tuple, list or dict of tensors as an input of its own."""
        found: dict[Key, Any] = {}
        for key, value in self.given.items():
            parts = _parts(value)
            found |= {(key, at): each for at, each in parts.items()} if parts else {key: value}
        return found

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
        original = self.inputs
        given = {
            key: each.clone(memory_format=torch.contiguous_format)
            if isinstance(each, Tensor)
            else each
            for key, each in (inputs or original).items()
        }
        noise = None
        if disturbance:
            key, where = disturbance.input, self.batch_major(disturbance.where).contiguous()
            where = where.to(given[key].device)
            if key in self.embedded:
                noise = key, where
            else:
                given[key] = _other(given[key], where)
        if original.get(0) is original.get(1) is original.get(2) is not None:
            given[1] = given[2] = given[0]  # self-attention, as in attention(x, x, x)
        with repeatably(self.module, seed), torch.no_grad(), ExitStack() as stack:
            stack.enter_context(self._embeddings(given, noise))
            inside = stack.enter_context(self._inner_outputs())
            for each in (*[BaseTorchFunctionMode()] * (not self.fast_path), *watchers):
                stack.enter_context(each)
            whole = {key: _rebuilt(key, each, given) for key, each in self.given.items()}
            keywords = {key: each for key, each in whole.items() if isinstance(key, str)}
            result = self.module(*(whole[key] for key in whole if key not in keywords), **keywords)
        found = inside[-1:] or tensors_in(self.output(result) if self.output else result)
        return [self.batch_major(each) if each.ndim > 2 else each for each in found]

    @contextmanager
    def _inner_outputs(self) -> Iterator[list[Tensor]]:
        found: list[Tensor] = []
        with ExitStack() as hooks:
            if self.inner is not None:
                part = self.module.get_submodule(self.inner)
                hooks.enter_context(
                    part.register_forward_hook(lambda _, __, y: found.append(next(tensors_in(y))))
                )
            yield found

    @contextmanager
    def _embeddings(
        self, given: Mapping[Key, Any], noise: tuple[Key, Tensor] | None
    ) -> Iterator[None]:
        """Disturbs a token's vector and not its id, by which a module may know its padding."""
        thread = threading.get_ident()
        keys = {
            each.data_ptr(): key
            for key, each in given.items()
            if isinstance(each, Tensor) and each.ndim == 2
        }

        def looked_up(_: nn.Module, arguments: tuple[Any, ...], vectors: Any) -> Tensor | None:
            ids = arguments[0] if arguments and threading.get_ident() == thread else None
            if not isinstance(ids, Tensor) or getattr(vectors, "shape", ())[:-1] != ids.shape:
                return None
            if (key := keys.get(ids.untyped_storage().data_ptr())) is not None:
                self.embedded.add(key)
                if noise and noise[0] == key:  # the ids may be any view of the input
                    where = noise[1].as_strided(ids.shape, ids.stride(), ids.storage_offset())
                    return _other(vectors, where)
            return None

        with ExitStack() as hooks:
            for each in self.module.modules():
                if isinstance(each, nn.Embedding):
                    hooks.enter_context(each.register_forward_hook(looked_up))
            yield


def _parts(value: Any) -> dict[Any, Any]:
    """Empty unless it is a container with a tensor in it."""
    parts = dict(enumerate(value)) if isinstance(value, list | tuple) else value
    holds = isinstance(parts, Mapping) and any(isinstance(it, Tensor) for it in parts.values())
    return dict(parts) if holds else {}


def _rebuilt(key: int | str, value: Any, inputs: Mapping[Key, Any]) -> Any:
    if not (parts := {at: inputs[key, at] for at in _parts(value)}):
        return inputs[key]
    if isinstance(value, Mapping):
        return parts
    return getattr(value, "_make", type(value))(parts.values())  # a named tuple has _make


def _other(values: Tensor, where: Tensor) -> Tensor:
    """Different at `where`: numbers by noise of their own size, and ids by another that occurs."""
    where = where[(..., *[None] * (values.ndim - where.ndim))]
    if not values.is_floating_point():
        known = values.unique()
        return known.roll(1)[torch.searchsorted(known, values)].where(where, values)
    size = float(values.float().nan_to_num(0, 0, 0).square().mean().sqrt()) or 1.0
    noise = torch.randn(values.shape, generator=torch.Generator().manual_seed(0))
    return (values + 2 * size * noise.to(values)).where(where, values)
