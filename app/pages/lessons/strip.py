"""One step of a lesson, beside the real page: what to read, and the check of that page's result."""

from collections.abc import Iterator, Mapping
from typing import Any

from ...controls import fields, terms
from ...controls.layout import heading, line, notice, row, stack
from ...controls.nodes import Facts, Node, Parts, el
from ...course import catalogue
from ...course.catalogue import Stop
from ...course.lesson import Question, Step
from ...state import actions
from ...state.request import Request
from ...strings import t
from . import judging
from .judging import Verdict
from .links import to_list, to_step

_LEAVE = actions.forget("learn", "guess")


def beside(request: Request, page: Parts, scene: judging.Scene) -> Parts:
    """Passes the page's parts on, but for its facts. Those go to the check, which comes last."""
    stop, found = None, []
    if "learn" in request.values:
        stop = request.choice("learn", catalogue.stops(), None)
        yield "lesson", _reading(request, stop) if stop else _unknown(request)
    for name, part in page:
        if isinstance(part, Facts):
            found.append((name, part))
        else:
            yield name, part
    if stop:
        yield "check", _check(request, stop, judging.read(found), scene)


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
        [notice(t("course.doubt", doubt=each), "warning") for each in step.doubts],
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
    ask = el("div.prose", el("b", t("course.predict")), str(question.ask))
    return stack(ask, choices, el("small.settled", t("course.guess.settled")))


def _check(request: Request, stop: Stop, facts: Mapping[str, Any], scene: judging.Scene) -> Node:
    """The browser knows if the step was done before, and shows `once-done` or `until-done`."""
    step, tried = stop.step, bool(judging.changed(request, stop.step))
    obstacle = _obstacle(request, step, facts)
    verdict = Verdict(False, "") if obstacle else judging.judged(request, step, facts, scene)
    done = verdict.done
    where = step.where and not obstacle and not done
    show = where and el("button.plain", t("course.where"), type="button", data_reveal=step.where)
    if obstacle:
        said = [notice(obstacle, "info" if request.page == "lessons" else "warning")]
    elif done:
        said = [el("div.prose.notice.done", _answer(request, step, verdict.said), role="status")]
    else:
        said = [_hint(verdict)] * tried
    here = request.page == step.page
    again = to_step(
        request, stop, t("course.again" if here else "course.open"), "button" * (not here)
    )
    return el(
        "div.stack.check",
        not done and el("div.prose.once-done", el("b", t("course.done")), t("course.done_before")),
        not done and el("div.prose", el("b", t("course.do")), str(step.task), " ", show),
        said,
        not obstacle and _other_sentence(request, step) and line(t("course.other_sentence")),
        el("div.row.spread", _ways(request, stop, (tried or obstacle) and again, done)),
        key="check",
        data_done=done and str(stop),
        data_steps=str(stop),
    )


def _hint(verdict: Verdict) -> Node:
    back = fields.button(t("course.put_back"), actions.put(verdict.put_back), "plain", key="back")
    said = el("span.until-done", t("course.not_yet")), verdict.said
    return el("div.prose.notice.warning", said, verdict.put_back and [" ", back], role="status")


def _obstacle(request: Request, step: Step, facts: Mapping[str, Any]) -> str:
    """Why the step cannot be checked now."""
    if request.page != step.page:
        return t("course.other_page", page=t(f"page.{step.page}"))
    fixed = ["own", *(name for name in ("model", "map") if name in step.settings)]
    if any(request.get(name) not in step.settings.get(name, [""]) for name in fixed):
        return t("course.other_model")
    return "" if facts else t("course.no_result")


def _other_sentence(request: Request, step: Step) -> bool:
    given = step.settings.get("text")
    return not step.rewrite and given is not None and request.get("text") not in given


def _answer(request: Request, step: Step, answer: str) -> Iterator[Node | str]:
    yield el("b", t("course.done"))
    yield answer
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
    labels = {style or "button.primary.once-done": t(f"course.next.{onward}")}
    labels |= {} if done else {"until-done": t("course.skip")}
    ways = [to_step(request, stops[at + 1], label, each) for each, label in labels.items()]
    return [back or el("span"), again, ways]
