"""Which number does a function multiply its scores by?"""

import math
from collections.abc import Callable

import torch
from torch import Tensor

_STEP = 0.4  # between the logarithms of the first guesses


def fitted_factor(output_at: Callable[[float], Tensor], got: Tensor) -> float:
    """The multiple of the right scale that comes nearest. The caller tests whether it fits."""

    def distance(logarithm: float) -> float:
        return float((output_at(math.exp(logarithm)) - got).square().nansum())

    best = min((torch.arange(-12, 13) * _STEP).tolist(), key=distance)
    step = _STEP
    while (step := step / 2) > 1e-6:
        best = min(best, best - step, best + step, key=distance)
    return math.exp(best)


def scale_facts(factor: float, heads: int, width: int, keys: int) -> tuple[str, dict[str, object]]:
    """The cause, and the values for its sentence."""
    used = factor / math.sqrt(width)
    if math.isclose(used, 1, rel_tol=1e-3):
        return "no_scale", {}
    usual = {
        "1/D": 1 / width,
        "√D": width**0.5,
        "1/√(H·D)": (heads * width) ** -0.5,
        "1/√T": keys**-0.5,
        "1/√H": heads**-0.5,
    }
    names = [name for name, value in usual.items() if math.isclose(used, value, rel_tol=1e-3)]
    return "wrong_scale", {
        "used": " = ".join([*names, f"{used:.3g}"]),
        "right": f"{width**-0.5:.3g}",
    }
