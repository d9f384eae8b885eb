"""Compare an outcome with the reference, and then with the reference of each usual mistake."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ..report import UNKNOWN, Problem
from .observing import Outcome, Trial, observe
from .scales import fitted_factor, scale_facts

TOLERANCE = 5e-4  # far above float32's rounding, and far below any mistake
_SEEN_BY_NAN = ("empty_row", "exp_overflow")  # these differ from the formula only by their NaN

Tensors = Sequence[Tensor]


class Formula(NamedTuple):
    """`compute(*arguments, mistake=cause)` makes that mistake. With "", it makes none."""

    compute: Callable[..., Any]
    mistakes: Sequence[str]
    # Of a trial's scores: heads, width and keys. With it, `compute` takes a `factor` for them.
    sizes: Callable[..., tuple[int, int, int]] | None = None

    def outputs(self, trial: Trial, **keywords: Any) -> Tensors:
        result = self.compute(*trial.arguments.values(), **keywords)
        return [each.double() for each in (result if isinstance(result, tuple) else [result])]


def judge(formula: Formula, trial: Trial, outcome: Outcome) -> Problem | None:
    def problem(example: str, cause: str = UNKNOWN, **facts: object) -> Problem:
        shown = {"call": str(trial), **facts}
        return Problem("formula", cause, "", example=example, facts=tuple(shown.items()))

    if outcome.returned:
        return problem("no_tensor", "returns_no_tensor", type=outcome.returned)
    if not outcome.outputs:
        return problem("call_raises", error=outcome.error)

    right = observe(formula.compute, trial)
    got = outcome.outputs[: len(right.outputs)]  # weights may follow
    if not _equal(got, right.outputs):
        cause, facts = _cause(formula, trial, got, right.outputs)
        example, shown = _difference(got, right.outputs)
        return problem(example, cause, **facts, **shown)

    if outcome.error:
        return problem("backward_raises", error=outcome.error)
    wrong = [
        name
        for name, expected in right.gradients.items()
        if not _equal([outcome.gradients[name]], [expected])
    ]
    if not wrong:
        return None
    cut = not any(outcome.gradients[name].any() for name in wrong)
    return problem("gradient_differs", "detached" if cut else UNKNOWN, names=", ".join(wrong))


def _shapes(tensors: Tensors) -> str:
    return ", ".join(str(tuple(each.shape)) for each in tensors)


def _close(got: Tensor, expected: Tensor) -> Tensor:
    return torch.isclose(got, expected, rtol=TOLERANCE, atol=TOLERANCE)


def _equal(got: Tensors, expected: Tensors, *, but_nan: bool = False) -> bool:
    return _shapes(got) == _shapes(expected) and all(
        (_close(ours, theirs) | (theirs.isnan() & but_nan)).all()
        for ours, theirs in zip(got, expected, strict=True)
    )


def _difference(got: Tensors, right: Tensors) -> tuple[str, dict[str, object]]:
    if _shapes(got) != _shapes(right):
        return "shape_differs", {"got": _shapes(got), "expected": _shapes(right)}
    pairs = enumerate(zip(got, right, strict=True))
    number = next(number for number, pair in pairs if not _close(*pair).all())
    ours, theirs = got[number], right[number]
    worst = (ours - theirs).abs().nan_to_num(math.inf).argmax()
    at = [int(each) for each in torch.unravel_index(worst, ours.shape)]
    return "value_differs", {
        "at": f"[{number}]" * (len(right) > 1) + str(at),
        "got": f"{ours.flatten()[worst]:.4g}".replace("nan", "NaN"),
        "expected": f"{theirs.flatten()[worst]:.4g}",
    }


def _cause(
    formula: Formula, trial: Trial, got: Tensors, right: Tensors
) -> tuple[str, dict[str, object]]:
    for cause in formula.mistakes:
        try:
            wrong = formula.outputs(trial, mistake=cause)
        except RuntimeError:  # on these shapes, that mistake gives no output
            continue
        if _shows(cause, got, wrong, right):
            return cause, {}
    if formula.sizes and _shapes(got) == _shapes(right):
        factor = fitted_factor(lambda it: formula.outputs(trial, factor=it)[0], got[0])
        if _equal(got, formula.outputs(trial, factor=factor)):
            return scale_facts(factor, *formula.sizes(*trial.arguments.values()))
    return UNKNOWN, {}


def _shows(cause: str, got: Tensors, wrong: Tensors, right: Tensors) -> bool:
    # Where a mistake leaves a row without keys, code gives NaN, 0 or a mean, by its fill.
    if not _equal(got, wrong, but_nan=True):
        return False
    if cause in _SEEN_BY_NAN:
        return all(a.isnan().equal(b.isnan()) for a, b in zip(got, wrong, strict=True))
    if not _equal(right, wrong, but_nan=True):
        return True
    # The mistake does nothing but empty some rows, so exactly those must be empty.
    emptied = wrong[0].isnan()
    return bool(emptied.any() and not emptied.all() and not got[0][emptied].nan_to_num().any())
