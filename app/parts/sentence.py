"""The text box, with its examples and its file of sentences."""

import json

import streamlit as st

from attn_core import InputError
from attn_core.assets import ASSETS
from attn_core.files.sentences import MAX_MEGABYTES, read_sentences
from attn_core.text.folding import fold

from .. import settings
from ..strings import language, t
from . import notices, own_model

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
            _set_text,
            t("sentence.label"),
            placeholder=t("sentence.label"),
            label_visibility="collapsed",
            live="150ms",
            autocomplete="off",
        )
        _examples()
        with st.popover(t("file.open")):
            st.file_uploader(
                t("file.label", limit=MAX_MEGABYTES),
                type="txt",
                key="upload",
                on_change=_read_upload,
            )
    with st.empty():
        if problem := st.session_state.get("file_problem"):
            notices.refusal(problem)
        elif st.session_state.get("sentences"):
            _stepper(st.session_state.sentences)
    with st.container():
        own_model.inputs()
    return text


def is_blank(text: str) -> bool:
    """If so, the page says what to do instead."""
    blank = not fold(text.strip()[:1000]).text
    if blank:
        notices.notice(t("sentence.prompt"))
    return blank


def _set_text(text: str) -> None:
    settings.put(text=text)
    settings.forget_on_every_page(*_ABOUT_ONE_TEXT)
    st.session_state.pop("file_problem", None)


def _examples() -> None:
    ours_first = sorted(EXAMPLES, key=lambda code: code != language())
    st.menu_button(
        t("sentence.examples"),
        [example for code in ours_first for example in EXAMPLES[code]],
        key="example",
        on_click=lambda: _set_text(st.session_state.example),
    )


def _read_upload() -> None:
    state = st.session_state
    if state.upload is None:
        return _close_file()
    try:
        state.sentences = read_sentences(state.upload.getvalue())
    except InputError as error:
        state.file_problem = error
    else:
        _go_to(1)


def _close_file() -> None:
    st.session_state.pop("sentences", None)
    st.session_state.pop("file_problem", None)


def _go_to(number: int) -> None:
    state = st.session_state
    state.sentence_number = min(max(number, 1), len(state.sentences))
    _set_text(state.sentences[state.sentence_number - 1])


def _stepper(sentences: list[str]) -> None:
    number, count = st.session_state.sentence_number, len(sentences)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            t("previous"),
            key="previous-sentence",
            on_click=_go_to,
            args=[number - 1],
            disabled=number == 1,
        )
        settings.widget(
            st.number_input,
            "sentence",
            number,
            _go_to,
            t("file.number"),
            1,
            count,
            label_visibility="collapsed",
            width=90,
        )
        st.text(t("file.count", count=count), width="content")
        st.button(
            t("next"),
            key="next-sentence",
            on_click=_go_to,
            args=[number + 1],
            disabled=number == count,
        )
        st.button(t("file.close"), on_click=_close_file, type="tertiary")
