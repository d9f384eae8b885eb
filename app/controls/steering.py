"""Controls for a boost, and for single heads. Their values end in a number: boost2, single2."""

from argparse import ArgumentTypeError
from contextlib import suppress
from typing import Any

from attn_core import InputError, masks
from attn_core.errors import quoted
from attn_core.intervention import flags

from ..state import actions
from ..state.actions import Action
from ..state.request import Request
from ..strings import t
from . import fields
from .mask_presets import split_painted
from .nodes import Node, el

STRENGTHS = (0.01, 0.1, 0.25, 0.5, 2, 4, 8, 16, 100)


class Boost:
    """Its `rule` is the part that follows the text. `painted` is the whole, if it holds more."""

    def __init__(self, request: Request, number: int) -> None:
        self.name, self._number = f"boost{number}", number
        self.cells = request.get(self.name).strip()
        self.strength = request.choice(f"strength{number}", STRENGTHS, 4)
        self.rule: masks.Mask | None = None
        self.painted: masks.Mask | None = None
        with suppress(InputError):  # it is empty, or the run refuses it
            rule = split_painted(whole := masks.parse(self.cells)).rule
            self.rule = None if rule == masks.full != whole else rule
            self.painted = None if rule == whole else whole

    def options(self, map_name: str, *, painted: bool = True) -> dict[str, Any]:
        cells = self.cells if painted else "" if self.rule is None else str(self.rule)
        return {"boost": {map_name: {cells: self.strength}}} if cells else {}

    def box(self, also: Action | None = None) -> Node:
        box = fields.text_box(self.name, t("boost.cells"), also=also, style="code")
        return el("div.labelled.wide", el("span", t("boost"), title=t("boost.help")), box)

    def slider(self) -> Node:
        name = f"strength{self._number}"
        return fields.slider(
            name, t("boost.strength"), STRENGTHS, self.strength, actions.into(name)
        )


class SingleHeads:
    """A text such as `4.1, 5.3`."""

    def __init__(self, request: Request, number: int) -> None:
        self.name, self.pairs = f"single{number}", list[tuple[int, int]]()
        self.problem: InputError | None = None
        typed = request.get(self.name).replace("，", ",").replace(",", " ").split()
        try:
            self.pairs = sorted(set(map(_pair, typed)))
        except InputError as error:
            self.problem = error

    def box(self) -> Node:
        box = fields.text_box(self.name, t("single.example"), style="code")
        return el("div.labelled.wide", el("span", t("single")), box)

    def __str__(self) -> str:
        return ", ".join(f"{layer}.{head}" for layer, head in self.pairs)


def _pair(typed: str) -> tuple[int, int]:
    try:
        ((_, layer, head),) = flags.heads(typed)
    except (ArgumentTypeError, ValueError):
        raise InputError(
            f"{quoted(typed)} is not a head. Write its layer, a dot and its number, as in 2.5.",
            f"{quoted(typed)} 不是一个头。请写成“层.头”，例如 2.5。",
        ) from None
    return layer, head
