"""Ctrl+C and `kill`: let work tidy up before it stops, and never stop it halfway through a step."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

_SIGNALS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]


class Killed(KeyboardInterrupt):
    def __init__(self, number: int) -> None:
        self.number = number  # the signal's


@contextmanager
def kill_as_interrupt() -> Iterator[None]:
    """`kill` and a closed terminal raise, as Ctrl+C does. A signal that is ignored stays so."""

    def stop(number: int, _: Any) -> None:
        raise Killed(number)

    with _handled(stop, lambda handler: handler == signal.SIG_DFL):
        yield


@contextmanager
def uninterrupted() -> Iterator[None]:
    """An interrupt waits for the end of the block. A second one does not."""
    waiting: list[int] = []

    def hold(number: int, frame: Any) -> None:
        if waiting:
            former[number](number, frame)
        waiting.append(number)

    with _handled(hold, callable) as former:
        yield
    if waiting:
        former[waiting[0]](waiting[0], None)


@contextmanager
def _handled(
    handler: Callable[[int, Any], None], replaces: Callable[[Any], bool]
) -> Iterator[dict[int, Any]]:
    ours = _SIGNALS if threading.current_thread() is threading.main_thread() else []
    former: dict[int, Any] = {n: found for n in ours if replaces(found := signal.getsignal(n))}
    try:
        for number in former:
            signal.signal(number, handler)
        yield former
    finally:
        for number, found in former.items():
            signal.signal(number, found)
