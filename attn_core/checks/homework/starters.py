"""The files that students begin with."""

import os
from pathlib import Path

from ...saving import writing
from ...text.language import Language
from ..report import say
from .exercises import EXERCISES, Exercise
from .trials import Drawing

_LINK = "http://127.0.0.1:8501/lessons?learn={step}&lang={language}"
_FILE = '''"""{task}

{lesson}
{link}

{rules}
"""

import torch


def {function}({parameters}):
    raise NotImplementedError  # {replace}
'''


def starter(exercise: Exercise, language: Language) -> str:
    return _FILE.format(
        task=say(f"task.{exercise.name}", language).strip(),
        lesson=say("starter.nearest" if exercise.nearest_lesson else "starter.lesson", language),
        link=_LINK.format(step=exercise.lesson, language=language),
        rules=say("starter.rules", language, file=f"{exercise.name}.py"),
        function=exercise.function,
        parameters=", ".join(exercise.trials(Drawing())[0].arguments),
        replace=say("starter.replace", language),
    )


def write_starters(folder: Path, language: Language) -> dict[Path, bool]:
    """Whether each file was written. One that is already there may hold work, and stays."""
    written = {}
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        for exercise in EXERCISES:
            path, text = folder / f"{exercise.name}.py", starter(exercise, language)
            written[path] = not os.path.lexists(path)
            if written[path]:
                with path.open("x", encoding="utf-8") as file:
                    file.write(text)
    return written
