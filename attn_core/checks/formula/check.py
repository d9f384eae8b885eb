"""`check_attention`: trials from the plainest on, until one fails."""

from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import Any

import torch

from ...errors import InputError, one_of, true_or_false, whole_number
from ..report import UNKNOWN, Problem, Report
from . import reference
from .calling import CONVENTIONS, Caller
from .judging import Formula, judge
from .observing import Trial, observe

_MISTAKES = (
    *reference.TRIANGLE_MISTAKES,
    *reference.MASK_MISTAKES,
    *reference.SOFTMAX_MISTAKES,
    *reference.PRODUCT_MISTAKES,
    *reference.HEAD_MISTAKES,
    "group_order",
)
_REFUSALS = (
    "call_raises",
    "shape_differs",
)  # examples which show that such inputs are not supported
_IF_MASK = "Boolean value of Tensor"  # the error of `if mask:`, whatever the shape
_MASK_NOTES = {"allowed": "mask_allowed", "blocked": "mask_blocked", "added": "mask_added"}


def check_attention(
    function: Callable[..., Any],
    causal: bool = False,
    *,
    mask: str | None = None,
    grouped: bool = False,
    heads: int = 6,
    width: int = 8,
    language: str = "en",
) -> Report:
    """Compare `function(q, k, v)`, on (B, H, T, D), with softmax(QKᵀ / √D) V.

    `causal` says that it hides later keys. `mask` says how it reads a mask: True is "allowed" or
    "blocked", or the mask is "added" to the scores. By default, any of these will do. `grouped`
    demands that k and v may have fewer heads. `heads` and `width` are H and D.
    """
    one_of("language", language, ("en", "zh"))
    true_or_false("causal", causal)
    true_or_false("grouped", grouped)
    whole_number("heads", heads, 2 if grouped else 1, 128)
    whole_number("width", width, 2, 1024)
    if mask is not None:
        one_of("mask", mask, CONVENTIONS)
    caller = Caller(function, mask_stated=mask is not None)

    examination = _Examination(caller, causal, heads, width)
    with caller.in_eval_mode(), torch.random.fork_rng([]), torch.inference_mode(False):
        problem = examination.first_problem(mask, grouped)
    notes = [*examination.notes, "formula_stopped" if problem else "formula_unchecked"]
    return Report(caller.name, [problem] if problem else [], notes, language)


