"""Behaviour decides whether there is a leak. The recorded calls only say where, and why."""

from collections.abc import Iterable

import torch
from torch import Tensor

from ...errors import InputError
from ...models.recording.attending import Attending
from ...models.recording.filing import Spot
from ...models.recording.watcher import Watcher
from ..report import UNKNOWN, Problem
from ..running import SINGLE, Function, WithoutDropout, coarsest, difference, magnitude
from . import locating, trials, unpadded
from .asking import Asked, check_axes, wrong_input
from .causes import Evidence, cause_of_leak, numbered
from .subject import Disturbance, Key, Subject
from .trials import Trial

MAX_MEGABYTES = 1024  # of the attention weights of one pass


class Examination:
    """Of one way to run the module. Outputs come from passes that nothing watches."""

    def __init__(self, subject: Subject, asked: Asked) -> None:
        self.subject, self.asked, self.real = subject, asked, asked.real
        self.calls: list[Evidence] = []
        self.notes: list[str] = []
        self.watching_fails = self.within_rounding = False
        self.outputs = subject.run()
        if not self.outputs:
            raise InputError(
                "The module returns no floating-point tensor with a batch axis. Let it return its "
                "logits or states, or pick them, as with output=lambda result: result.logits.",
                "模块没有返回带批次维的浮点张量。请让它返回 logits 或隐状态，"
                "或把它们选出来，例如 output=lambda result: result.logits。",
            )
        self.paths_differ = self._watch()
        check_axes(subject, asked, self.calls)
        self.has_nan = any(each.isnan().any() for each in self.outputs)
        self.is_coarse = coarsest(*self.outputs, eps=subject.eps) > SINGLE
        self.is_random = self._differ(subject.run(seed=1))
        if self.is_random and self._differ(subject.run()):
            raise InputError(
                "Two passes on the same input differ, even with the same random seed. Switch off "
                "what the module carries from call to call, such as a cache. To check a cache, "
                "write ac.check_cache(step, x).",
                "即使随机种子相同，同一输入的两次运行结果也不同。请关闭模块在调用之间保留的状态，"
                "例如缓存。要检查缓存，请用 ac.check_cache(step, x)。",
            )

    def problems(self) -> list[Problem]:
        first, causal, real, documents, _ = self.asked
        padding = [Trial("padding", key, ~it, real) for key, it in real.items() if not it.all()]
        found = list(map(self._of_padding, padding))
        future = [] if causal is None else self._future(causal)
        found.insert(0, self._first_leak(future))
        if documents is not None and first is not None:
            self._with_positions(first)
            found.append(self._first_leak(trials.of_documents(first, documents, real)))
        found += [self._of_the_batch(), self._of_the_axis(), self._of_chance()]
        if self.has_nan:
            found.insert(0, locating.of_nan(self.subject, [*future[:1], *padding], self.calls))
        self.notes += self._closing_notes(bool(future or padding) or documents is not None)
        return _once_each(filter(None, found))

    def _watch(self) -> bool:
        """Keeps the attention calls. Returns whether being watched changed the outputs."""
        try:
            watched = self.subject.run(None, Watcher(self.subject.module, self._keep, {}, True))
        except RuntimeError as error:
            if "is_causal" not in str(error):
                raise
            self.watching_fails = True
            return True
        self.calls = numbered(self.calls)
        for plain, other in zip(self.outputs, watched, strict=True):
            rounding = max(1e-3, 16 * coarsest(plain, eps=self.subject.eps)) * magnitude(other)
            differs = (difference(plain, other) > rounding) | (plain.isnan() != other.isnan()).cpu()
            # The fast path leaves zeros at the padding.
            real = next((it for it in self.real.values() if it.shape == plain.shape[:2]), ...)
            if differs[... if plain.isnan().any() else real].any():
                return True
        return False

    def _keep(self, spot: Spot, step: Attending) -> None:
        self.subject.eps = coarsest(step.values, eps=self.subject.eps)
        self.calls.append(Evidence.of(spot, step))
        if sum(call.weights.nbytes for call in self.calls) > MAX_MEGABYTES * 2**20:
            raise InputError(
                f"The attention weights of one pass exceed {MAX_MEGABYTES:,} MB. Check a smaller "
                "batch or shorter sequences.",
                f"一次运行的注意力权重超过了 {MAX_MEGABYTES:,} MB。请改用更小的批次或更短的序列。",
            )

    def _future(self, key: Key) -> list[Trial]:
        """Beside the usual positions, it cuts where a recorded call looks ahead."""
        for target in locating.attending_inputs(self.subject, key) if self.asked.guessed else ():
            raise wrong_input(target)
        whole = self._with_positions(key)
        self._must_matter(whole.disturbance)
        ahead = (
            int((call.weights.nan_to_num() * forbidden).amax(dim=(0, 1, 2)).argmax())
            for call in self.calls
            if (forbidden := whole.forbidden(call.weights.shape)) is not None
        )
        suspected = [*dict.fromkeys(filter(None, ahead))][:4]
        return list(trials.of_the_future(key, self.subject.size(key), self.real, suspected))

    def _with_positions(self, key: Key) -> Trial:
        """A model may return only its last position, as nanoGPT does. Its states then stand in."""
        subject, size = self.subject, self.subject.size(key)
        whole = Trial("future", key, torch.ones(size, dtype=torch.bool), self.real)

        def has_them() -> bool:
            return any(whole.changes(each, each) is not None for each in self.outputs)

        shapes = ", ".join(str(tuple(each.shape)) for each in self.outputs[:5])
        if size[1] > 1 and not has_them() and subject.output is None:
            subject.inner = locating.last_states(subject, size)
            self.outputs = subject.run()
            self.notes.append("inner")
        if size[1] < 2 or not has_them():
            raise InputError(
                "For this check, the input needs two or more positions, and an output needs "
                f"one entry for each. The input has {size[1]}, and the outputs' shapes are "
                f"{shapes}. Pass what makes the module return all positions, as in "
                "ac.check_masks(model, x, targets=x, causal=True).",
                f"这项检查要求输入至少有两个位置，且某个输出在每个位置都有值。输入有 {size[1]} "
                f"个位置，各输出的形状是 {shapes}。请传入能让模块返回所有位置的参数，例如 "
                "ac.check_masks(model, x, targets=x, causal=True)。",
            )
        return whole

    def _of_padding(self, trial: Trial) -> Problem | None:
        subject, key, real = self.subject, trial.input, self.real[trial.input]
        self._must_matter(Disturbance(key, real))
        by_value = unpadded.knows_padding_by_value(subject, key, real)
        if not by_value and (leak := self._first_leak([trial])):
            return leak
        steady = not self.has_nan and (subject.module.training or not self.is_random)
        sides = [left for left in (False, True) if not real[:, 0 if left else -1].all()]
        cuts = [steady and unpadded.shortened(subject, key, real, left) for left in sides]
        self.notes += ["length" if each else "no_length" for each in cuts] or ["no_length"]
        cut = next((each for each in cuts if each and each.cause), None)
        if by_value and (cut or not any(cuts)) and (leak := self._first_leak([trial])):
            return leak
        if not cut:
            return None
        return locating.in_any_call(trial, self.calls) or Problem(
            "padding", cut.cause or UNKNOWN, "", item=cut.item, key=cut.length, example="length"
        )

    def _of_the_batch(self) -> Problem | None:
        key = self.asked.first
        if key is None or self.subject.size(key)[0] < 2:
            self.notes.append("no_batch")
            return None
        return self._first_leak(trials.of_the_batch(key, self.subject.size(key), self.real))

    def _of_the_axis(self) -> Problem | None:
        """Unless the rows are scaled to 1 afterwards, as slot attention means to."""
        self.notes += ["axis"] * bool(self.calls)
        for call in self.calls:
            if not call.over_keys and ((call.weights.sum(dim=-1) - 1).abs() > 0.02).any():
                return locating.at_call(call, "axis", "wrong_axis")
        return None

    def _of_chance(self) -> Problem | None:
        subject, module = self.subject, self.subject.module
        if module.training or (isinstance(module, Function) and not any(module.children())):
            return None
        self.notes.append("random")
        if not self.is_random:
            return None
        one, other = (subject.run(None, WithoutDropout(), seed=seed) for seed in (0, 1))
        cause = "dropout" if all(map(torch.equal, one, other)) else UNKNOWN
        return Problem("random", cause, locating.first_difference(subject, 0, 1))

    def _closing_notes(self, asked: bool) -> list[str]:
        module = self.subject.module
        notes = ["nan", *["after_nan"] * self.has_nan, *["unasked"] * (not asked)]
        notes += ["unseen"] * (not self.calls)
        notes += ["finite"] * any(it.kind == "finite" for call in self.calls for it in call.masks)
        has_mode = not isinstance(module, Function) or any(module.children())
        return notes + ["training" if module.training else "eval"] * has_mode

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
        if change > magnitude(output) * max(1e-5, 2 * torch.finfo(output.dtype).eps):
            return True
        self.within_rounding |= self.is_coarse and change > 0
        suspects = (cause_of_leak(call, trial) for call in self.calls)
        suspected = change > 0 and any(suspects)
        return suspected and bool(locating.in_attention(self.subject, trial, self.calls))

    def _located(self, trial: Trial, changes: Tensor) -> Problem:
        item, position = divmod(int(changes.argmax()), changes.shape[1])
        query = position if changes.shape[1] > 1 else None
        key = int(trial.disturbed[item].int().argmax())
        cause, path = UNKNOWN, ""
        if not self.paths_differ:
            if problem := locating.in_attention(self.subject, trial, self.calls):
                return problem
            cause, path = locating.beside_attention(self.subject, trial, self.calls)
        if (trial.kind, cause) == ("batch", "beside"):
            cause = "across_batch"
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
        return any(each.any() for each in map(difference, self.outputs, outputs))


def _once_each(found: Iterable[Problem]) -> list[Problem]:
    """One mistake may fail several questions."""
    kept: list[Problem] = []
    for each in found:
        same = (it for it in kept if (it.cause, it.path) == (each.cause, each.path))
        if not any(it.kind == "nan" or each.kind in ("batch", "axis") for it in same):
            kept.append(each)
    return kept
