"""One step of a lesson, beside the real page: what to read, and the check of that page's result."""

from collections.abc import Iterator, Mapping
from typing import Any

from attn_core import InputError

from ...controls import fields, results, terms
from ...controls.layout import heading, line, notice, row, stack
from ...course import catalogue
from ...course.catalogue import Stop
from ...course.facts import FACTS
from ...course.lesson import QUOTED, Question, Step, Text
from ...nodes import Facts, Node, Parts, el
from ...state import actions
from ...state.request import Request
from ...strings import t
from .links import to_list, to_step

_LEAVE = actions.forget("learn", "guess")


def beside(request: Request, page: Parts) -> Parts:
    """Passes the page's parts on, but for its facts. Those go to the check, which comes last."""
    stop, found = None, list[Facts]()
    if "learn" in request.values:
        stop = request.choice("learn", catalogue.stops(), None)
        yield "lesson", _reading(request, stop) if stop else _unknown(request)
    for name, part in page:
        if isinstance(part, Facts):
            found.append(part)
        else:
            yield name, part
    if stop:
        yield "check", _check(request, stop, found)


def _unknown(request: Request) -> Node:
    leave = fields.button(t("course.leave"), _LEAVE, "plain")
    return stack(notice(t("course.unknown")), row(to_list(request, t("course.all")), leave))


def _reading(request: Request, stop: Stop) -> Node:
    step, number = stop.step, catalogue.lessons().index(stop.lesson) + 1
    place = t("course.place", lesson=number, step=stop.number, steps=len(stop.lesson.steps))
    leave = fields.button("✕", _LEAVE, "plain", aria_label=(said := t("course.leave")), title=said)
    return stack(
        el("div.row.spread", el("small", to_list(request, t("course.all")), " · ", place), leave),
        heading(str(stop.lesson.title)),
        [line(each) for each in str(step.text).splitlines() if each],
        step.terms and terms.explained(step.terms),
        step.question and _question(request, step.question),
        key=f"step-{stop}",
    )


def _question(request: Request, question: Question) -> Node:
    choices = fields.segments(
        request,
        "guess",
        str(question.ask),
        range(1, len(question.choices) + 1),
        0,
        lambda number: str(question.choices[number - 1]),
        style="choices",
    )
    return stack(el("div.prose", el("b", t("course.predict")), str(question.ask)), choices)


def _check(request: Request, stop: Stop, found: list[Facts]) -> Node:
    step, facts = stop.step, _read(found)
    obstacle = _obstacle(request, step, facts)
    failing = [] if obstacle else [each for each in step.checks if not each.holds(facts)]
    done, tried = not obstacle and not failing, _has_tried(request, step)
    where = step.where and not obstacle and not done
    show = where and el("button.plain", t("course.where"), type="button", data_reveal=step.where)
    if obstacle:
        said = [notice(obstacle, "info" if request.page == "lessons" else "warning")]
    elif done:
        said = [el("div.prose.notice.done", _answer(request, step, facts), role="status")]
    else:
        hint = _quoting(failing[0].hint, step, facts)
        said = [notice(t("course.hint", hint=hint), "warning")] * tried
    here = request.page == step.page
    again = to_step(
        request, stop, t("course.again" if here else "course.open"), "button" * (not here)
    )
    return el(
        "div.stack.check",
        not done and el("div.prose", el("b", t("course.do")), str(step.task), " ", show),
        said,
        not obstacle and _other_sentence(request, step) and line(t("course.other_sentence")),
        el("div.row.spread", _ways(request, stop, (tried or obstacle) and again, done)),
        key="check",
        data_done=done and str(stop),
    )


def _read(found: list[Facts]) -> dict[str, Any]:
    try:
        return {name: value for each in found for name, value in each.read().items()}
    except InputError:
        return {}


def _obstacle(request: Request, step: Step, facts: Mapping[str, Any]) -> str:
    """Why the step cannot be checked now."""
    if request.page != step.page:
        return t("course.other_page", page=t(f"page.{step.page}"))
    fixed = ["own", *(name for name in ("model", "map") if name in step.settings)]
    if any(request.get(name) not in step.settings.get(name, [""]) for name in fixed):
        return t("course.other_model")
    return "" if facts else t("course.no_result")


def _has_tried(request: Request, step: Step) -> bool:
    names = {*request.values, *step.settings} - {"learn", "guess", "lang"}
    return any(request.get(name) not in step.settings.get(name, ()) for name in names)


def _other_sentence(request: Request, step: Step) -> bool:
    given = step.settings.get("text")
    return not step.rewrite and given is not None and request.get("text") not in given


def _answer(request: Request, step: Step, facts: Mapping[str, Any]) -> Iterator[Node | str]:
    yield el("b", t("course.done"))
    yield _quoting(step.answer, step, facts)
    if question := step.question:
        right, guess = question.choices[question.right - 1], request.get("guess")
        verdict = "unguessed" if not guess else "right" if guess == str(question.right) else "wrong"
        yield el(f"div.{verdict}", t(f"course.guess.{verdict}", right=right))


def _ways(request: Request, stop: Stop, again: Any, done: bool) -> list[Any]:
    stops = catalogue.stops()
    at, style = stops.index(stop), "button.primary" if done else ""
    back = at > 0 and to_step(request, stops[at - 1], t("course.back"))
    if at == len(stops) - 1:
        return [back, again, to_list(request, t("course.finish"), style)]
    onward = "step" if stops[at + 1].lesson is stop.lesson else "lesson"
    label = t(f"course.next.{onward}" if done else "course.skip")
    return [back or el("span"), again, to_step(request, stops[at + 1], label, style)]


def _quoting(text: Text, step: Step, facts: Mapping[str, Any]) -> str:
    def written(name: str) -> str:
        if (value := facts.get(name)) is None:
            return "–"
        match FACTS[step.page][name]:
            case "share":
                return f"{value:.0f}%"
            case "points":
                return t("change.points", points=f"{value:.1f}")
            case "number":
                return f"{round(value, 2):g}"
            case "label":
                return results.label_name(value)
            case "flag":
                return t("course.yes" if value else "course.no")
        return str(value)

    return QUOTED.sub(lambda match: written(match[1]), str(text))
