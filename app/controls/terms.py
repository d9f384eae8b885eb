"""The words of the interface, explained."""

import re
from collections.abc import Iterable

from ..strings import STRINGS, t
from . import fields
from .layout import heading
from .nodes import Node, el

ALL = [key.removeprefix("term.") for key in STRINGS if re.fullmatch(r"term\.\w+", key)]


def explained(names: Iterable[str]) -> Node:
    pairs = ((el("dt", t(f"term.{name}")), el("dd", t(f"term.{name}.is"))) for name in names)
    return el("dl.terms", [el("div", pair) for pair in pairs])


def menu(names: list[str]) -> Node:
    return fields.menu("terms", t("terms"), heading(t("terms.here")), explained(names))
