"""The page that lists the lessons. The browser ticks the steps that were done."""

from ...controls import fields, terms
from ...controls.layout import caption, heading, line, row, stack
from ...controls.nodes import Node, Parts, el
from ...course import catalogue
from ...course.lesson import Lesson
from ...state.models import Models
from ...state.request import Request
from ...strings import t
from .links import to_step

ANNOTATED_URL = "attn-lab/annotated.py"


def scene(request: Request, _models: Models) -> Parts:
    parts = [_part(request, name, each) for name, each in catalogue.parts().items() if each]
    answers = row(
        el("button.item.forget-progress", t("course.forget.yes"), type="button"),
        el("button.item", t("course.forget.no"), type="button"),
    )
    forget = fields.menu("forget", t("course.forget"), line(t("course.forget.ask")), answers)
    source = el("a", t("course.code.link"), href=ANNOTATED_URL, target="_blank")
    yield (
        "contents",
        stack(
            heading(t("course.title")),
            line(t("course.about")),
            el(
                "div.prose.notice.done.closing",
                t("course.closing"),
                data_steps=_listed(*catalogue.stops()),
            ),
            parts,
            row(caption(t("course.progress")), forget),
            heading(t("course.code")),
            el("div.prose", t("course.code.about"), " ", source),
            heading(t("course.glossary")),
            el("div.glossary", terms.explained(terms.ALL)),
        ),
    )


def _part(request: Request, name: str, lessons: list[Lesson]) -> Node:
    cards = el("div.columns.contents-of-course", [_card(request, each) for each in lessons])
    about = name in ("two", "three") and line(t(f"course.{name}.about"))
    return stack(heading(t(f"course.part.{name}")), about, cards, key=f"part-{name}")


def _card(request: Request, lesson: Lesson) -> Node:
    number, stops = catalogue.lessons().index(lesson) + 1, catalogue.stops(lesson)
    steps = [
        el("li", to_step(request, stop, str(stop.step.task)), data_steps=_listed(stop))
        for stop in stops
    ]
    title = to_step(request, stops[0], f"{number} · {lesson.title}")
    return el(
        "section.card.stack",
        el("div.heading", el("h3", title, data_steps=_listed(*stops))),
        el("ol.prose", steps),
        key=f"lesson-{lesson.name}",
    )


def _listed(*stops: catalogue.Stop) -> str:
    return "/".join(map(str, stops))  # no file's name has a slash
