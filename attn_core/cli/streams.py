"""Standard output and error, for when they are redirected or cannot be written to."""

import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from typing import Any

from ..saving import cannot_write


@contextmanager
def guarded() -> Iterator[None]:
    """A result that cannot be printed is an error. A remark that cannot must not end the work."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
            # Windows gives a file or a pipe its local code page, which may have no Chinese.
            stream.reconfigure(encoding="utf-8", errors=stream.errors)
    with Path(os.devnull).open("w", encoding="utf-8") as nowhere:  # if the shell closed a stream
        out: Any = _Guarded(sys.stdout or nowhere, _refuse)
        err: Any = _Guarded(sys.stderr or nowhere, lambda _: None)
        with redirect_stdout(out), redirect_stderr(err):
            yield


def _refuse(error: OSError) -> None:
    if isinstance(error, BrokenPipeError):
        raise error
    raise cannot_write("standard output", error) from error


class _Guarded:
    def __init__(self, stream: Any, failed: Callable[[OSError], None]) -> None:
        self._stream, self._failed = stream, failed

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    @property
    def buffer(self) -> "_Guarded":
        return _Guarded(self._stream.buffer, self._failed)

    def write(self, content: str | bytes) -> int:
        with self._watched():
            self._stream.write(content)
        return len(content)

    def flush(self) -> None:
        with self._watched():
            if not self._stream.closed:  # a library's logger may keep us until Python exits
                self._stream.flush()

    @contextmanager
    def _watched(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            # What is still buffered would fail again when Python exits, with a traceback.
            with suppress(OSError), Path(os.devnull).open("wb") as nowhere:
                os.dup2(nowhere.fileno(), self._stream.fileno())
            self._failed(error)
