"""The basic controls. None holds a value of its own."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar
from urllib.parse import urlencode

from ..state import actions
from ..state.actions import Action
from ..state.request import SHARED, Request
from ..strings import t
from .nodes import Field, Node, el

T = TypeVar("T")


def button(label: str, action: Action, style: str = "", **attributes: Any) -> Node:
    return el(f"button.{style}", label, type="button", action=action, **attributes)


def menu(key: str, label: str, *contents: Any, style: str = "menu") -> Node:
    return el(f"details.{style}", el("summary", label), el("div.contents", contents), key=key)


def labelled(label: str, *controls: Any) -> Node:
    return el("div.labelled", el("span", label), controls)


def select(key: str, label: str, names: Mapping[Any, str], value: object, action: Action) -> Node:
    options = [el("option", name, value=str(option)) for option, name in names.items()]
    return el(
        "select", options, key=key, shows=str(value), action=action, aria_label=label, title=label
    )


def choice(
    request: Request,
    name: str,
    label: str,
    options: Sequence[T],
    default: T,
    names: Callable[[T], str] = str,
    also: Action | None = None,
) -> Field[T]:
    """`also` happens first: it drops the values that lose their meaning."""
    value, action = request.choice(name, options, default), actions.into(name) | (also or {})
    return Field(value, select(name, label, {each: names(each) for each in options}, value, action))


def segments(
    request: Request,
    name: str,
    label: str,
    options: Sequence[T],
    default: T,
    names: Callable[[T], str] = str,
    also: Action | Callable[[T], Action] | None = None,
    style: str = "segments",
) -> Field[T]:
    """`also` may differ from option to option."""
    value = request.choice(name, options, default)
    buttons = [
        button(
            names(each),
            actions.into(name) | (also(each) if callable(also) else also or {}),
            value=str(each),
            aria_pressed=str(each == value).lower(),
        )
        for each in options
    ]
    return Field(value, el(f"div.{style}", buttons, key=name, role="group", aria_label=label))


def some_of(request: Request, name: str, label: str, among: Sequence[int]) -> Field[list[int]]:
    """Any of these numbers."""
    chosen = [each for each in request.numbers(name, among[-1] + 1) if each in among]
    buttons = [
        button(
            str(number),
            actions.toggle(name, [str(number)], separator=","),
            aria_pressed=str(number in chosen).lower(),
        )
        for number in among
    ]
    group = el("div.pills.places", buttons, role="group", aria_label=label)
    return Field(chosen, labelled(label, group) if len(among) > 1 else None)


def switch(
    request: Request,
    name: str,
    label: str,
    default: bool = False,
    about: str | None = None,
    *,
    forced: bool | None = None,
) -> Field[bool]:
    value = request.flag(name, default) if forced is None else forced
    box = el(
        "input",
        type="checkbox",
        shows=str(int(value)),
        action=actions.into(name),
        disabled=forced is not None,
    )
    return Field(value, el("label.switch", box, label, key=name, title=about))


def slider(key: str, label: str, among: Sequence[Any], value: object, action: Action) -> Node:
    """It reports while it is dragged."""
    handle = el(
        "input",
        type="range",
        max=len(among) - 1,
        shows=str(among.index(value)),
        action=action | {"among": list(map(str, among))},
        aria_label=label,
        aria_valuetext=str(value),
    )
    return el("label.slider", el("span", label), handle, el("output", str(value)), key=key)


def number(request: Request, name: str, label: str, among: range, default: int) -> Field[int]:
    value = request.number(name, among[0], among[-1], default)
    return Field(value, slider(name, label, among, value, actions.into(name)))


def text_box(
    name: str,
    label: str,
    default: str = "",
    *,
    suggestion: Any = None,
    also: Action | None = None,
    style: str = "",
    lines: bool = False,
    on_enter: Action | None = None,
) -> Node:
    """The browser fills it from the address, so no answer can overwrite what is being typed.

    A `suggestion` is shown in the empty box, and becomes the visitor's only if they edit it.
    With `lines`, Enter begins a new line.
    """
    box = el(
        "textarea",
        name=name,
        rows=1,
        data_lines=lines,
        data_enter=on_enter and json.dumps(on_enter),
        data_default=default,
        action=actions.into(name) | (also or {}),
        aria_label=label,
        placeholder=" " if suggestion is not None else label,
        autocomplete="off",
        autocapitalize="off",
        spellcheck="false",
    )
    offered = suggestion is not None and el("span.suggestion", suggestion)
    return el(f"div.box.{style}", box, offered, key=name, title=offered and label)


def whole_number_box(
    request: Request, name: str, label: str, among: range, default: int
) -> Field[int]:
    """If its text is no such number, it says which one stands in."""
    value = request.number(name, among[0], among[-1], default)
    try:
        fits = int(request.get(name, str(default))) == value
    except ValueError:
        fits = False
    told = t("whole_number", least=among[0], most=among[-1], value=value)
    problem = not fits and el("span.notice.warning", told, role="status", key=f"{name}-problem")
    return Field(
        value, labelled(label, text_box(name, label, str(default), style="short"), problem)
    )


def link(
    label: str, page: str, values: Mapping[str, object], shared: Mapping[str, str], style: str = ""
) -> Node:
    """To a page with just these values, and those `shared` ones that this page has."""
    dropped = {name: None for name in SHARED if name not in shared}
    action = actions.go(page) | actions.START_OVER | actions.put(dropped | dict(values))
    path = "./" if page == "overview" else page
    return el(f"a.{style}", label, href=f"{path}?{urlencode({**shared, **values})}", action=action)


def undo_and_redo() -> Node:
    """The browser works them, from its history of the address."""
    buttons = [
        el(
            "button",
            sign,
            type="button",
            data_travel=way,
            aria_label=t(way),
            title=t(keys),
        )
        for way, keys, sign in (("undo", "undo.keys", "↶"), ("redo", "redo.keys", "↷"))
    ]
    return el("div.segments.travel", buttons, key="travel")


def hint(text: str) -> Node:
    return menu("hint", "?", text, style="menu.hint")
