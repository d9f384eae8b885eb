"""The text box, with its examples."""

import json

import streamlit as st

from attn_core.assets import ASSETS
from attn_core.text.folding import fold

from .. import live, settings
from ..strings import language, t
from . import notices, own_model
from .file_menu import file_bar, file_menu

EXAMPLES: dict[str, list[str]] = json.loads((ASSETS / "examples.json").read_text(encoding="utf-8"))
_ABOUT_ONE_TEXT = ("target", "step", "row", "column", "from", "to", "class", "edit")


def sentence_box() -> str:
    if (text := settings.get("text")) is None:
        # Stored, so that it survives a change of language and a link shows the same sentence.
        settings.put(text=(text := EXAMPLES[language()][0]))
    with st.container(horizontal=True, vertical_alignment="center"):
        settings.widget(
            st.text_input,
            "text",
            text,
            _typed,
            t("sentence.label"),
            placeholder=t("sentence.label"),
            label_visibility="collapsed",
            live="150ms",
            autocomplete="off",
        )
        _examples()
        file_menu(set_text)
    with st.empty():
        file_bar(set_text)
    with st.container():
        own_model.inputs()
    return text


def is_blank(text: str) -> bool:
    """If so, the page says what to do instead."""
    if blank := _blank(text):
        notices.notice(t("sentence.prompt"))
    return blank


def set_text(text: str) -> None:
    settings.put(text=text)
    settings.forget_on_every_page(*_ABOUT_ONE_TEXT)
    st.session_state.pop("file_problem", None)


def _typed(text: str) -> None:
    only_the_text = not _blank(text) and not st.session_state.get("file_problem")
    set_text(text)
    if only_the_text:
        live.typed(text)


def _blank(text: str) -> bool:
    return not fold(text.strip()[:1000]).text


def _examples() -> None:
    ours_first = sorted(EXAMPLES, key=lambda code: code != language())
    st.menu_button(
        t("sentence.examples"),
        [example for code in ours_first for example in EXAMPLES[code]],
        key="example",
        on_click=lambda: set_text(st.session_state.example),
    )
