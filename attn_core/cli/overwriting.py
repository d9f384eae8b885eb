"""No command writes over what it reads."""

import os
import stat
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from ..errors import InputError, several

_MOST_FILES = 200_000  # more than any folder that can be read holds


def refuse_inputs_as_outputs(options: Namespace) -> None:
    given = getattr(options, "out", None) or []
    for out in given if isinstance(given, list) else [given]:
        target = Path(os.path.realpath(out.expanduser()))  # where saving would put it
        replaced = set(map(_identity, [target, *_within(target)])) - {None}
        for name, source in _inputs(options, out) if replaced else ():
            if _identity(source) in replaced:
                raise InputError(
                    f"--out {out} would replace {name}, which is being read. "
                    "Give the result another name."
                )


def _inputs(options: Namespace, out: Path) -> Iterator[tuple[object, Path | int]]:
    """What to call each, and its path or descriptor."""
    flags = vars(options)
    paths = [flags["file"], *_within(flags["file"])] if "file" in flags else []
    for name in ("text", "picture", "against"):  # each may name a picture
        paths += [Path(os.path.expanduser(each)) for each in several(flags.get(name))]  # noqa: PTH111
    changes = [options, *(each for _, each in flags.get("changes") or [])]
    for value in (path for each in changes for path in getattr(each, "mask_file", None) or []):
        paths += [Path(value), Path(value.partition("=")[2])]  # FILE, or MAP=FILE
    given = (several(flags.get(name)) for name in ("model", "before", "after", "tokenizer"))
    for folder in chain.from_iterable(given):
        # A model reads no figure or table, so an earlier result in its folder may be replaced.
        paths += [each for each in _within(folder) if each.suffix != out.suffix]
    yield from zip(paths, paths, strict=True)
    if "-" in (flags.get("text"), flags.get("picture")):
        with suppress(OSError):
            yield "the file on standard input", sys.stdin.fileno()


def _within(folder: Path | str) -> list[Path]:
    with suppress(OSError, ValueError, RuntimeError):  # whoever opens it says what is wrong
        return list(islice(Path(folder).expanduser().rglob("*"), _MOST_FILES))
    return []


def _identity(file: Path | int) -> tuple[int, int] | None:
    """The same under every name and link. None unless it is a file that can be lost."""
    with suppress(OSError, ValueError):
        if stat.S_ISREG((found := os.stat(file)).st_mode):  # noqa: PTH116
            return found.st_dev, found.st_ino
    return None
