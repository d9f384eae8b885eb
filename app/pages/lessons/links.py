"""Links into the course. Each holds the whole address on which its step begins."""

from ...controls import fields
from ...controls.nodes import Node, el
from ...course import catalogue
from ...course.catalogue import Stop
from ...state.request import Request
from ...strings import t


def to_step(request: Request, stop: Stop, label: str, style: str = "") -> Node:
    values = {"learn": str(stop)} | {name: str(each) for name, each in stop.step.settings.items()}
    returning = request.get("learn") == str(stop) and request.page != stop.step.page
    if returning and (guess := request.get("guess")):
        values["guess"] = guess  # a look at another page is no fresh start
    return fields.link(label, stop.step.page, values, _language(request), style)


def to_list(request: Request, label: str, style: str = "") -> Node:
    return fields.link(label, "lessons", {}, _language(request), style)


def invitation(request: Request) -> Node:
    start = to_step(request, catalogue.stops()[0], t("course.invitation.link"))
    return el("div.prose.invitation", t("course.invitation"), " ", start)


def _language(request: Request) -> dict[str, str]:
    return {"lang": request.language} if request.get("lang") else {}
