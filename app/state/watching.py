"""A visitor's place in a training. Those who chose the same task and seed share its work."""

from __future__ import annotations

import threading
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakValueDictionary

if TYPE_CHECKING:
    from attn_core.training.toy.training import Training


class Choice(NamedTuple):
    task: str
    seed: int
    twin: bool


@dataclass(eq=False)
class Shared:
    training: Training
    advancing: threading.Lock = field(default_factory=threading.Lock)


_watched: WeakValueDictionary[tuple[str, int, bool], Shared] = WeakValueDictionary()
_listing = threading.Lock()


class Watching:
    """A training lives only as long as somebody's desk holds it."""

    def __init__(self, choice: Choice) -> None:
        from attn_core.training.toy.training import Training  # imports torch

        self.choice, self.frames = choice, 0  # how many snapshots the visitor has seen
        keys = [(choice.task, choice.seed, causal) for causal in (True, False)[: 1 + choice.twin]]
        with _listing:
            self.shared = [_watched.get(key) or Shared(Training(*key)) for key in keys]
            _watched.update(zip(keys, self.shared, strict=True))
