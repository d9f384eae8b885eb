"""From students' files to marks with hints."""

import re
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import NamedTuple

from ...text.language import Language
from ..formula.judging import judge
from ..report import Problem, say
from .attempting import Attempt, Job
from .exercises import EXERCISES, Exercise
from .finding import Student, untouched
from .processes import Limits, attempts
from .reading import Cell, Source
from .trials import Drawing

_ACCIDENTS = {
    "NotImplementedError": "stopped.unfinished",
    "EOFError": "stopped.input",
    "MemoryError": "stopped.allocation",
    "can't allocate memory": "stopped.allocation",
}
# The usual cures for these offer ways that an exercise rules out.
_OWN_CURES = ("missing_causal", "missing_padding", "empty_row")


class Remark(NamedTuple):
    key: str
    detail: str = ""


class Mark(NamedTuple):
    verdict: str  # "right", "wrong", "undone" or "unmarked"
    remarks: tuple[Remark, ...] = ()
    problem: Problem | None = None
    borrowed: bool = False

    def hints(self, language: Language) -> list[str]:
        lines = [say(key, language, detail=detail) for key, detail in self.remarks]
        if self.problem:
            _, example, *why = self.problem.lines(language)
            if self.problem.cause in _OWN_CURES:
                why[-1] = say("cure", language, text=say(f"hint.{self.problem.cause}", language))
            # An error's own message says more than that we cannot tell why.
            lines += [example] if "error" in dict(self.problem.facts) else [example, *why]
        return lines + [say("mark.borrowed", language)] * self.borrowed


def mark_all(
    students: Sequence[Student], limits: Limits, on_marked: Callable[[], object] = lambda: None
) -> list[list[Mark]]:
    """For each student, a mark for each exercise."""
    tasks = [(student, exercise) for student in students for exercise in EXERCISES]
    prepared = [prepare(*task) for task in tasks]
    marks = {at: each for at, each in enumerate(prepared) if isinstance(each, Mark)}
    jobs = [(at, each) for at, each in enumerate(prepared) if isinstance(each, Job)]
    for _ in marks:
        on_marked()
    with closing(attempts((job for _, job in jobs), limits)) as finished:
        for number, attempt in finished:
            at, job = jobs[number]
            marks[at] = mark(*tasks[at], job, attempt)
            on_marked()
    size = len(EXERCISES)
    return [[marks[row * size + at] for at in range(size)] for row in range(len(students))]


def prepare(student: Student, exercise: Exercise, seed: int | None = None) -> Job | Mark:
    """The job to run, or the mark if there is nothing to run."""
    match student.answers(exercise):
        case []:
            return _missing(student, exercise)
        case [source]:
            last = source.holding(exercise.function)[-1]
        case several:
            files = ", ".join(f"{it.path.parent.name}/{it.path.name}" for it in several)
            return Mark("unmarked", (Remark("fault.several", files),))
    if last.fault:
        return Mark("unmarked", (Remark(last.fault, last.detail or last.place),))
    if untouched(source, exercise):
        return Mark("undone", _repeated(student, exercise))
    cells = [(cell.place, cell.text) for cell in source.cells if not cell.fault]
    return Job(source.path.absolute(), cells, exercise.function, exercise.trials(Drawing(seed)))


def mark(student: Student, exercise: Exercise, job: Job, attempt: Attempt) -> Mark:
    remarks = _repeated(student, exercise)
    if attempt.stopped:
        return Mark("wrong", (*remarks, Remark(attempt.stopped, attempt.detail)))
    for trial, outcome in zip(job.trials, attempt.outcomes, strict=True):
        if problem := judge(exercise.formula, trial, outcome):
            if broken := _broken_definition(student.answers(exercise)[0], outcome.error):
                return Mark("unmarked", (Remark(broken.fault, broken.detail),))
            if trial.name != "usual":
                remarks += (Remark(f"trial.{trial.name}"),)
            remarks += tuple(Remark(it) for sign, it in _ACCIDENTS.items() if sign in outcome.error)
            if attempt.earlier_error and outcome.error:
                remarks += (Remark("mark.earlier", attempt.earlier_error),)
            return Mark("wrong", remarks, problem, attempt.borrowed)
    return Mark("right", remarks, None, attempt.borrowed)


def _broken_definition(source: Source, error: str) -> Cell | None:
    """A cell that could not be parsed, and has the name that the answer lacks."""
    if not (lacking := re.match(r"NameError: name '(\w+)'", error)):
        return None
    word = re.compile(rf"\b{lacking[1]}\b")
    return next((cell for cell in source.cells if cell.fault and word.search(cell.text)), None)


def _missing(student: Student, exercise: Exercise) -> Mark:
    # It may lie in a file that could not be read.
    closed = [
        Remark(cell.fault, cell.place + f" ({cell.detail})" * bool(cell.detail))
        for source in student.sources
        for cell in source.cells
        if cell.fault in ("fault.size", "fault.unreadable", "fault.notebook")
    ]
    closed += [Remark("fault.archive", each.name) for each in student.archives]
    return Mark(
        "unmarked" if closed else "undone", (Remark("mark.missing", exercise.function), *closed)
    )


def _repeated(student: Student, exercise: Exercise) -> tuple[Remark, ...]:
    places = [
        f"{cell.place}:{definition.lineno}"
        for cell in student.answers(exercise)[0].cells
        for definition in cell.definitions(exercise.function)
    ]
    return (Remark("mark.repeated", places[-1]),) if len(places) > 1 else ()
