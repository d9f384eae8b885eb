"""How a user's function takes its mask and its switches."""

import inspect
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from inspect import Parameter
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ...errors import InputError, quoted

CONVENTIONS = ("allowed", "blocked", "added")
_BY_POSITION = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)


def _like_torchs(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    attn_mask: Tensor | None = None,
    *,
    is_causal: bool = False,
    enable_gqa: bool = False,
) -> None:
    """Stands for the signature that torch's built-in function lacks."""


def _unknown(q: Tensor, k: Tensor, v: Tensor, *rest: Any) -> None:
    """Stands for any other that cannot be read."""


class Caller:
    def __init__(self, function: Callable[..., Any], mask_stated: bool) -> None:
        if not callable(function) or isinstance(function, type):
            raise InputError(
                f"check_attention takes a function or a module's instance, not {quoted(function)}.",
                f"check_attention 需要一个函数或模块的实例，不能是 {quoted(function)}。",
            )
        self.function = function
        self.name: str = getattr(function, "__name__", type(function).__name__)
        self._signature = _signature(function)
        others = list(self._signature.parameters.values())[3:]
        self._names = [each.name for each in others]
        self._mask = next(filter(_is_mask, others), None)
        if mask_stated and not self._mask and others and others[0].kind in _BY_POSITION:
            self._mask = others[0]
        self.takes_mask = mask_stated or self._mask is not None
        self.needs_mask = self._mask is not None and self._mask.default is Parameter.empty
        self.causal_switch = next((it for it in self._names if it in ("causal", "is_causal")), "")
        self._refuse_other_arguments(self.takes_mask)

    def _refuse_other_arguments(self, mask: bool) -> None:
        try:
            arguments, keywords = self._arguments(torch.ones(1) if mask else None, False, False)
            self._signature.bind(None, None, None, *arguments, **keywords)
        except TypeError as error:
            given = "q, k, v, mask" if mask else "q, k, v"
            raise InputError(
                f"{self.name} cannot be called with {given}: {error}. "
                f"Wrap it, as in check_attention(lambda {given}: ...).",
                f"无法用 {given} 调用 {self.name}：{error}。"
                f"请包一层，例如 check_attention(lambda {given}: ...)。",
            ) from error

    def bound(self, convention: str, causal: bool) -> Callable[..., Any]:
        """It takes the reference's arguments."""

        def given(q: Tensor, k: Tensor, v: Tensor, mask: Tensor | None) -> Any:
            arguments, keywords = self._arguments(mask, causal, q.shape[1] != k.shape[1])
            return self.function(q, k, v, *arguments, **keywords)

        def call(q: Tensor, k: Tensor, v: Tensor, allowed: Tensor | None = None) -> Any:
            if allowed is None and self.needs_mask:
                allowed = torch.ones(len(q), 1, q.shape[2], k.shape[2], dtype=torch.bool)
            mask = None if allowed is None else _written(allowed, convention)
            try:
                return given(q.clone(), k.clone(), v.clone(), mask)
            except RuntimeError as error:
                if mask is None or "with a bool tensor" not in str(error):
                    raise
                return given(q, k, v, mask.float())  # it computes 1 - mask, as BERT does

        return call

    def _arguments(
        self, mask: Tensor | None, causal: bool, grouped: bool
    ) -> tuple[list[Tensor], dict[str, Any]]:
        keywords: dict[str, Any] = {self.causal_switch: causal} if self.causal_switch else {}
        if grouped and "enable_gqa" in self._names:
            keywords["enable_gqa"] = True
        if mask is None:
            return [], keywords
        if self._mask and self._mask.kind != Parameter.POSITIONAL_ONLY:
            return [], keywords | {self._mask.name: mask}
        return [mask], keywords

    @contextmanager
    def in_eval_mode(self) -> Iterator[None]:
        """Dropout is no mistake in a module that is training."""
        owner = getattr(self.function, "__self__", self.function)
        modules = list(owner.modules()) if isinstance(owner, nn.Module) else []
        modes = [each.training for each in modules]
        try:
            for each in modules:
                each.training = False
            yield
        finally:
            for each, mode in zip(modules, modes, strict=True):
                each.training = mode


def _signature(function: Callable[..., Any]) -> inspect.Signature:
    if function is F.scaled_dot_product_attention:
        return inspect.signature(_like_torchs)
    try:
        return inspect.signature(function.forward if isinstance(function, nn.Module) else function)
    except (TypeError, ValueError):
        return inspect.signature(_unknown)


def _is_mask(parameter: Parameter) -> bool:
    named = "mask" in parameter.name.lower() or parameter.name in CONVENTIONS
    usable = parameter.kind in (*_BY_POSITION, Parameter.KEYWORD_ONLY)
    # A default such as mask_value=-1e9 shows a setting.
    return named and usable and (parameter.default is None or parameter.default is Parameter.empty)


def _written(allowed: Tensor, convention: str) -> Tensor:
    if convention == "added":
        return torch.zeros(allowed.shape, dtype=torch.float32).masked_fill(~allowed, -math.inf)
    return ~allowed if convention == "blocked" else allowed
