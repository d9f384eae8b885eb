"""Whose work lies under a path, and where each answer is. Answers are found by function name."""

import ast
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ...errors import InputError
from .exercises import EXERCISES, Exercise
from .reading import SUFFIXES, Source, is_untouched, read

_LITTER = ("__pycache__", "__MACOSX", "venv", "site-packages", "node_modules")
_ARCHIVES = (".zip", ".rar", ".7z", ".gz", ".tar")


class Student(NamedTuple):
    name: str
    sources: tuple[Source, ...]
    archives: tuple[Path, ...] = ()

    def answers(self, exercise: Exercise) -> list[Source]:
        """The files that differ in it. A starter counts only if there is nothing else."""
        holding = [each for each in self.sources if each.holding(exercise.function)]
        begun = [each for each in holding if not untouched(each, exercise)]
        return list({_code(each): each for each in reversed(begun or holding[:1])}.values())[::-1]

    @property
    def functions(self) -> list[str]:
        return [each.function for each in EXERCISES if self.answers(each)]


def untouched(source: Source, exercise: Exercise) -> bool:
    last = source.holding(exercise.function)[-1]
    return not last.fault and is_untouched(last.definitions(exercise.function)[-1])


def students(path: Path, kind: str | None = None) -> tuple[list[Student], bool]:
    """And whether they are a class. `kind` is "student" or "class", or None to tell by files."""
    if not path.exists():
        raise InputError(
            f"{path} does not exist. Give a .py file, a notebook or a folder.",
            f"{path} 不存在。请给出 .py 文件、笔记本或文件夹。",
        )
    if not path.is_dir() and path.suffix.lower() not in SUFFIXES:
        raise InputError(
            f"{path} is not a .py file, a notebook or a folder. If it is an archive, unpack it.",
            f"{path} 不是 .py 文件、笔记本或文件夹。若是压缩包，请先解压。",
        )
    entries = [each for each in _entries(path) if each.is_dir() or _is_handed_in(each)]
    each_one = [_student(entry) for entry in entries]
    if not any(student.sources for student in each_one):
        raise InputError(
            f"{path} holds no .py file or notebook. Unpack any archives in it.",
            f"{path} 中没有 .py 文件或笔记本。若其中有压缩包，请先解压。",
        )
    if kind == "class" or (kind is None and _is_class(entries, each_one)):
        return each_one, True
    sources = tuple(source for student in each_one for source in student.sources)
    archives = tuple(archive for student in each_one for archive in student.archives)
    return [Student(path.resolve().name, sources, archives)], False


def _is_class(entries: list[Path], each_one: list[Student]) -> bool:
    def is_a_starter(entry: Path) -> bool:  # or a copy, such as "softmax (1).py"
        return entry.is_file() and entry.stem.lower().startswith(names)

    names = tuple(each.name for each in EXERCISES)
    working = [it for it, student in zip(entries, each_one, strict=True) if student.functions]
    if any(map(is_a_starter, working)):
        return False
    functions = [name for student in each_one for name in student.functions]
    return any(map(Path.is_dir, working)) or len(set(functions)) < len(functions)


def _entries(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return sorted(each for each in path.iterdir() if not _is_litter(each.name))


def _is_litter(name: str) -> bool:
    return name.startswith(".") or name in _LITTER


def _is_handed_in(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES + _ARCHIVES and path.is_file()


def _files(entry: Path) -> Iterator[Path]:
    if not entry.is_dir():
        yield entry
    for folder, folders, names in os.walk(entry):
        folders[:] = sorted(each for each in folders if not _is_litter(each))
        paths = (Path(folder, name) for name in sorted(names) if not _is_litter(name))
        yield from filter(_is_handed_in, paths)


def _student(entry: Path) -> Student:
    files = list(_files(entry))
    sources = tuple(read(each) for each in files if each.suffix.lower() in SUFFIXES)
    archives = tuple(each for each in files if each.suffix.lower() in _ARCHIVES)
    return Student(entry.name, sources, archives)


def _code(source: Source) -> tuple[str, ...]:
    return tuple(
        cell.text if cell.fault else "".join(map(ast.dump, cell.statements))
        for cell in source.cells
    )
