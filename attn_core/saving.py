"""Write a file or a folder whole or not at all."""

import errno
import os
import secrets
import shutil
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from .errors import InputError

_LITTER = {".DS_Store", "Thumbs.db"}  # what a file manager leaves in a folder
_NO_SPACE = ("Free some space, or choose another disk.", "请腾出空间，或换一个磁盘。")
_NO_RIGHT = ("Choose a place where you may write.", "请换一个有写入权限的位置。")
_CURES: dict[int | None, tuple[str, str]] = {
    errno.ENOSPC: _NO_SPACE,
    errno.EDQUOT: _NO_SPACE,
    errno.EFBIG: (
        "Raise the limit on a file's size (ulimit -f), or choose another disk.",
        "请放宽文件大小的限制（ulimit -f），或换一个磁盘。",
    ),
    errno.EACCES: _NO_RIGHT,
    errno.EPERM: _NO_RIGHT,
    errno.EROFS: _NO_RIGHT,
}
_ANY_CURE = ("Check that its folder exists and has room.", "请确认所在文件夹存在且有空间。")

Ours = Callable[[Path], Collection[str]]  # the names in a folder that are a model's


class WriteError(InputError):
    """The system refused a write."""


def cannot_write(path: Path | str, error: OSError) -> WriteError:
    cause, (cure, zh) = error.strerror or error, _CURES.get(error.errno, _ANY_CURE)
    return WriteError(f"Cannot write {path}: {cause}. {cure}", f"无法写入 {path}：{cause}。{zh}")


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Reports a refused write under this name, whichever temporary file it went to."""
    try:
        yield
    except Exception as error:
        if isinstance(error, InputError) and not isinstance(error, WriteError):
            raise
        # torch and xlsxwriter wrap the system's error in their own.
        cause: BaseException | None = error
        while cause and not isinstance(cause, OSError):
            cause = cause.__cause__ or cause.__context__
        if not isinstance(cause, OSError):
            raise
        raise cannot_write(path, cause) from error


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is complete. Until then, the old one stays."""
    path = Path(path).expanduser()
    with writing(path):
        if (target := _target(path)) is None:
            with path.open("wb") as file:
                yield file
            return
        partial = beside(target)
        try:
            with partial.open("xb") as file:
                _inherit(target, partial)
                yield file
            partial.replace(target)
        finally:
            if os.path.lexists(partial):
                partial.unlink()


def write_whole(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


def check_writable(path: Path) -> None:
    """Ask before long work whether `replacing` can begin."""
    path = path.expanduser()
    with writing(path):
        if target := _target(path):
            (trial := beside(target)).touch(exist_ok=False)
            trial.unlink()


def _target(path: Path) -> Path | None:
    """The file to replace. None for a device or a pipe, which a rename would destroy."""
    if path.is_dir():
        raise InputError(
            f"{path} is a folder. Give the name of a file.", f"{path} 是文件夹。请给出文件名。"
        )
    if path.exists() and not path.is_file():
        return None
    return Path(os.path.realpath(path))  # through a link, not over it


def _inherit(old: Path, new: Path) -> None:
    """What was private stays so. There may be no old one, and some disks know no modes."""
    with suppress(OSError, AttributeError):  # Windows has no chown
        os.chown(new, -1, old.stat().st_gid)  # the mode speaks of this group
    with suppress(OSError):
        shutil.copymode(old, new)


def beside(path: Path) -> Path:
    """An unused hidden name on the same disk, from which a rename is atomic."""
    return path.with_name(f".{path.name[:40]}.{secrets.token_hex(4)}.part")


def check_replaceable(path: Path, ours: Ours, overwrite: bool) -> None:
    """Ask before long work. Only a folder that holds nothing but a model is ever replaced."""
    with writing(path):
        if os.path.lexists(path) and not path.is_dir():
            raise InputError(
                f"{path} is not a folder. Give the name of a new one.",
                f"{path} 不是文件夹。请给出一个新文件夹的名字。",
            )
        if path.resolve() == Path.cwd():
            raise InputError(
                "That is the current folder. Give the name of a new one.",
                "这是当前文件夹。请给出一个新文件夹的名字。",
            )
        names = {each.name for each in path.iterdir()} - _LITTER if path.exists() else set()
        if others := sorted(names - set(ours(path))):
            raise InputError(
                f"{path} holds {others[0]!r}, which is no part of a model, so it is left alone. "
                "Give the name of a new folder.",
                f"{path} 中的 {others[0]!r} 不属于模型，所以不会改动这个文件夹。"
                "请给出一个新文件夹的名字。",
            )
        if names and not overwrite:
            raise InputError(
                f"{path} already holds a model. Add --overwrite to replace it.",
                f"{path} 中已经有一个模型。要替换它，请加上 --overwrite。",
            )
        nearest = next(each for each in path.resolve().parents if each.exists())
        (trial := beside(nearest / path.name)).mkdir()
        trial.rmdir()


@contextmanager
def replacing_folder(path: Path, ours: Ours, overwrite: bool) -> Iterator[Path]:
    """As `replacing`, for a folder."""
    target = path.resolve()
    partial, old = beside(target), beside(target)
    try:
        with writing(path):
            partial.mkdir(parents=True)
            yield partial
        try:
            check_replaceable(path, ours, overwrite)
        except InputError as error:  # taken in the meantime; the work must not be lost
            spare = partial.rename(target.with_name(f"{target.name}-{secrets.token_hex(2)}"))
            raise InputError(
                f"{error} The new one was saved as {spare}.", f"{error.zh}新模型已保存为 {spare}。"
            ) from error
        if target.exists():
            for new in (*partial.iterdir(), partial):
                _inherit(target / new.relative_to(partial), new)
            target.rename(old)
        partial.rename(target)
    except OSError as error:
        raise cannot_write(path, error) from error
    finally:
        if old.exists() and not target.exists():
            old.rename(target)
        for leftover in (partial, old):
            shutil.rmtree(leftover, ignore_errors=True)
