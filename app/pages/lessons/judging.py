"""Whether a step is done.

Its checks must hold, and that must be the task's doing. So where a student has also changed what
the step does not use, the page is asked again with that put back, and must give the same answer.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from attn_core import InputError

from ...controls import results
from ...controls.nodes import Facts, Part, Parts
from ...controls.sentence import EXAMPLES
from ...course.facts import FACTS
from ...course.lesson import QUOTED, Step, Text
from ...course.settings import SETTINGS
from ...state.request import Request
from ...strings import t

Scene = Callable[[Request], Parts]

_OF_THE_LESSON = {"learn", "guess", "lang"}
_VIEWS = {"topic", "view"}


class Verdict(NamedTuple):
    done: bool
    said: str  # the answer, or a hint
    put_back: Mapping[str, str | None] = {}  # the settings that are in the way, as they began


def judged(request: Request, step: Step, facts: Mapping[str, Any], scene: Scene) -> Verdict:
    verdict, strays = _checked(step, facts), _strays(request, step)
    if not strays:
        return verdict
    if _VIEWS & strays.keys() & step.settings.keys():  # another one has other facts
        return Verdict(False, t("course.other_view"), strays)
    values = {name: each for name, each in {**request.values, **strays}.items() if each is not None}
    if _checked(step, read(scene(replace(request, values=values)))) == verdict:
        return verdict
    return Verdict(False, t("course.strays") if verdict.done else verdict.said, strays)


def read(parts: Iterable[tuple[str, Part]]) -> dict[str, Any]:
    found = [part for _, part in parts if isinstance(part, Facts)]
    try:
        return {name: value for each in found for name, value in each.read().items()}
    except InputError:
        return {}


def changed(request: Request, step: Step) -> set[str]:
    """The settings that are not as the step began, in either language."""
    names = {*request.values, *step.settings} - _OF_THE_LESSON
    begun: dict[str, Iterable[str]] = dict(step.settings)
    if "text" not in begun:  # any action puts the page's own sentence into the address
        begun["text"] = [each[0] for each in EXAMPLES.values()]
    if "text" not in SETTINGS[step.page]:
        names.discard("text")
    return {name for name in names if request.get(name) not in begun.get(name, ())}


def _strays(request: Request, step: Step) -> dict[str, str | None]:
    """The sentence is never one: a step may be tried on any."""
    return {
        name: str(step.settings[name]) if name in step.settings else None
        for name in sorted(changed(request, step) - {"text"})
        if not any(fnmatchcase(name, used) for used in step.uses)
    }


def _checked(step: Step, facts: Mapping[str, Any]) -> Verdict:
    failing = next((each for each in step.checks if not each.holds(facts)), None)
    return Verdict(not failing, _quoting(failing.hint if failing else step.answer, step, facts))


def _quoting(text: Text, step: Step, facts: Mapping[str, Any]) -> str:
    def written(name: str) -> str:
        if (value := facts.get(name)) is None:
            return "–"
        match FACTS[step.page][name]:
            case "share":
                return f"{value:.0f}%"
            case "points":
                return t("change.points", points=f"{value:.1f}")
            case "number" if name.endswith("perplexity"):  # as the page beside it rounds
                return f"{value:,.1f}"
            case "number":
                return f"{round(value, 2):.15g}"
            case "label":
                return results.label_name(value)
            case "flag":
                return t("course.yes" if value else "course.no")
        return str(value)

    return QUOTED.sub(lambda match: written(match[1]), str(text))
