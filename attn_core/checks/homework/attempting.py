"""Run a student's function on its trials. The right answers are not computed here."""

import json
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from ..formula.observing import Outcome, Trial, described, observe
from .loading import load

_TORCHS_OWN = ("scaled_dot_product", "multi_head_attention", "flex_attention")
_MOST_NUMBERS = 100_000  # of a tensor that is sent back. No right answer comes near it


class Job(NamedTuple):
    file: Path
    cells: Sequence[tuple[str, str]]  # place and text
    function: str
    trials: Sequence[Trial]


class Attempt(NamedTuple):
    outcomes: Sequence[Outcome] = ()
    borrowed: bool = False  # it called torch's own attention
    earlier_error: str = ""  # outside the function
    stopped: str = ""  # the key of a sentence, if the process gave no result
    detail: str = ""

    def encoded(self) -> str:
        """As JSON, since reading a pickle could run code."""
        return json.dumps(self, default=_plain)

    @classmethod
    def decoded(cls, text: str) -> "Attempt":
        outcomes, *rest = json.loads(text, object_hook=_tensor)
        return cls([Outcome(*each) for each in outcomes], *rest)


def _plain(tensor: Tensor) -> dict[str, Any]:
    small = tensor.numel() <= _MOST_NUMBERS
    return {"shape": list(tensor.shape), "numbers": tensor.flatten().tolist() if small else None}


def _tensor(found: dict[str, Any]) -> Any:
    if "numbers" not in found:
        return found
    if found["numbers"] is None:
        return torch.zeros((), dtype=torch.float64).expand(found["shape"])
    return torch.tensor(found["numbers"], dtype=torch.float64).view(found["shape"])


class _Watch(TorchFunctionMode):
    """Sees a call under any alias, and no mention in a comment or a test cell."""

    borrowed = False

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        self.borrowed |= any(each in getattr(func, "__name__", "") for each in _TORCHS_OWN)
        return func(*args, **kwargs or {})


def attempt(job: Job) -> Attempt:
    places = {place for place, _ in job.cells}

    def located(error: Exception) -> str:
        frames = [it for it in traceback.extract_tb(error.__traceback__) if it.filename in places]
        return described(error) + "".join(f" ({it.filename}:{it.lineno})" for it in frames[-1:])

    function, errors = load(job.cells, job.function, str(job.file))
    earlier = located(errors[0]) if errors else ""
    if function is None:
        return Attempt(stopped="stopped.undefined", detail=earlier)
    watch = _Watch()

    def watched(*arguments: Any) -> Any:
        with watch:
            return function(*arguments)

    outcomes = [observe(watched, trial, located) for trial in job.trials]
    return Attempt(outcomes, watch.borrowed, earlier)
