"""A visitor's last few trainings. Those who chose the same task and seed share the work."""

from __future__ import annotations

import threading
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakValueDictionary

if TYPE_CHECKING:
    from attn_core.training.toy.training import Training

KEPT_RUNS = 3  # besides the open one. A finished run takes 5 MB, and its twin as much


class Choice(NamedTuple):
    task: str
    seed: int
    twin: bool


@dataclass(eq=False)
class Shared:
    training: Training
    advancing: threading.Lock = field(default_factory=threading.Lock)


@dataclass(eq=False)
class Watched:
    shared: list[Shared]  # the masked model's training, then the twin's
    frames: int = 0  # how many snapshots the visitor has seen


_trainings: WeakValueDictionary[tuple[str, int, bool], Shared] = WeakValueDictionary()
_listing = threading.Lock()


class Trainings:
    """A training lives only as long as somebody's session holds it."""

    def __init__(self) -> None:
        self.runs: dict[Choice, Watched] = {}  # the one opened last comes last

    def open(self, choice: Choice) -> Watched:
        """A run that was never started pushes no other one out."""
        from attn_core.training.toy.training import Training  # imports torch

        keys = [(choice.task, choice.seed, causal) for causal in (True, False)[: 1 + choice.twin]]
        with _listing:
            if (run := self.runs.pop(choice, None)) is None:
                run = Watched([_trainings.get(key) or Shared(Training(*key)) for key in keys])
                _trainings.update(zip(keys, run.shared, strict=True))
            started = [pair for pair in self.runs.items() if pair[1].frames > 1]
            self.runs = dict([*started[-KEPT_RUNS:], (choice, run)])
        return run
