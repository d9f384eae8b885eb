"""`ac.check_masks`: each way in which the module may run is put through the same questions."""

import copy
import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor, nn

from ...errors import one_of
from ...models.recording.attending import BLOCKED
from ...models.recording.stock import uncompiled
from ..report import Problem, Report
from ..running import Function, as_module, name_of
from .asking import Asked, asked_of
from .locating import at_call
from .questions import Examination
from .subject import Subject


def check_masks(
    module: Callable[..., Any],
    /,
    *inputs: Any,
    causal: bool | int | str | None = False,
    real: Any = None,
    documents: Any = None,
    output: Callable[[Any], Any] | None = None,
    batch_first: bool = True,
    language: str = "en",
    **keywords: Any,
) -> Report:
    """Whether later tokens or padding can change other outputs of `module(*inputs, **keywords)`.

    `causal`, `real` (bool (B, T), False at padding) and `documents` ((B, T), the number of each
    position's document) are about the first input. With several, `causal` is an input's index or
    keyword, and `real` a dict keyed likewise. `output` picks the part of the result to check; by
    default, all its floating-point tensors are.
    """
    one_of("language", language, ("en", "zh"))
    code = as_module(module)
    if documents is not None and _lacks(code, "documents", len(inputs)):
        keywords["documents"] = documents
    given: dict[int | str, Any] = dict([*enumerate(inputs), *keywords.items()])
    subject = Subject(code, given, batch_first, output)
    asked = asked_of(subject, causal, real, documents)
    with uncompiled(code):
        if any(map(nn.parameter.is_lazy, (*code.parameters(), *code.buffers()))):
            subject.run()  # which gives lazy layers their sizes
        problems, notes = _on_each_path(subject, asked)
    return Report(name_of(code), problems, list(dict.fromkeys(notes)), language)


def _on_each_path(subject: Subject, asked: Asked) -> tuple[list[Problem], list[str]]:
    usual = Examination(subject, asked)
    problems = usual.problems()
    if usual.paths_differ:
        # Only the other path can be watched, so only there can a cause be seen. Training takes it.
        slow = (
            None if usual.watching_fails else Examination(replace(subject, fast_path=False), asked)
        )
        found = slow.problems() if slow else []
        return found or _of_the_fast_path(usual, problems), [*usual.notes, "two_paths"]
    if not problems and usual.within_rounding and (precise := _in_float32(subject)):
        return Examination(precise, asked).problems(), [*usual.notes, "float32"]
    return problems, usual.notes + ["low_precision"] * usual.is_coarse


def _of_the_fast_path(usual: Examination, problems: list[Problem]) -> list[Problem]:
    """What is wrong only there."""
    with _stock_calls(usual.subject.module) as calls:
        usual.subject.run()
    for path, mask, hinted in calls:
        cause = None
        if hinted and mask is None:
            cause = "fast_path_hint"
        elif mask is not None and mask.is_floating_point() and mask[mask > BLOCKED].any():
            cause = "fast_path_bias"
        if cause:
            kind = problems[0].kind if problems else "fast_path"
            return [Problem(kind, cause, path)]
    empty = next((call for call in usual.calls if not call.seen.any(dim=-1).all()), None)
    if empty and usual.has_nan:
        return [at_call(empty, "nan", "fast_path_empty_row")]
    return [each._replace(cause="fast_path") for each in problems]


@contextmanager
def _stock_calls(module: nn.Module) -> Iterator[list[tuple[str, Tensor | None, bool]]]:
    """The path, the mask and `is_causal` of each call of torch's own layers."""
    calls = []
    with ExitStack() as hooks:
        for path, each in module.named_modules():

            def note(layer: nn.Module, arguments: Any, keywords: Any, path: str = path) -> None:
                given = inspect.signature(layer.forward).bind(*arguments, **keywords).arguments
                mask = given.get("src_mask", given.get("attn_mask"))
                calls.append((path, mask, bool(given.get("is_causal"))))

            if isinstance(each, nn.TransformerEncoderLayer | nn.MultiheadAttention):
                hooks.enter_context(each.register_forward_pre_hook(note, with_kwargs=True))
        # A hook makes the layer leave the fast path, where a lone is_causal is an error.
        with suppress(RuntimeError):
            yield calls


def _in_float32(subject: Subject) -> Subject | None:
    """A copy, in which a leak that half precision would hide among its rounding shows."""
    if isinstance(subject.module, Function):  # it would go on calling the originals
        return None

    def widened(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {key: widened(each) for key, each in value.items()}
        is_number = isinstance(value, Tensor) and value.is_floating_point()
        return value.to(torch.float32) if is_number else value

    try:
        precise = replace(subject, module=copy.deepcopy(subject.module).float())
        precise.given = widened(subject.given)
        precise.run()
    except Exception:  # it names its type itself, or cannot be copied
        return None
    return precise


def _lacks(module: nn.Module, parameter: str, positional: int) -> bool:
    """Whether the module has a parameter of that name, which no positional input fills."""
    try:
        signature = inspect.signature(
            module.call if isinstance(module, Function) else module.forward
        )
    except (TypeError, ValueError):
        return False
    return parameter in list(signature.parameters)[positional:]
