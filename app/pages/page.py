"""What defines a page. Its layout says where each part of its scene goes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

from ..controls.nodes import Node, Parts, Table
from ..state import actions
from ..state.actions import Action
from ..state.models import Models
from ..state.request import Request

if TYPE_CHECKING:
    from attn_core.models.base import Model


class Item(NamedTuple):
    """Something that Streamlit draws."""

    kind: Literal["table", "formula", "title", "help"]
    name: str  # a table's or a formula's part, or else the key of its strings


class Group(NamedTuple):
    """A card hides while its slots are empty. In CSS, a group with a key is `.st-key-KEY`."""

    kind: Literal["columns", "row", "card", "stack"]
    elements: Sequence[Element]
    key: str | None = None
    widths: Sequence[int] | None = None  # of columns


# A string names slots, with spaces between. Each shows the scene's part of that name.
Element = str | Item | Group


def columns(*elements: Element, widths: Sequence[int] | None = None) -> Group:
    return Group("columns", elements, widths=widths)


def row(key: str, *elements: Element) -> Group:
    return Group("row", elements, key)


def card(name: str, *more: Element) -> Group:
    return Group("card", (name, *more), f"card-{name}")


def stack(*elements: Element) -> Group:
    return Group("stack", elements)


# The box for the visitor's sentence, with the File menu. showing.py fills these slots.
SENTENCE = stack(row("sentence", "sentence", "file"), "under-sentence problem")
FRAME = ("header", "lesson check", "opening")  # above every page


@dataclass(frozen=True)
class Page:
    name: str  # its URL. Its title is the string page.NAME
    scene: Callable[[Request, Models], Parts]
    layout: Sequence[Element]  # with SENTENCE, or else with a slot `problem` for refusals
    terms: str = ""  # of controls/terms.toml, that its menu explains
    starts_with: Mapping[str, str] = field(default_factory=dict)  # values, as keys of strings
    uses_bundled: bool = True  # they stand in while the visitor's model is not open
    # On a page without a menu of models: whether it can show the visitor's.
    fits: Callable[[Model], bool] = lambda _: True
    on_other_model: Action = field(default_factory=lambda: actions.START_OVER)

    def __post_init__(self) -> None:
        if "problem" not in self.slots:
            raise ValueError(f"The layout of {self.name} needs SENTENCE or the slot 'problem'.")

    @cached_property
    def slots(self) -> dict[str, type]:
        """For each, what its part must be."""
        return dict(_slots([*FRAME, *self.layout]))

    @property
    def has_sentence(self) -> bool:
        return "sentence" in self.slots


def _slots(elements: Sequence[Element]) -> Iterator[tuple[str, type]]:
    for element in elements:
        match element:
            case str():
                yield from ((name, Node) for name in element.split())
            case Item("table" | "formula" as kind, name):
                yield name, Table if kind == "table" else str
            case Group():
                yield from _slots(element.elements)
