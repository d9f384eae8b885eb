"""Write a file or a folder whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from .errors import InputError

_LITTER = {".DS_Store", "Thumbs.db"}  # what a file manager leaves in a folder


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is complete. Until then, the old one stays."""
    path = Path(path).expanduser()
    target = Path(os.path.realpath(path))  # through a link, not over it
    if target.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file.")
    partial = beside(target)
    try:
        with partial.open("xb") as file:
            yield file
        partial.replace(target)
    except OSError as error:
        raise cannot_write(path, error) from error
    finally:
        if os.path.lexists(partial):
            partial.unlink()


def beside(path: Path) -> Path:
    """An unused hidden name on the same disk, from which a rename is atomic."""
    return path.with_name(f".{path.name[:40]}.{secrets.token_hex(4)}.part")


def cannot_write(path: Path, error: OSError) -> InputError:
    return InputError(
        f"Cannot write {path}: {error.strerror}. Check that its folder exists and has room.",
        f"无法写入 {path}：{error.strerror}。请确认所在文件夹存在且有空间。",
    )


def check_replaceable(path: Path, ours: Collection[str], overwrite: bool) -> None:
    """Ask before long work. Only a folder that holds nothing but `ours` is ever replaced."""
    try:
        if os.path.lexists(path) and not path.is_dir():
            raise InputError(f"{path} is not a folder. Give the name of a new one.")
        if path.resolve() == Path.cwd():
            raise InputError("That is the current folder. Give the name of a new one.")
        names = {each.name for each in path.iterdir()} - _LITTER if path.exists() else set()
        if others := sorted(names - set(ours)):
            raise InputError(
                f"{path} holds {others[0]!r}, which is no part of a model, so it is left alone. "
                "Give the name of a new folder."
            )
        if names and not overwrite:
            raise InputError(f"{path} already holds a model. Add --overwrite to replace it.")
        nearest = next(each for each in path.resolve().parents if each.exists())
        (trial := beside(nearest / path.name)).mkdir()
        trial.rmdir()
    except OSError as error:
        raise cannot_write(path, error) from error


@contextmanager
def replacing_folder(path: Path, ours: Collection[str], overwrite: bool) -> Iterator[Path]:
    """As `replacing`, for a folder."""
    target = path.resolve()
    partial, old = beside(target), beside(target)
    try:
        partial.mkdir(parents=True)
        yield partial
        try:
            check_replaceable(path, ours, overwrite)
        except InputError as error:  # taken in the meantime; the work must not be lost
            spare = partial.rename(target.with_name(f"{target.name}-{secrets.token_hex(2)}"))
            raise InputError(f"{error} The new one was saved as {spare}.") from error
        if target.exists():
            target.rename(old)
        partial.rename(target)
    except OSError as error:
        raise cannot_write(path, error) from error
    finally:
        if old.exists() and not target.exists():
            old.rename(target)
        for leftover in (partial, old):
            shutil.rmtree(leftover, ignore_errors=True)
