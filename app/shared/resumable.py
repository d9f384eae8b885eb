"""Long work that outlives the answer which began it, so that the next answer can go on with it.

It has a thread, but no core: it runs only while an answer waits for it, and lends it one.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from attn_core import pacing

from . import turns

T = TypeVar("T")

KEPT_FOR = 60.0  # seconds, if nobody comes back for it
MOST_KEPT = 4  # each holds its pass's tensors
_TICK = 0.05  # seconds between an answer's looks at its own turn

_changed = threading.Condition()
_begun: dict[Hashable, _Work] = {}  # the oldest comes first
_current: ContextVar[_Work | None] = ContextVar("work", default=None)


class _Work:
    def __init__(self, key: Hashable, work: Callable[[], Any]) -> None:
        self.key, self.outcome, self.done = key, Future[Any](), 0.0
        self.askers = self.lenders = 0  # an asker lends nothing while it queues for a core
        threading.Thread(target=self._run, args=(work,), daemon=True).start()

    def drop(self) -> None:
        with _changed:
            if _begun.get(self.key) is self:
                del _begun[self.key]
            _changed.notify_all()

    @contextmanager
    def lent(self) -> Iterator[None]:
        with _changed:
            self.lenders += 1
            _changed.notify_all()
        try:
            yield
        finally:
            with _changed:
                self.lenders -= 1

    def _run(self, work: Callable[[], Any]) -> None:
        _current.set(self)
        try:
            with pacing.paced(self._pause):
                self.outcome.set_result(work())
        except (Exception, turns.Stopped) as error:
            self.outcome.set_exception(error)
        finally:
            self.drop()

    def _pause(self) -> None:
        with _changed:
            while not self.lenders:
                if _begun.get(self.key) is not self:
                    raise turns.Stopped
                ends = _changed.wait_for(
                    lambda: self.lenders or _begun.get(self.key) is not self, KEPT_FOR
                )
                if not ends and not self.askers:
                    self.drop()


def result(key: Hashable, work: Callable[[], T]) -> T:
    """Of `work`, or of the work of this key that an earlier answer left unfinished."""
    with _changed:
        if key not in _begun:
            for left in [each for each in _begun.values() if not each.askers][:-MOST_KEPT]:
                left.drop()
            _begun[key] = _Work(key, work)
        ours = _begun[key]
        ours.askers += 1
    try:
        while not ours.outcome.done():
            turns.report(ours.done)
            pacing.pause()
            with ours.lent():
                wait([ours.outcome], _TICK)
        found: T = ours.outcome.result()
        return found
    finally:
        with _changed:
            ours.askers -= 1


def report(done: float) -> None:
    """What share of the work is done. Whoever waits for it is told."""
    if work := _current.get():
        work.done = done
    else:
        turns.report(done)
