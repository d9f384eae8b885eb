"""The lessons that this server offers: the bundled course, then the teacher's."""

import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from attn_core import InputError

from .lesson import Lesson, Step
from .reading import read_lesson

PART_ONE, PART_TWO = 10, 16  # the last bundled lesson of each. The others are part three

_added: list[Lesson] = []


class Stop(NamedTuple):
    """A step's place in the course. A link names it as `causal.2`."""

    lesson: Lesson
    number: int  # from 1

    def __str__(self) -> str:
        return f"{self.lesson.name}.{self.number}"

    @property
    def step(self) -> Step:
        return self.lesson.steps[self.number - 1]


def configure(folders: Sequence[Path]) -> None:
    """Reads the teacher's lessons now, so that a mistake stops the start and not the class."""
    found: list[Lesson] = []
    for path in (path for folder in folders for path in _files(folder)):
        lesson = read_lesson(path)
        if any(lesson.name == other.name for other in (*bundled()[:PART_ONE], *found)):
            raise InputError(f"{path}: there is a lesson named {lesson.name} already. Rename it.")
        if any(lesson.name == other.name for other in bundled()):  # it may be older than that one
            said = f"it replaces the bundled lesson {lesson.name}. Rename it to have both."
            print(f"Warning: {path}: {said}", file=sys.stderr)
        for doubt in (doubt for step in lesson.steps for doubt in step.doubts):
            print(f"Warning: {path}, {doubt}", file=sys.stderr)
        found.append(lesson)
    _added[:] = found


@cache
def bundled() -> tuple[Lesson, ...]:
    return tuple(map(read_lesson, _files(Path(__file__).with_name("lessons"))))


def lessons() -> list[Lesson]:
    return list({each.name: each for each in (*bundled(), *_added)}.values())


def parts() -> dict[str, list[Lesson]]:
    every, ours = lessons(), len(bundled())
    return {
        "one": every[:PART_ONE],
        "two": every[PART_ONE:PART_TWO],
        "three": every[PART_TWO:ours],
        "added": every[ours:],
    }


def stops(*among: Lesson) -> list[Stop]:
    return [Stop(each, at + 1) for each in among or lessons() for at in range(len(each.steps))]


def _files(folder: Path) -> list[Path]:
    """In the order of their names, with 2 before 10."""
    found = [
        path
        for path in folder.glob("[!.]*")  # macOS leaves ._ files beside the real ones
        if path.suffix.lower() in (".yaml", ".yml")
    ]
    if not found:
        raise InputError(f"--lessons takes a folder with .yaml files, and {folder} is none.")
    return sorted(found, key=lambda path: (_digits(path.name), path.name))


def _digits(name: str) -> int:
    return int(name[: len(name) - len(name.lstrip("0123456789"))] or 0)
