"""Rows, cards and lines of text."""

from typing import Any, Literal

from attn_core import InputError

from ..strings import worded
from .nodes import Node, el


def stack(*children: Any, key: str | None = None) -> Node:
    return el("div.stack", children, key=key)


def row(*children: Any, key: str | None = None) -> Node:
    return el("div.row", children, key=key)


def card(key: str, *children: Any) -> Node:
    return el("section.card.stack", children, key=key)


def columns(*children: Any, key: str | None = None) -> Node:
    """Side by side while they fit."""
    return el("div.columns", children, key=key)


def fold(key: str, summary: Any, *children: Any, opened: bool = False, group: str = "") -> Node:
    """Controls that wait until they are asked for. Unlike a menu, it covers nothing.

    Only one fold of a `group` is open at a time.
    """
    parts = el("summary", summary), stack(children)
    return el("details.fold", parts, key=key, open=opened, name=group or None)


def heading(title: str, note: str = "") -> Node:
    return el("div.heading", el("h3", title), note and el("small", note))


def line(text: str) -> Node:
    return el("div.prose", text)


def caption(text: str) -> Node:
    return el("div.prose.quiet", text)


def notice(text: str, kind: Literal["info", "warning", "error"] = "info") -> Node:
    """Lines after the first keep their spacing, for a pointer under a mask expression."""
    first, _, rest = text.partition("\n")
    return el(f"div.prose.notice.{kind}", first, rest and el("pre", rest), role="status")


def refusal(error: InputError) -> Node:
    return notice(worded(error), "error")


def progress(label: str, done: float | None = None) -> Node:
    """Without `done`, it follows what the running job reports."""
    return el("label.progress", label, el("progress", value=done, data_live=done is None))
