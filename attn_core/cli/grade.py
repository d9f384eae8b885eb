"""attn-lab grade"""

from argparse import Namespace
from collections.abc import Iterator, Sequence

from ..checks.homework.exercises import EXERCISES
from ..checks.homework.finding import Student, students
from ..checks.homework.marking import Mark, mark_all
from ..checks.homework.processes import Limits
from ..checks.report import say
from ..errors import InputError, quoted
from ..saving import check_writable, write_whole
from ..tables import spreadsheets
from ..text.language import Language
from . import terminal


def run(options: Namespace) -> None:
    language, out = options.language, options.out
    if out:
        if out.suffix.lower() not in spreadsheets.SUFFIXES:
            raise InputError(f"--out {quoted(out.name)} must end in .csv or .xlsx.")
        check_writable(out)
    found, is_class = students(options.path.expanduser(), options.kind)
    terminal.remark(say("grade.no_sandbox", language))
    if options.path.expanduser().is_dir():
        taken = "grade.as_class" if is_class else "grade.as_student"
        terminal.remark(say(taken, language, count=len(found)))

    limits = Limits(options.seconds, options.megabytes)
    total = len(found) * len(EXERCISES)
    with terminal.progress(total, unit="", disable=not is_class, leave=False) as bar:
        marks = mark_all(found, limits, bar.update)

    lines = _overview(found, marks, language) if is_class else _hints(marks[0], language)
    if out:
        rows = [_row(*each, language) for each in zip(found, marks, strict=True)]
        write_whole(out, spreadsheets.table_bytes(out.suffix.lower(), _header(language), rows))
    terminal.show(*lines)
    if out:
        terminal.remark(say("starter.written", language, path=out))
    elif is_class:
        terminal.remark(say("grade.save", language))


def _total(marks: Sequence[Mark]) -> int:
    return sum(each.verdict == "right" for each in marks)


def _hints(marks: Sequence[Mark], language: Language) -> Iterator[str]:
    for exercise, mark in zip(EXERCISES, marks, strict=True):
        yield f"{exercise.name}: {say(f'verdict.{mark.verdict}', language)}"
        yield from (f"    {line}" for line in mark.hints(language))
    yield ""
    yield say("grade.total", language, right=_total(marks), count=len(marks))


def _header(language: Language) -> list[str]:
    student, total, borrowed, hints = (
        say(f"column.{name}", language) for name in ("student", "total", "borrowed", "hints")
    )
    return [student, total, *(each.name for each in EXERCISES), borrowed, hints]


def _row(student: Student, marks: Sequence[Mark], language: Language) -> list[object]:
    named = [(exercise.name, mark) for exercise, mark in zip(EXERCISES, marks, strict=True)]
    # An empty cell asks the teacher to look.
    points = [None if it.verdict == "unmarked" else int(it.verdict == "right") for it in marks]
    borrowed = ", ".join(name for name, mark in named if mark.borrowed)
    hints = "\n".join(
        " ".join([f"{name}:", say(f"verdict.{mark.verdict}", language), *mark.hints(language)])
        for name, mark in named
        if mark.verdict != "right" or mark.hints(language)
    )
    hints = hints[: spreadsheets.MAX_CELL_CHARACTERS]
    return [student.name, _total(marks), *points, borrowed, hints]


def _overview(
    found: Sequence[Student], marks: Sequence[Sequence[Mark]], language: Language
) -> Iterator[str]:
    rows: list[Sequence[object]] = [_header(language)]
    rows += [_row(*each, language) for each in zip(found, marks, strict=True)]
    cells = [["?" if cell is None else str(cell) for cell in row[:-1]] for row in rows]
    return (line.rstrip() for line in terminal.aligned(cells))
