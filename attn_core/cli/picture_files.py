"""The pictures that a command is given: a file, standard input, or a folder of them."""

import os
import stat
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from PIL import Image

from ..picture import MAX_MEGABYTES, Picture, is_picture_name, open_picture
from ..tables.archives import is_data
from ..tables.grid import limit


def opened(given: str) -> Picture:
    piped = given == "-"
    return open_picture(sys.stdin.buffer.read(MAX_MEGABYTES * 2**20 + 1) if piped else given)


def blank() -> Picture:
    """In the shape of a usual photo, for what can be learnt without the user's."""
    return open_picture(Image.new("RGB", (640, 480)))


def is_picture(path: Path | str) -> bool:
    """By its name. A broken link counts, so that it gets its message."""
    if not is_picture_name(str(path)):
        return False
    try:
        return stat.S_ISREG(Path(path).stat().st_mode)
    except (OSError, ValueError):  # also for a text that is too long to be a path
        return os.path.islink(path)  # noqa: PTH114


def files_in(path: Path) -> Iterator[Path]:
    """Sorted, without hidden ones. A linked folder may lead in a circle, and is not entered."""
    if not path.is_dir():
        yield path
        return
    for name in sorted(os.listdir(path)):  # noqa: PTH208
        if name.startswith((".", "__MACOSX")):
            continue
        if (each := path / name).is_symlink() or not os.access(each, os.R_OK | os.X_OK):
            yield each
        else:
            yield from files_in(each)


def pictures_and_texts(path: Path) -> tuple[bool, bool]:
    """Whether it holds pictures, and whether any other file that may be read for its texts."""
    files = list(islice(files_in(path), limit("files")))
    pictures = set(filter(is_picture, files))
    return bool(pictures), any(is_data(each.name) for each in files if each not in pictures)


def name_within(folder: Path, path: Path) -> str:
    """Bytes that are no UTF-8 are spelled out, so that two such names stay apart."""
    name = path.name if path == folder else path.relative_to(folder).as_posix()
    return os.fsencode(name).decode(errors="backslashreplace")
