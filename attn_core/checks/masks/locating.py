"""Where a leak or a NaN that the outputs have shown comes in."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import permutations
from typing import NamedTuple

import torch
from torch import Tensor, nn

from ...models.recording.filing import within
from ...models.recording.watcher import Watcher
from ..report import UNKNOWN, Cells, Problem
from ..running import difference, magnitude, tensors_in
from .causes import Evidence, cause_of_leak, checksum
from .subject import Disturbance, Key, Subject
from .trials import Trial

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
    leaves: bool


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
        return next((at_call(call, "batch", "batch_first") for call in turned), None)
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
    return _with_cells(at_call(call, trial.kind, cause)._replace(also=also), call, trial)


def of_nan(subject: Subject, trials: Sequence[Trial], calls: Sequence[Evidence]) -> Problem:
    for call in (call for call in calls if call.weights.isnan().any()):
        if not (empty := ~call.seen.any(dim=-1) & call.weights.isnan().any(dim=-1)).any():
            break  # it was there before
        causes = (cause_of_leak(call, trial) for trial in trials)
        cause = next((each for each in causes if each in _CAUSES_OF_NAN), "empty_row")
        item, head, query = empty.nonzero()[0].tolist()
        marked = empty[item, head, :, None].expand(call.seen.shape[2:])
        cells = Cells.around(query, 0, call.seen[item, head], marked)
        return at_call(call, "nan", cause)._replace(item=item, query=query, cells=cells)
    with passing(subject.module) as passed:
        subject.run()
    maker = next((each.maker for each in passed if each.tensor.isnan().any()), "")
    return Problem("nan", "not_finite", maker)


def beside_attention(subject: Subject, trial: Trial, calls: Sequence[Evidence]) -> tuple[str, str]:
    """The cause and the path: whose code first moves a protected position."""
    runs = []
    for disturbance in (None, trial.disturbance):
        with passing(subject.module) as passed:
            subject.run(disturbance)
        runs.append(passed)
    modules = dict(subject.module.named_modules())
    attending = [call.spot.name for call in calls]

    def otherwise(maker: str) -> str:
        """A call in that module which could not be judged may be to blame."""
        unjudged = (it.spot.name for it in calls if trial.forbidden(it.weights.shape) is None)
        doubt = trial.kind != "batch" and any(not maker or within(it, [maker]) for it in unjudged)
        return UNKNOWN if doubt or not calls else "beside"

    for (maker, before, _), (_, after, _) in zip(*runs, strict=False):
        square = before.ndim > 2 and before.shape[-2:] == (trial.disturbed.shape[1],) * 2
        if square and any(not each or within(maker, [each]) for each in attending):
            continue  # scores, which rightly change in their masked cells
        if before.shape == after.shape and _is_tainted(trial, before, after):
            causes = (name for name, kind in _MIXERS.items() if isinstance(modules[maker], kind))
            return next(causes, otherwise(maker)), maker
    return otherwise(""), ""


def attending_inputs(subject: Subject, source: Key) -> Iterator[Key]:
    """Those whose positions are the queries of a call with the `source` as its values."""
    others = [
        key
        for key, each in subject.inputs.items()
        if key != source and isinstance(each, Tensor)
        if key in subject.embedded
        or (each.ndim == 3 and each.is_floating_point() and _varied(each))
    ]

    def calls(key: Key | None) -> list[tuple[float, Tensor]]:
        found: list[tuple[float, Tensor]] = []
        watcher = Watcher(
            subject.module, lambda _, it: found.append((checksum(it), it.weights())), {}, False
        )
        all_of_it = None if key is None else Disturbance(key, torch.ones(subject.size(key)).bool())
        subject.run(all_of_it, watcher)
        return found

    plain, read = (calls(None), calls(source)) if others else ([], [])
    for key in others:
        triples = list(zip(plain, read, calls(key), strict=False))
        has_own_values = any(usual[0] == a[0] != b[0] for usual, a, b in triples)
        crosses = (
            a[0] != usual[0] == b[0] and not torch.equal(usual[1], b[1]) for usual, a, b in triples
        )
        if has_own_values and any(crosses):
            yield key


def _varied(values: Tensor) -> bool:
    """Unlike a mask."""
    return len(values.unique()) > 3


def first_difference(subject: Subject, one: int, other: int) -> str:
    """The path of the module whose code first gives other values under the other seed."""
    runs = []
    for seed in (one, other):
        with passing(subject.module) as passed:
            subject.run(seed=seed)
        runs.append(passed)
    pairs = zip(*runs, strict=False)
    return next((a.maker for a, b in pairs if not torch.equal(a.tensor, b.tensor)), "")


def last_states(subject: Subject, size: tuple[int, int]) -> str | None:
    """The path of the last module to give a vector for each position."""
    with passing(subject.module) as passed:
        subject.run()
    outputs = (each for each in passed[::-1] if each.leaves and each.tensor.ndim == 3)
    return next(
        (it.maker for it in outputs if subject.batch_major(it.tensor).shape[:2] == size), None
    )


def _alike(one: Evidence, other: Evidence) -> bool:
    same_kind = (one.spot.map == "cross") == (other.spot.map == "cross")
    return same_kind and one.weights.shape == other.weights.shape


def at_call(call: Evidence, kind: str, cause: str) -> Problem:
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
def passing(module: nn.Module) -> Iterator[list[_Passing]]:
    passed, stack, thread = list[_Passing](), list[str](), threading.get_ident()

    def note(value: object, leaves: bool) -> None:
        if stack and (tensor := next(tensors_in(value), None)) is not None and tensor.numel():
            passed.append(_Passing(stack[-1], tensor, leaves))

    with ExitStack() as hooks:
        for path, each in module.named_modules():

            def enters(_: nn.Module, inputs: object, path: str = path) -> None:
                if threading.get_ident() == thread:
                    note(inputs, False)
                    stack.append(path)

            def leaves(_: nn.Module, inputs: object, output: object) -> None:
                if threading.get_ident() == thread:
                    note(output, True)
                    stack.pop()

            if not isinstance(each, torch.jit.ScriptModule):
                hooks.enter_context(each.register_forward_pre_hook(enters))
                hooks.enter_context(each.register_forward_hook(leaves))
        yield passed
