"""A visitor's settings: read from their link, changed by widgets, written back to the URL.

They are kept as the strings that the URL holds, and checked each time that they are read, so a
link with a wrong value falls back to the default. Each page has its own, apart from SHARED.
"""

import math
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import streamlit as st

SHARED = ("text", "lang", "unit", "own", "tokenizer", "labels", "pair")
MAX_URL_VALUE = 2000  # characters: more than a model reads, and less than a server refuses

T = TypeVar("T")
Number = TypeVar("Number", int, float)


def begin() -> None:
    state = st.session_state
    if "settings" not in state:
        linked = st.query_params.to_dict()
        state.settings = {"": {name: linked.pop(name) for name in SHARED if name in linked}}
        state.linked, state.shown = linked, {}
    state.read, state.suggested, state.folded = {}, {}, False


def enter(page: str) -> None:
    st.session_state.page = page
    st.session_state.settings.setdefault(page, st.session_state.pop("linked", {}))


def get(name: str) -> str | None:
    st.session_state.read[name] = True
    return _home(name).get(name, st.session_state.suggested.get(name))


def suggest(values: Mapping[str, object]) -> None:
    """Other defaults for the rest of this run. The visitor's own choices still come first."""
    st.session_state.suggested = {name: str(value) for name, value in values.items()}


def put(**values: object) -> None:
    """None returns a setting to its default."""
    for name, value in values.items():
        if value is None:
            _home(name).pop(name, None)
        else:
            _home(name)[name] = str(int(value) if isinstance(value, bool) else value)


def forget(*names: str) -> None:
    put(**dict.fromkeys(names))


def forget_on_every_page(*names: str) -> None:
    for page in st.session_state.settings.values():
        for name in names:
            page.pop(name, None)


def start_over(**values: object) -> None:
    """Return the page to its defaults, but for these values."""
    st.session_state.settings[st.session_state.page] = {}
    put(**values)


def start_over_on(page: str, **values: object) -> None:
    st.session_state.settings[page] = {name: str(value) for name, value in values.items()}


def start_over_everywhere() -> None:
    st.session_state.settings = {"": st.session_state.settings[""]}


def in_use() -> dict[str, str]:
    """The settings that this run read and that are not at their default: the page's link."""
    values = {name: _home(name).get(name) for name in st.session_state.read}
    return {name: value[:MAX_URL_VALUE] for name, value in values.items() if value is not None}


def read_choice(name: str, options: Sequence[T], default: T) -> T:
    stored = get(name)
    return next((option for option in options if str(option) == stored), default)


def read_number(name: str, least: Number, most: Number, default: Number) -> Number:
    try:
        value = type(default)(get(name) or "")
        return min(most, max(least, value)) if math.isfinite(value) else default
    except (ValueError, OverflowError):
        return default


def read_flag(name: str, default: bool = False) -> bool:
    return bool(read_choice(name, (0, 1), int(default)))


def redraw_all() -> None:
    """As a callback, it reruns the whole page even if a keystroke arrives with its change."""


@contextmanager
def popover(label: str, key: str) -> Iterator[bool]:
    """Says whether it is open. Closed, its widgets give their values without being drawn."""
    box = st.popover(label, key=key, on_change=redraw_all)
    st.session_state.folded = not box.open
    try:
        with box:
            yield bool(box.open)
    finally:
        st.session_state.folded = False


def widget(
    draw: Callable[..., Any],
    key: str,
    value: T,
    changed: Callable[[Any], None],
    /,
    *arguments: Any,
    **options: Any,
) -> T:
    """Draw a widget that shows `value` and reports the user's changes. It holds no state itself."""
    state = st.session_state
    if state.folded:
        return value
    key = f"w-{key}"
    # Setting an unchanged value would send it to the browser, over newer keystrokes.
    if key not in state or state[key] != value:
        state[key] = value

    state.shown[key] = value

    def report() -> None:
        # Streamlit also calls this for a widget that has just left the page, with its old value.
        if state[key] != state.shown[key]:
            state.shown[key] = state[key]
            changed(state[key])

    draw(*arguments, key=key, on_change=report, **options)
    return value


def choice(
    name: str,
    label: str,
    options: Sequence[T],
    default: T,
    names: Callable[[T], str] = str,
    *,
    draw: Callable[..., Any] = st.selectbox,
    resets: Sequence[str] = (),
    **style: Any,
) -> T:
    """`resets` names the settings that lose their meaning when this one changes."""
    value = read_choice(name, options, default)
    return pick(name, label, options, value, _storing(name, resets), names, draw=draw, **style)


def pick(
    key: str,
    label: str,
    options: Sequence[T],
    value: T,
    changed: Callable[[T], None],
    names: Callable[[T], str] = str,
    *,
    draw: Callable[..., Any] = st.selectbox,
    **style: Any,
) -> T:
    """A choice whose value is not a setting of its own, but derived from others."""
    shown = {option: names(option) for option in options}
    if draw is st.selectbox:
        style.setdefault("filter_mode", None)
    elif value is not None:
        style.setdefault("required", True)
    # The browser knows an option by its name, so other names make another widget.
    key = f"{key}-{zlib.crc32(repr(shown).encode())}"
    return widget(draw, key, value, changed, label, options, format_func=shown.get, **style)


def segments(
    name: str,
    label: str,
    options: Sequence[T],
    default: T,
    names: Callable[[T], str] = str,
    **style: Any,
) -> T:
    return choice(name, label, options, default, names, draw=st.segmented_control, **style)


def slider(name: str, label: str, least: int, most: int, default: int, **style: Any) -> int:
    value = read_number(name, least, most, default)
    return widget(st.slider, name, value, _storing(name), label, least, most, **style)


def switch(
    name: str,
    label: str,
    default: bool = False,
    *,
    draw: Callable[..., Any] = st.toggle,
    **style: Any,
) -> bool:
    return widget(draw, name, read_flag(name, default), _storing(name), label, **style)


def optional_text(name: str, label: str) -> str:
    """A box that is empty by default, and shows its label as the placeholder."""
    return widget(
        st.text_input,
        name,
        get(name) or "",
        lambda value: put(**{name: value or None}),
        label,
        placeholder=label,
        label_visibility="collapsed",
        live="300ms",
        autocomplete="off",
    )


def _storing(name: str, resets: Sequence[str] = ()) -> Callable[[Any], None]:
    def store(value: Any) -> None:
        forget(*resets)
        put(**{name: value})

    return store


def _home(name: str) -> dict[str, str]:
    return st.session_state.settings["" if name in SHARED else st.session_state.page]
