"""Where a leak or a NaN that the outputs have shown comes in."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import permutations
from typing import NamedTuple

import torch
from torch import Tensor, nn

from ...models.recording.watcher import Watcher, within
from ..report import Cells, Problem
from .causes import Evidence, cause_of_leak, checksum
from .subject import Subject, tensors_in
from .trials import Trial, difference, magnitude

_CAUSES_OF_NAN = ("inverted", "queries_masked", "wrong_axis")
_MIXERS = {  # modules that mix positions, by the cause that a report names
    "norm": (nn.modules.batchnorm._NormBase, nn.GroupNorm, nn.LayerNorm),
    "convolution": (nn.modules.conv._ConvNd, nn.AvgPool1d, nn.MaxPool1d),
    "recurrence": (nn.RNNBase,),
}


class _Passing(NamedTuple):
    """A tensor on its way into or out of a module. `maker` is whose code ran last."""

    maker: str
    tensor: Tensor


def in_attention(subject: Subject, trial: Trial, calls: Sequence[Evidence]) -> Problem | None:
    """The first call that the disturbance reaches, and that uses forbidden cells."""
    sums: list[float] = []
    watcher = Watcher(subject.module, lambda _, step: sums.append(checksum(step)), {}, masks=False)
    subject.run(trial.disturbance, watcher)
    reached = [call for call, values in zip(calls, sums, strict=False) if values != call.values]
    if trial.kind == "batch":
        turned = (
            call for call in reached if call.weights.shape[::3] == trial.disturbed.shape[::-1]
        )
        return next((_at(call, "batch", "batch_first") for call in turned), None)
    return in_any_call(trial, reached)


def in_any_call(trial: Trial, reached: Sequence[Evidence]) -> Problem | None:
    guilty = [(call, cause) for call in reached if (cause := cause_of_leak(call, trial))]
    if not guilty:
        return None
    call, cause = guilty[0]
    paths = dict.fromkeys(each.spot.name for each, same in guilty if same == cause)
    also = tuple(paths)[1:]
    sound = (each for each in reached if not cause_of_leak(each, trial))
    if cause.startswith("missing") and any(_alike(each, call) for each in sound):
        cause = "missing_here"
    return _with_cells(_at(call, trial.kind, cause)._replace(also=also), call, trial)


def of_nan(subject: Subject, trials: Sequence[Trial], calls: Sequence[Evidence]) -> Problem:
    for call in (call for call in calls if call.weights.isnan().any()):
        if not (empty := ~call.seen.any(dim=-1) & call.weights.isnan().any(dim=-1)).any():
            break  # it was there before
        causes = (cause_of_leak(call, trial) for trial in trials)
        cause = next((each for each in causes if each in _CAUSES_OF_NAN), "empty_row")
        item, head, query = empty.nonzero()[0].tolist()
        marked = empty[item, head, :, None].expand(call.seen.shape[2:])
        cells = Cells.around(query, 0, call.seen[item, head], marked)
        return _at(call, "nan", cause)._replace(item=item, query=query, cells=cells)
    with _passing(subject.module) as passed:
        subject.run()
    maker = next((each.maker for each in passed if each.tensor.isnan().any()), "")
    return Problem("nan", "not_finite", maker)


def beside_attention(subject: Subject, trial: Trial, calls: Sequence[Evidence]) -> tuple[str, str]:
    """The cause and the path: whose code first moves a protected position."""
    runs = []
    for disturbance in (None, trial.disturbance):
        with _passing(subject.module) as passed:
            subject.run(disturbance)
        runs.append(passed)
    modules = dict(subject.module.named_modules())
    attending = [call.spot.name for call in calls]
    for (maker, before), (_, after) in zip(*runs, strict=False):
        square = before.ndim > 2 and before.shape[-2:] == (trial.disturbed.shape[1],) * 2
        if square and any(not each or within(maker, [each]) for each in attending):
            continue  # scores, which rightly change in their masked cells
        if before.shape == after.shape and _is_tainted(trial, before, after):
            causes = (name for name, kind in _MIXERS.items() if isinstance(modules[maker], kind))
            return next(causes, "beside"), maker
    return "beside", ""


def _alike(one: Evidence, other: Evidence) -> bool:
    same_kind = (one.spot.map == "cross") == (other.spot.map == "cross")
    return same_kind and one.weights.shape == other.weights.shape


def _at(call: Evidence, kind: str, cause: str) -> Problem:
    return Problem(kind, cause, call.spot.name, call.spot.layer, call.spot.line)


def _with_cells(problem: Problem, call: Evidence, trial: Trial) -> Problem:
    """The forbidden cell with the most weight, and the map around it."""
    forbidden = trial.forbidden(call.weights.shape)
    assert forbidden is not None
    leaking = forbidden & (call.seen | (call.weights > 0))
    heaviest = (call.weights.nan_to_num() + 1e-9) * leaking + 1e-12 * forbidden
    item, head, query, key = map(int, torch.unravel_index(heaviest.argmax(), heaviest.shape))
    cells = Cells.around(query, key, call.seen[item, head], leaking[item, head])
    return problem._replace(item=item, query=query, key=key, cells=cells if leaking.any() else None)


def _is_tainted(trial: Trial, before: Tensor, after: Tensor) -> bool:
    """Inside, time and the batch may lie along any axes. It is clean if it is under some choice."""
    batch, length = trial.disturbed.shape
    moved = difference(before, after) > 1e-6 * magnitude(before)
    if not moved.any():
        return False
    forms = [moved]
    if len(moved) == batch * length:
        forms += [moved.unflatten(0, sizes) for sizes in ((batch, length), (length, batch))]
    choices = [
        form.movedim(axes, (0, 1)).reshape(batch, length, -1).any(dim=-1)[trial.protected].any()
        for form in forms
        for axes in permutations(range(form.ndim), 2)
        if (form.shape[axes[0]], form.shape[axes[1]]) == (batch, length)
    ]
    if not choices:  # pooled over time
        return trial.kind == "padding" and moved.ndim == 2 and len(moved) == batch
    return all(choices)


@contextmanager
def _passing(module: nn.Module) -> Iterator[list[_Passing]]:
    passed, stack, thread = list[_Passing](), list[str](), threading.get_ident()

    def note(value: object) -> None:
        if stack and (tensor := next(tensors_in(value), None)) is not None and tensor.numel():
            passed.append(_Passing(stack[-1], tensor))

    with ExitStack() as hooks:
        for path, each in module.named_modules():

            def enters(_: nn.Module, inputs: object, path: str = path) -> None:
                if threading.get_ident() == thread:
                    note(inputs)
                    stack.append(path)

            def leaves(_: nn.Module, inputs: object, output: object) -> None:
                if threading.get_ident() == thread:
                    note(output)
                    stack.pop()

            if not isinstance(each, torch.jit.ScriptModule):
                hooks.enter_context(each.register_forward_pre_hook(enters))
                hooks.enter_context(each.register_forward_hook(leaves))
        yield passed
