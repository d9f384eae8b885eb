"""Behaviour decides whether there is a leak. The recorded calls only say where, and why."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import torch
from torch import Tensor, nn

from ...errors import InputError, one_of, quoted
from ...models.recording.stock import checked_module
from ...models.recording.watcher import Watcher
from ..report import Problem, Report
from . import locating, trials, unpadded
from .causes import Evidence, cause_of_leak, numbered
from .subject import Disturbance, Key, Subject
from .trials import Trial

MAX_MEGABYTES = 1024  # of the attention weights of one pass


def check_masks(
    module: nn.Module,
    /,
    *inputs: Any,
    causal: bool | Key | None = False,
    real: Any = None,
    output: Callable[[Any], Any] | None = None,
    batch_first: bool = True,
    language: str = "en",
    **keywords: Any,
) -> Report:
    """Whether later tokens or padding can change other outputs of `module(*inputs, **keywords)`.

    `causal` and `real` (bool (B, T), False at padding) are about the first input. With several,
    `causal` is an input's index or keyword, and `real` a dict keyed likewise. `output` picks the
    part of the result to check; by default, all its floating-point tensors are.
    """
    one_of("language", language, ("en", "zh"))
    given: dict[Key, Any] = dict([*enumerate(inputs), *keywords.items()])
    subject = Subject(checked_module(module), given, batch_first, output)
    first = next(iter(given), 0)
    ordered = None if causal is False else first if causal is True else causal
    if not isinstance(real, Mapping):
        real = {} if real is None or real is False else {first: real}
    for key in (*real, *[ordered] * (ordered is not None)):
        _check_input(subject, key)
    masks = {key: _real(subject, key, each) for key, each in real.items()}
    if masks and all(each.all() for each in masks.values()):
        raise InputError(
            "real is True everywhere, so there is no padding to check. Pad an item, or leave "
            "real out.",
            "real 全为 True，没有可检查的填充。请给某个样本加上填充，或去掉 real。",
        )
    check = _Check(subject, ordered, masks)
    return Report(type(module).__name__, list(check.problems()), check.notes, language)


class _Check:
    def __init__(self, subject: Subject, ordered: Key | None, real: Mapping[Key, Tensor]) -> None:
        self.subject, self.ordered, self.real = subject, ordered, real
        self.calls: list[Evidence] = []
        self.notes: list[str] = []
        self.outputs = subject.run(None, Watcher(subject.module, self._keep, {}, masks=True))
        self.calls = numbered(self.calls)
        self.has_nan = any(each.isnan().any() for each in self.outputs)
        if not self.outputs:
            raise InputError(
                "The module returns no floating-point tensor with a batch axis. Let it return its "
                "logits or states, or pick them with output=.",
                "模块没有返回带批次维的浮点张量。请让它返回 logits 或隐状态，或用 output= 选出来。",
            )
        if self._differ(subject.run()):
            raise InputError(
                "Two passes on the same input differ, even with the same random seed. Switch off "
                "what the module carries from call to call, such as a cache.",
                "即使随机种子相同，同一输入的两次运行结果也不同。请关闭模块在调用之间保留的状态，例如缓存。",
            )

    def problems(self) -> Iterator[Problem]:
        future = [] if self.ordered is None else self._future(self.ordered)
        padding = [
            Trial("padding", key, ~real, self.real)
            for key, real in self.real.items()
            if not real.all()
        ]
        found = [self._first_leak(future), *map(self._of_padding, padding)]
        asked = [*future[:1], *padding]
        if asked and not any(found):
            key = asked[0].input
            batch = trials.of_the_batch(key, self.subject.size(key), self.real)
            found.append(self._first_leak(batch))
        if self.has_nan:
            nan = locating.of_nan(self.subject, asked, self.calls)
            same = any(each and (each.cause, each.path) == (nan.cause, nan.path) for each in found)
            found.insert(0, None if same else nan)
        self.notes += ["nan", *["after_nan"] * self.has_nan, *["unasked"] * (not asked)]
        self.notes += ["unseen"] * (not self.calls)
        self.notes.append("training" if self.subject.module.training else "eval")
        self.notes = list(dict.fromkeys(self.notes))
        return filter(None, found)

    def _keep(self, *call: Any) -> None:
        self.calls.append(Evidence.of(*call))
        if sum(call.weights.nbytes for call in self.calls) > MAX_MEGABYTES * 2**20:
            raise InputError(
                f"The attention weights of one pass exceed {MAX_MEGABYTES:,} MB. Check a smaller "
                "batch or shorter sequences.",
                f"一次运行的注意力权重超过了 {MAX_MEGABYTES:,} MB。请改用更小的批次或更短的序列。",
            )

    def _future(self, key: Key) -> list[Trial]:
        """Beside the usual positions, it cuts where a recorded call looks ahead."""
        size = self.subject.size(key)
        whole = Trial("future", key, torch.ones(size, dtype=torch.bool), self.real)
        if size[1] < 2 or all(whole.changes(each, each) is None for each in self.outputs):
            shapes = ", ".join(str(tuple(each.shape)) for each in self.outputs[:5])
            raise InputError(
                "To check causality, the input needs two or more positions, and an output needs "
                f"one entry for each. The input has {size[1]}, and the outputs' shapes are "
                f"{shapes}.",
                f"检查因果性要求输入至少有两个位置，且某个输出在每个位置都有值。"
                f"输入有 {size[1]} 个位置，各输出的形状是 {shapes}。",
            )
        self._must_matter(whole.disturbance)
        ahead = (
            int((call.weights.nan_to_num() * forbidden).amax(dim=(0, 1, 2)).argmax())
            for call in self.calls
            if (forbidden := whole.forbidden(call.weights.shape)) is not None
        )
        suspected = [*dict.fromkeys(filter(None, ahead))][:4]
        return list(trials.of_the_future(key, size, self.real, suspected))

    def _of_padding(self, trial: Trial) -> Problem | None:
        subject, key, real = self.subject, trial.input, self.real[trial.input]
        self._must_matter(Disturbance(key, real))
        by_value = unpadded.knows_padding_by_value(subject, key, real)
        if not by_value and (leak := self._first_leak([trial])):
            return leak
        cut = None if self.has_nan else unpadded.shortened(subject, key, real)
        self.notes.append("length" if cut else "no_length")
        if cut and not cut.moved:
            return None
        if by_value and (leak := self._first_leak([trial])):
            return leak
        if not cut:
            return None
        return locating.in_any_call(trial, self.calls) or Problem(
            "padding", "length", "", item=cut.item, key=cut.length
        )

    def _first_leak(self, among: Iterable[Trial]) -> Problem | None:
        for trial in among:
            self.notes.append(trial.kind)
            disturbed = self.subject.run(trial.disturbance)
            for before, after in zip(self.outputs, disturbed, strict=True):
                changes = trial.changes(before, after) if before.shape == after.shape else None
                if changes is not None and self._is_leak(trial, before, float(changes.max())):
                    return self._located(trial, changes)
        return None

    def _is_leak(self, trial: Trial, output: Tensor, change: float) -> bool:
        """A true mask changes no bit. But what cancels out, as in renormalising, is rounded."""
        if change > trials.magnitude(output) * max(1e-5, 2 * torch.finfo(output.dtype).eps):
            return True
        suspects = (cause_of_leak(call, trial) for call in self.calls)
        suspected = change > 0 and any(suspects)
        return suspected and bool(locating.in_attention(self.subject, trial, self.calls))

    def _located(self, trial: Trial, changes: Tensor) -> Problem:
        if problem := locating.in_attention(self.subject, trial, self.calls):
            return problem
        cause, path = locating.beside_attention(self.subject, trial, self.calls)
        item, position = divmod(int(changes.argmax()), changes.shape[1])
        query = position if changes.shape[1] > 1 else None
        key = int(trial.disturbed[item].int().argmax())
        return Problem(trial.kind, cause, path, item=item, query=query, key=key)

    def _must_matter(self, disturbance: Disturbance) -> None:
        """Or the check could not fail."""
        if not self._differ(self.subject.run(disturbance)) and not self.has_nan:
            raise InputError(
                f"Changing the input {disturbance.input!r} changes no output, so nothing can be "
                "checked. Name the input that holds the tokens, give it varied ones, and see that "
                "the last layer's weights are not all 0.",
                f"改变输入 {disturbance.input!r} 不会改变任何输出，无法检查。"
                "请指明存放词元的那个输入，让词元各不相同，并确认最后一层的权重不全为 0。",
            )

    def _differ(self, outputs: list[Tensor]) -> bool:
        return any(each.any() for each in map(trials.difference, self.outputs, outputs))


def _check_input(subject: Subject, key: Any) -> None:
    if not isinstance(key, int | str) or key not in subject.inputs:
        raise InputError(
            f"There is no input {quoted(key)}. causal and real name one of: "
            f"{list(subject.inputs)}.",
            f"没有名为 {quoted(key)} 的输入。causal 和 real "
            f"应指向其中之一：{list(subject.inputs)}。",
        )
    if not isinstance(x := subject.inputs[key], Tensor) or x.ndim < 2 or not x.numel():
        found = tuple(x.shape) if isinstance(x, Tensor) else type(x).__name__
        raise InputError(
            f"The input {key!r} must be a tensor (batch, time, ...), not {found}. For one "
            "sequence, pass x[None].",
            f"输入 {key!r} 应是形状为 (批次, 时间, ...) 的张量，而不是 {found}。"
            "只有一个序列时请传入 x[None]。",
        )


def _real(subject: Subject, key: Key, given: Any) -> Tensor:
    """A tokenizer's attention_mask of 1 and 0 serves too."""
    size = subject.size(key)
    try:
        real = torch.as_tensor(given).cpu()
    except (TypeError, ValueError, RuntimeError):
        real = torch.empty(0)
    real = subject.batch_major(real) if real.shape != size else real
    if real.shape != size or not ((real == 0) | (real == 1)).all() or not real.any():
        raise InputError(
            f"real must be bool of shape {size}: True at real tokens, False at padding. "
            f"It has shape {tuple(real.shape)} and type {real.dtype}.",
            f"real 应是形状为 {size} 的 bool 张量：真实词元为 True，填充为 False。"
            f"收到的形状是 {tuple(real.shape)}，类型是 {real.dtype}。",
        )
    return real.bool()
