"""What a topic shows, and the pieces that topics build it from."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from attn_core.drawings.drawing import Drawing

from ...controls import fields
from ...controls.figures import figure
from ...controls.layout import caption, card, heading
from ...controls.nodes import Field, Node, el
from ...state import actions
from ...state.request import Request
from ...strings import t


class View(NamedTuple):
    controls: Node
    result: str
    working: Sequence[Node]
    facts: Mapping[str, Any]


def table(titles: Sequence[str], rows: Iterable[Sequence[Any]], marked: Sequence[int] = ()) -> Node:
    """Each row begins with its name."""
    body = [
        el("tr.marked" if at in marked else "tr", el("th", name), [el("td", it) for it in cells])
        for at, (name, *cells) in enumerate(rows)
    ]
    return el("div.working.topic", el("table", el("tr", [el("th", it) for it in titles]), body))


def pictured(key: str, title: str, drawing: Drawing, about: str, *more: Any) -> Node:
    drawn = figure(key, drawing, title, height=300, of=t("page.hand"))
    return card(key, heading(title), drawn, caption(about), more)


def stepper(request: Request, name: str, label: str, count: int) -> Field[int]:
    steps = range(1, count + 1)
    step = fields.number(request, name, label, steps, 1)
    buttons = [
        fields.button(text, actions.move(name, steps, step.value, by), disabled=step.value == end)
        for text, by, end in ((t("previous"), -1, 1), (t("next"), 1, count))
    ]
    return Field(step.value, el("div.row", buttons, count > 1 and step, key=f"{name}-stepper"))


def among(request: Request, name: str, label: str, values: Sequence[Any], first: Any) -> Field[Any]:
    value = request.choice(name, values, first)
    return Field(value, fields.slider(name, label, values, value, actions.into(name)))


def fixed(value: float, places: int = 2) -> str:
    return f"{value:z.{places}f}".replace("-", "−")