class _Examination:
    def __init__(self, caller: Caller, causal: bool, heads: int, width: int) -> None:
        self.caller, self.causal, self.heads, self.width = caller, causal, heads, width
        self.notes: list[str] = []
        self.convention = CONVENTIONS[0]
        self.random = torch.Generator().manual_seed(0)
        # Several groups of several heads, where that is possible, or their order would not show.
        self.groups = next((n for n in range(2, heads) if heads % n == 0), 1)
        # No two axes are equally long, so that a mixed-up pair shows.
        free = (n for n in (3, 5, 7, 11, 13, 17) if n not in (heads, width, self.groups))
        self.batch, self.fewer, self.length = islice(free, 3)

    def first_problem(self, mask: str | None, grouped: bool) -> Problem | None:
        self._refuse_half_precision()
        # A function that needs a mask in every call must show its convention first.
        masks = partial(self._masks, mask)
        first, second = (masks, self._plain) if self.caller.needs_mask else (self._plain, masks)
        return (
            first()
            or second()
            or self._lengths()
            or self._groups(grouped)
            or self._large_scores()
            or self._gradients()
        )

    def _refuse_half_precision(self) -> None:
        """Even if it is widened at the end, no number of such an output has further digits."""
        state = self.random.get_state()
        outputs = observe(self.caller.bound(self.convention, self.causal), self._trial()).outputs
        self.random.set_state(state)
        for y in (each[each.isfinite()] for each in outputs[:1]):
            if len(y.unique()) > 20 and (y.equal(y.half()) or y.equal(y.bfloat16())):
                raise InputError(
                    f"{self.caller.name} computes in half precision, whose rounding cannot be told "
                    "from a small mistake. For this check, let it keep the float32 of q, k and v.",
                    f"{self.caller.name} 用半精度计算，它的舍入误差与较小的错误无法区分。"
                    "检查时请让它保持 q、k、v 的 float32。",
                )

    def _trial(self, queries: int = 0, groups: int = 0, size: float = 1.0) -> Trial:
        def drawn(heads: int, length: int) -> torch.Tensor:
            shape = self.batch, heads, length, self.width
            return torch.randn(shape, generator=self.random, dtype=torch.float32)

        q = size * drawn(self.heads, queries or self.length)
        k, v = (drawn(groups or self.heads, self.length) for _ in range(2))
        return Trial("", {"q": q, "k": k, "v": v}, gradients=False)

    def _judged(self, trial: Trial, compute: Callable[..., Any] | None = None) -> Problem | None:
        compute = compute or partial(reference.attention, causal=self.causal)
        outcome = observe(self.caller.bound(self.convention, self.causal), trial)
        return judge(Formula(compute, _MISTAKES, reference.sizes), trial, outcome)

    def _plain(self) -> Problem | None:
        self.notes.append("formula_causal" if self.causal else "formula_plain")
        problem = self._judged(trial := self._trial())
        if not problem or problem.cause != UNKNOWN or problem.example != "value_differs":
            return problem
        call = self.caller.bound(self.convention, self.causal)
        once, again = (observe(call, trial).outputs[:1] for _ in range(2))
        if not all(a.allclose(b, equal_nan=True) for a, b in zip(once, again, strict=False)):
            return problem._replace(cause="output_varies")
        if not self.causal and not self._judged(trial, partial(reference.attention, causal=True)):
            return problem._replace(cause="causal_unasked")
        return problem

    def _masks(self, stated: str | None) -> Problem | None:
        if not self.caller.takes_mask:
            return self._noted("mask_none")
        shape = self.batch, 1, self.length, self.length
        allowed = torch.rand(shape, generator=self.random) < 0.6
        allowed |= torch.eye(self.length, dtype=torch.bool)
        if self.causal:  # so it does not matter whether a mask joins the triangle or replaces it
            allowed &= reference.triangle(self.length, self.length)
        trial = self._trial()
        trial = trial._replace(arguments={**trial.arguments, "mask": allowed})
        # With a switch, the triangle is left off: torch refuses both at once.
        causal = self.causal and not self.caller.causal_switch
        mistakes = [each for each in _MISTAKES if stated or each != "inverted"]
        formula = Formula(partial(reference.attention, causal=causal), mistakes, reference.sizes)
        found = {
            each: judge(formula, trial, observe(self.caller.bound(each, causal), trial))
            for each in ([stated] if stated else CONVENTIONS)
        }
        self.convention = min(found, key=lambda each: _distance(found[each]))
        problem = found[self.convention]
        takes_none = problem and _IF_MASK in str(dict(problem.facts).get("error"))
        if problem and problem.example in _REFUSALS and not stated and not takes_none:
            return self._noted("mask_refused")
        return self._noted(_MASK_NOTES[self.convention], problem)

    def _lengths(self) -> Problem | None:
        problem = self._judged(trial := self._trial(queries=self.fewer))
        if problem and problem.example == "call_raises":
            return self._noted("lengths_refused")
        if not self.causal:
            return self._noted("lengths_differ", problem)
        if not problem:
            return self._noted("lengths_bottom_right")
        top_left = reference.triangle(self.fewer, self.length, "triangle_top_left")
        if not self._judged(trial, partial(reference.attention, allowed=top_left)):
            return self._noted("lengths_top_left")
        return self._noted("lengths_differ", problem)

    def _groups(self, asked: bool) -> Problem | None:
        problem = self._judged(self._trial(groups=self.groups))
        if self.heads == 1 or (problem and problem.cause != "group_order" and not asked):
            return self._noted("groups_unasked")
        return self._noted("groups_checked", problem)

    def _large_scores(self) -> Problem | None:
        return self._noted("scores_large", self._judged(self._trial(size=50)))

    def _gradients(self) -> Problem | None:
        return self._noted("gradients_qkv", self._judged(self._trial()._replace(gradients=True)))

    def _noted(self, note: str, problem: Problem | None = None) -> Problem | None:
        self.notes.append(note)
        return problem


def _distance(problem: Problem | None) -> tuple[bool, ...]:
    """A convention that fits comes first, then one that explains the output, then one that runs."""
    return () if problem is None else (problem.cause == UNKNOWN, problem.example in _REFUSALS)
