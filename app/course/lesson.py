"""A lesson, its steps and their checks, as frozen values."""

import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..strings import language

QUOTED = re.compile(r"\{(\w+)\}")  # a fact, in a hint or an answer
SIGNS: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class Text(NamedTuple):
    en: str
    zh: str

    def __str__(self) -> str:
        return self.zh if language() == "zh" else self.en


class Check(NamedTuple):
    fact: str
    sign: str
    value: float | bool | str
    hint: Text

    def holds(self, facts: Mapping[str, Any]) -> bool:
        """Not if the page lacks the fact, as a translator lacks a label."""
        if self.fact not in facts:
            return False
        both = facts[self.fact], self.value
        return SIGNS[self.sign](
            *(each.casefold() if isinstance(each, str) else each for each in both)
        )


class Question(NamedTuple):
    ask: Text
    choices: tuple[Text, ...]
    right: int  # from 1


@dataclass(frozen=True)
class Step:
    page: str
    settings: Mapping[str, Text]  # the values of its link
    text: Text
    terms: tuple[str, ...]
    question: Question | None
    task: Text
    where: str  # the keys that lead to the control that the task needs
    rewrite: bool  # the task is to change the sentence
    uses: tuple[str, ...]  # the settings that the task is about, with * as in names of files
    checks: tuple[Check, ...]
    answer: Text
    doubts: tuple[Text, ...]  # about its lines in the file


@dataclass(frozen=True)
class Lesson:
    name: str
    title: Text
    steps: tuple[Step, ...]
