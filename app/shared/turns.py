"""Visitors take turns at the processor's cores, and work that nobody waits for stops."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

import psutil

from attn_core.pacing import paced, streamed

CORES = psutil.cpu_count(logical=False) or 1
LONG = 0.6  # seconds after which work counts as long. A keystroke's is shorter, on a slow core too
SLICE = 0.15  # seconds after which long work lets others in
GRACE = 0.25  # seconds in which outdated work may still finish, so that maps follow a drag


class Stopped(BaseException):
    """Not an Exception, so that no handler takes it for a failure."""


class Cores:
    def __init__(self, count: int) -> None:
        self._free = count
        self._waiting: dict[Turn, threading.Event] = {}
        self._lock = threading.Lock()

    @property
    def wanted(self) -> bool:
        return bool(self._waiting)

    @property
    def spare(self) -> int:
        return self._free

    def take(self, turn: Turn) -> None:
        with self._lock:
            if self._free:
                self._free -= 1
                return
            called = self._waiting[turn] = threading.Event()
        called.wait()

    def give(self) -> None:
        with self._lock:
            if self._waiting:
                self._waiting.pop(min(self._waiting, key=lambda turn: turn.asked)).set()
            else:
                self._free += 1


_cores = Cores(CORES)
_current: ContextVar[Turn | None] = ContextVar("turn", default=None)


@dataclass(eq=False)
class Turn:
    """One answer's claim on a core. The claim that has gone unchanged longest is served first.

    So on a busy server, a visitor who has finished typing goes before those who are still at it.
    """

    report: Callable[[float], object] = lambda _: None  # is told what share of a long job is done
    cores: Cores = _cores
    show: Callable[[str, Any], object] = lambda *_: None  # puts a part on the page at once
    asked: float = field(default_factory=time.monotonic)
    outdated: bool = False
    _has_core: bool = False
    _begun: float = 0.0
    _taken: float = 0.0

    @contextmanager
    def taken(self) -> Iterator[None]:
        self._take()
        self._begun, token = self._taken, _current.set(self)
        try:
            with paced(self.pause):
                yield
        finally:
            _current.reset(token)
            self._give()

    def outdate(self) -> None:
        """The visitor has asked for something else, or has left."""
        self.asked, self.outdated = time.monotonic(), True

    def pause(self) -> None:
        age = time.monotonic() - self._begun
        if self.outdated and age > GRACE:
            raise Stopped
        if self.cores.wanted and age > LONG and time.monotonic() - self._taken > SLICE:
            self.asked = time.monotonic()
            with self.released():
                pass

    @contextmanager
    def released(self) -> Iterator[None]:
        """Inside another such block there is no core to give, and that block takes it back."""
        had_core = self._has_core
        self._give()
        try:
            yield
        finally:
            if had_core:
                self._take()

    def _take(self) -> None:
        self.cores.take(self)
        self._has_core, self._taken = True, time.monotonic()

    def _give(self) -> None:
        if self._has_core:
            self._has_core = False
            self.cores.give()


@contextmanager
def released() -> Iterator[None]:
    """For waiting, or for work that cannot pause: others have the core meanwhile."""
    with ExitStack() as stack:
        if turn := _current.get():
            stack.enter_context(turn.released())
            stack.enter_context(paced(lambda: None))
        yield


@contextmanager
def holding(lock: threading.Lock | threading.Semaphore) -> Iterator[None]:
    """Waits without a core, which the lock's holder may need in order to finish."""
    if not lock.acquire(blocking=False):
        with released():
            lock.acquire()
    try:
        yield
    finally:
        lock.release()


def report(done: float) -> None:
    if turn := _current.get():
        turn.report(done)


def show(name: str, part: Any) -> None:
    """For work that cannot yield its parts, such as a model in the middle of writing."""
    if turn := _current.get():
        turn.show(name, part)


@contextmanager
def writing(on_text: Callable[[str, int], object]) -> Iterator[None]:
    """Once a model has begun to write, a newer request ends the writing, and its result is kept.

    So Stop costs no second reading of a long prompt.
    """
    turn, begun = _current.get() or Turn(), False

    def pause() -> None:
        with suppress(*[Stopped] * begun):
            turn.pause()

    def read(text: str, tokens: int) -> bool:
        nonlocal begun
        begun = True
        on_text(text, tokens)
        return not turn.outdated

    with paced(pause if _current.get() else lambda: None), streamed(read):
        yield


def spare_cores() -> int:
    return (turn.cores if (turn := _current.get()) else _cores).spare
