"""Printing. A file's or a model's text never reaches the terminal as control codes."""

import os
import re
import sys
import unicodedata
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, TextIO

from tqdm import tqdm

from ..errors import RunWarning

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def harmless(text: str) -> str:
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))


def show(*lines: str, file: TextIO | None = None) -> None:
    """A file or a pipe gets the text as it is."""
    file = file or sys.stdout
    _print(*(map(harmless, lines) if file.isatty() else lines), file=file)


def show_coloured(line: str) -> None:
    """With our own control codes. The caller has made the text between them `harmless`."""
    _print(line, file=sys.stdout)


def _print(*lines: str, file: TextIO) -> None:
    encoding = file.encoding or "utf-8"
    for line in lines:
        print(line.encode(encoding, "replace").decode(encoding), file=file, flush=True)


def remark(*lines: str) -> None:
    show(*lines, file=sys.stderr)


@contextmanager
def warnings_as_remarks() -> Iterator[None]:
    """Ours are plain lines, without a place in the code."""
    usual = warnings.showwarning

    def shown(message: Warning | str, category: type[Warning], *rest: Any, **named: Any) -> None:
        if not issubclass(category, RunWarning):
            usual(message, category, *rest, **named)
            return
        with tqdm.external_write_mode(sys.stderr):  # a bar makes way for it
            remark(str(message))

    with warnings.catch_warnings(action="always", category=RunWarning):
        warnings.showwarning = shown
        yield


def has_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR")


def progress(total: int, **style: Any) -> Any:
    """On standard error. In a log, it writes only every ten seconds."""
    return tqdm(total=total, mininterval=0.2 if sys.stderr.isatty() else 10, **style)


@contextmanager
def runs() -> Iterator[Callable[[int, int], None]]:
    """A `progress` for the library: it states the cost, and then shows a bar."""
    bars: list[Any] = []

    def on_progress(done: int, total: int) -> None:
        if not bars:
            remark(f"This takes {total:,} runs of the model.")
            bars.append(opened.enter_context(progress(total, unit=" runs")))
        bars[0].update(done - bars[0].n)

    with ExitStack() as opened:
        yield on_progress


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """The first column to the left, the others to the right."""
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    lines = []
    for first, *others in rows:
        cells = [" " * (w - _width(c)) + c for c, w in zip(others, widths[1:], strict=True)]
        lines.append("  ".join([first + " " * (widths[0] - _width(first)), *cells]))
    return lines


def _width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in text)
