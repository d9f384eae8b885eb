"""`ac.check_cache`. The outputs decide, and so do the weights, which show a small slip sooner."""

from collections.abc import Callable
from functools import cache
from typing import Any

import torch
from torch import Tensor

from ...errors import InputError, one_of, quoted
from ...models.recording.stock import uncompiled
from ..report import UNKNOWN, Problem, Report
from ..running import SINGLE, as_module, coarsest, difference, magnitude, name_of, repeatably
from . import causes
from .feeding import Fed, Stepper, refuse_other_arguments

FEWEST_POSITIONS = 5


def check_cache(
    step: Callable[[Tensor, Any], tuple[Any, Any]], x: Tensor, *, language: str = "en"
) -> Report:
    """Whether feeding x (B, T, …) in pieces gives the outputs of one full pass.

    `step(chunk, state)` returns `(output, state)`. The first state is None.
    """
    one_of("language", language, ("en", "zh"))
    module = as_module(step)
    refuse_other_arguments(module)
    if not isinstance(x, Tensor) or x.ndim < 2 or not len(x) or x.shape[1] < FEWEST_POSITIONS:
        found = tuple(x.shape) if isinstance(x, Tensor) else quoted(x)
        raise InputError(
            f"x must be a tensor (batch, time, ...) with {FEWEST_POSITIONS} or more positions, not "
            f"{found}. For one sequence, pass x[None].",
            f"x 应是形状为 (批次, 时间, ...) 的张量，至少有 {FEWEST_POSITIONS} 个位置，"
            f"而不是 {found}。只有一个序列时请传入 x[None]。",
        )
    with uncompiled(module), repeatably(module, 0):
        problems, notes = _examined(Stepper(module), x)
    return Report(name_of(module), problems, notes, language)


def _examined(stepper: Stepper, x: Tensor) -> tuple[list[Problem], list[str]]:
    whole, length = stepper.whole(x), x.shape[1]
    _refuse_what_cannot_be_judged(stepper, x, whole)

    @cache
    def expected(end: int) -> Tensor:
        """Where `step` gives only its last position, each needs a full pass of its own."""
        has_all = whole.output.shape[1] == length
        return whole.output[:, :end] if has_all else stepper.whole(x[:, :end]).output

    prompt = max(2, length // 3)
    rest = length - prompt
    ways = {
        "one_by_one": [prompt, *[1] * rest],
        "chunks": [prompt, 2, *filter(None, [rest - 2])],
    }
    notes = []
    for way, sizes in ways.items():
        notes.append(way)
        for number, fed in enumerate(stepper.fed(x, sizes)):
            if _refuses_chunks(fed):
                notes[-1] = "no_chunks"
            elif problem := _problem(stepper, x, fed, expected(fed.positions.stop), whole):
                return [problem._replace(step=number)], notes + _limits(stepper, whole)
    return [], notes + _limits(stepper, whole)


def _problem(stepper: Stepper, x: Tensor, fed: Fed, expected: Tensor, whole: Fed) -> Problem | None:
    facts: dict[str, object] = {"first": fed.positions[0], "count": len(fed.positions)}
    if fed.error:
        facts["error"] = f"{type(fed.error).__name__}: {fed.error!s:.300}"
        cause = causes.of_an_error(fed)
        return Problem("cache", cause, "", example="raises", facts=tuple(facts.items()))
    count, eps = min(fed.output.shape[1], expected.shape[1]), coarsest(expected, eps=stepper.eps)
    ours, theirs = fed.output[:, -count:], expected[:, -count:]
    gap = float(difference(theirs, ours).max()) if ours.shape == theirs.shape else torch.inf
    gap = torch.inf if ours.isnan().any() else gap
    pair = causes.first_differing(fed, whole, eps)
    if pair is None and gap <= max(1e-3, 16 * eps) * magnitude(theirs):
        return None
    cause = causes.of_a_difference(stepper, x, fed, *pair) if pair else UNKNOWN
    path, _, layer, line, *_ = pair[0].spot if pair else ("", "", None, "")
    found = tuple((facts | {"gap": gap}).items())
    return Problem("cache", cause, path, layer, line, example="differs", facts=found)


def _refuses_chunks(fed: Fed) -> bool:
    """Code for one token at a time may say so. That gives no wrong result."""
    said_so = isinstance(fed.error, AssertionError | NotImplementedError)
    return said_so and len(fed.positions) > 1


def _limits(stepper: Stepper, whole: Fed) -> list[str]:
    coarse = coarsest(whole.output, eps=stepper.eps) > SINGLE
    return ["unseen"] * (not whole.calls) + ["low_precision"] * coarse


def _refuse_what_cannot_be_judged(stepper: Stepper, x: Tensor, whole: Fed) -> None:
    if whole.output.isnan().any():
        raise InputError(
            "One full pass gives NaN already. Find out why with ac.check_masks(model, x).",
            "一次完整运行的结果中已经有 NaN。请先用 ac.check_masks(model, x) 查明原因。",
        )
    try:
        repeats = torch.equal(stepper.whole(x).output, whole.output)
    except Exception:  # the first pass has filled its cache
        repeats = False
    if not repeats:
        raise InputError(
            "Two full passes differ. If the module keeps its own cache, let step empty it first: "
            "if state is None: model.reset_cache(). If it is random, switch that off.",
            "两次完整运行的结果不同。如果模块自己保存缓存，请让 step 先清空它："
            "if state is None: model.reset_cache()。如果它带有随机性，请关掉。",
        )
    earlier = x[:, :-1].roll(1, dims=1) + (1 if x.is_floating_point() else 0)
    other = stepper.whole(torch.cat([earlier, x[:, -1:]], dim=1))
    if torch.equal(other.output[:, -1], whole.output[:, -1]):
        raise InputError(
            "Changing the earlier tokens does not change the last output, so no cache could be "
            "wrong. Give varied tokens, and a model whose weights are not all 0.",
            "改变前面的词元不会改变最后的输出，所以缓存不可能出错，无从检查。"
            "请让词元各不相同，并确认模型的权重不全为 0。",
        )
