"""The choice of a topic, and the frame that all but the first share."""

from ...controls import fields
from ...controls.layout import heading, line, notice, row, stack
from ...controls.nodes import Facts, Parts, el
from ...state import actions
from ...state.models import Models
from ...state.request import Request
from ...strings import t
from . import cache, groups, rotary, sharpness, tiles
from .scene import scene as basics

TOPICS = {
    "rotary": rotary.view,
    "cache": cache.view,
    "groups": groups.view,
    "tiles": tiles.view,
    "sharpness": sharpness.view,
}


def scene(request: Request, models: Models) -> Parts:
    names = ["basics", *TOPICS]
    topic = fields.segments(
        request, "topic", t("topic"), names, "basics", lambda it: t(f"topic.{it}"), style="pills"
    )
    if "topic" in request.values or "learn" not in request.values:  # the first lessons need none
        yield "topics", row(topic)
    if topic.value not in TOPICS:
        yield from basics(request, models)
        return

    name, view = topic.value, TOPICS[topic.value](request)
    reset = fields.button(
        t("hand.reset"), actions.START_OVER | actions.put({"topic": name}), "plain"
    )
    top = el("div.row.spread", heading(t(f"topic.{name}")), reset)
    yield "numbers", stack(top, line(t(f"topic.{name}.about")), view.controls, key=f"topic-{name}")
    result = el("div.result", notice(view.result), key="result")
    yield "working", stack(result, view.working, key=f"working-{name}")
    yield "facts", Facts(lambda: {"topic": name, **view.facts})
