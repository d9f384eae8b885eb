"""What a scene shows, as plain values. Text stays text: nothing here is ever parsed as markup."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar

from attn_core.drawings.drawing import Drawing

from ..state.actions import Action

T = TypeVar("T")


@dataclass(frozen=True)
class Figure:
    drawing: Drawing
    description: str  # for screen readers, and the title of a saved picture
    options: Mapping[str, Any]  # for browser/figure.js


@dataclass(frozen=True)
class Undrawn:
    """A figure that is only for saving, and so is made only on the click."""

    draw: Callable[[], Drawing]


@dataclass(frozen=True)
class Download:
    name: str
    files: Mapping[str, Callable[[], bytes]]  # by suffix. Each is made only on the click


@dataclass(frozen=True)
class Node:
    """An HTML element. A `key` among its attributes lets it keep its place as others come or go."""

    tag: str
    attributes: Mapping[str, Any]
    children: tuple[Node | str, ...] = ()
    content: Figure | Undrawn | Download | None = None

    def walk(self) -> Iterator[Node]:
        yield self
        for child in self.children:
            if isinstance(child, Node):
                yield from child.walk()


@dataclass(frozen=True)
class Field(Generic[T]):
    """A control, and the part of the request that it shows."""

    value: T
    node: Node | None


class Column(NamedTuple):
    title: str
    cells: Sequence[Any]
    form: str = ""  # a number's, as for printf
    bar: bool = False  # from 0 to 100
    width: int | None = None
    help: str | None = None


@dataclass(frozen=True)
class Table:
    """For Streamlit's table, which sorts and scrolls."""

    columns: Mapping[str, Column]
    clicked: Callable[[int], Action] = field(repr=False)  # by the row's number
    height: int
    opened: int | None = None  # this row is marked


@dataclass(frozen=True)
class Again:
    """The scene has more to show, if the browser asks once more after this pause."""

    milliseconds: int


@dataclass(frozen=True)
class Facts:
    """What a lesson can check, as course/facts.py lists it. It is read only during a lesson."""

    read: Callable[[], Mapping[str, Any]]


# A part fills the slot of its name in the page's layout. Streamlit itself draws tables and strings.
Part = Node | Table | str | Again | Facts
Parts = Generator[tuple[str, Part], None, None]


def el(selector: str, /, *children: Any, **attributes: Any) -> Node:
    """`el("span.quiet", "text", aria_label="…")`. Lists are spread, and what is false left out."""
    tag, _, classes = selector.partition(".")
    named = {
        name.replace("_", "-"): value
        for name, value in attributes.items()
        if value is not None and value is not False
    }
    if classes := classes.replace(".", " ").strip():
        named["class"] = classes
    return Node(tag or "div", named, tuple(_spread(children)))


def _spread(children: Iterable[Any]) -> Iterator[Node | str]:
    for child in children:
        if isinstance(child, Field):
            child = child.node
        if child and isinstance(child, Node | str):
            yield child
        elif child:
            yield from _spread(child)
