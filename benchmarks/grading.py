"""`attn-lab grade` on a class. Every third student errs everywhere, and two loop endlessly."""

import csv
import subprocess
import tempfile
import time
from pathlib import Path

from attn_core.checks.homework.exercises import EXERCISES

from .harness import COMMAND, report

STUDENTS, LOOPING = 30, (1, 2)
_ANSWER = """
from {module} import {reference}

def {function}(*arguments):
    while {loops}:
        pass
    return {reference}(*arguments, mistake={mistake!r})
"""


def write_class(folder: Path) -> int:
    """Returns how many answers are right."""
    right = 0
    for student in range(STUDENTS):
        (own := folder / f"student{student}").mkdir()
        for exercise in EXERCISES:
            compute, mistakes, _ = exercise.formula
            mistake = "" if student % 3 else mistakes[0]
            loops = student in LOOPING and exercise is EXERCISES[0]
            right += not (mistake or loops)
            code = _ANSWER.format(
                module=compute.__module__,
                reference=compute.__name__,
                function=exercise.function,
                loops=loops,
                mistake=mistake,
            )
            (own / f"{exercise.name}.py").write_text(code)
    return right


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        right, out = write_class(Path(folder)), Path(folder, "marks.csv")
        start = time.perf_counter()
        subprocess.run([COMMAND, "grade", folder, "--out", out], check=True, capture_output=True)
        seconds = time.perf_counter() - start
        with out.open(encoding="utf-8-sig", newline="") as file:
            assert sum(int(row["total"]) for row in csv.DictReader(file)) == right
    title = f"{STUDENTS} students, {len(EXERCISES)} exercises, {len(LOOPING)} endless loops"
    report(["Marking", "Seconds"], [[title, f"{seconds:.0f}"]])


if __name__ == "__main__":
    main()
