"""Call a function, and keep what came of it. This knows nothing of the right answer."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import torch
from torch import Tensor

_LONGEST_ERROR = 300  # characters


class Trial(NamedTuple):
    name: str
    arguments: Mapping[str, Any]  # given by position; their names are for messages
    gradients: bool = True

    def __str__(self) -> str:
        return ", ".join(
            f"{name} {tuple(value.shape)}" if isinstance(value, Tensor) else f"{name}={value}"
            for name, value in self.arguments.items()
            if value is not None
        )


class Outcome(NamedTuple):
    outputs: tuple[Tensor, ...] = ()
    gradients: Mapping[str, Tensor] = {}
    error: str = ""  # beside outputs, it is the backward pass's
    returned: str = ""  # the type of a result that is no tensor


def described(error: BaseException) -> str:
    text = " ".join(str(error).split())[:_LONGEST_ERROR]
    return type(error).__name__ + (f": {text}" if text else "")


def observe(
    function: Callable[..., Any], trial: Trial, describe: Callable[[Exception], str] = described
) -> Outcome:
    with torch.inference_mode(False), torch.enable_grad():
        leaves = {
            name: value.clone().requires_grad_(trial.gradients)
            for name, value in trial.arguments.items()
            if isinstance(value, Tensor) and value.is_floating_point()
        }
        given = {**trial.arguments, **leaves}.values()
        try:
            # Copies, since code such as `q *= scale` may not write to a leaf.
            result = function(*(it.clone() if isinstance(it, Tensor) else it for it in given))
        except Exception as error:
            return Outcome(error=describe(error))
        parts = result if isinstance(result, tuple | list) else [result]
        if not parts or not isinstance(parts[0], Tensor):
            return Outcome(returned=type(result).__name__)
        outputs = tuple(it.detach().cpu().double() for it in parts if isinstance(it, Tensor))
        try:
            return Outcome(outputs, _gradients(parts[0], leaves) if trial.gradients else {})
        except Exception as error:
            return Outcome(outputs, error=describe(error))


def _gradients(output: Tensor, leaves: Mapping[str, Tensor]) -> dict[str, Tensor]:
    if not output.requires_grad:
        return {name: torch.zeros_like(leaf).double() for name, leaf in leaves.items()}
    # Uneven, since the plain sum of a softmax has no gradient.
    weights = torch.arange(output.numel(), device=output.device).cos().view(output.shape)
    found = torch.autograd.grad(
        (output * weights).sum(), list(leaves.values()), materialize_grads=True
    )
    return {name: each.double() for name, each in zip(leaves, found, strict=True)}
