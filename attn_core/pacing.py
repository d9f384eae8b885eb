"""Let a caller hold up or stop long work from outside, between its small steps."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

_pause: ContextVar[Callable[[], None] | None] = ContextVar("pause", default=None)
_reader: ContextVar[Callable[[str, int], bool] | None] = ContextVar("reader", default=None)


@contextmanager
def paced(pause: Callable[[], None]) -> Iterator[None]:
    """Inside, this thread's runs call `pause` at each attention layer and each written token.

    It may block, since no lock is held. To stop the work it raises, best a BaseException that is
    no Exception, so that nothing on the way takes it for a model's failure.
    """
    token = _pause.set(pause)
    try:
        yield
    finally:
        _pause.reset(token)


@contextmanager
def streamed(read: Callable[[str, int], bool]) -> Iterator[None]:
    """Inside, a Hugging Face model that writes tells `read` its text and token count so far.

    If that returns False the writing ends there, and the run finishes as usual.
    """
    token = _reader.set(read)
    try:
        yield
    finally:
        _reader.reset(token)


def reader() -> Callable[[str, int], bool] | None:
    return _reader.get()


def pause(passing: Any = None) -> None:
    """Give the caller its say: now, and again when a gradient flows back through this tensor."""
    if (chosen := _pause.get()) is None:
        return
    chosen()
    if getattr(passing, "requires_grad", False):

        def on_the_way_back(_: object) -> None:
            chosen()

        passing.register_hook(on_the_way_back)
