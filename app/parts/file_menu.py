"""The File menu beside the text box: sentences to step through, or a saved trace."""

from collections.abc import Callable

import streamlit as st

from attn_core import InputError
from attn_core.tables import table
from attn_core.tables.sentences import sentences_of
from attn_core.trace import TRACE_SUFFIX, trace_from

from .. import settings
from ..strings import t
from . import notices, upload
from .upload import Upload

SetText = Callable[[str], None]


def file_menu(set_text: SetText) -> None:
    state = st.session_state

    def got(name: str, content: bytes) -> None:
        if name.lower().endswith(TRACE_SUFFIX):
            state.to_trace = open_trace(name, content)
        else:
            _open(Upload(name, content), set_text)

    with settings.popover(t("file.open"), "file-menu") as shown:
        if shown:
            _contents(got, set_text)
    if state.pop("to_trace", False):
        st.switch_page(state.pages["trace"])


def _contents(got: Callable[[str, bytes], None], set_text: SetText) -> None:
    with st.container(width=480):
        upload.uploader("upload", t("file.label"), [*table.SUFFIXES, TRACE_SUFFIX], got)
        notices.line(upload.limits(), quiet=True)
        if file := st.session_state.get("stepped_file"):
            upload.how_it_was_read(file)
            upload.overrides(file, lambda anew: _open(anew, set_text), labels=False)


def open_trace(name: str, content: bytes) -> bool:
    try:
        st.session_state.saved_trace = name, trace_from(content)
    except InputError as error:
        st.session_state.file_problem = error.detached()
        return False
    st.session_state.pop("file_problem", None)
    st.session_state.settings.pop("trace", None)
    return True


def file_bar(set_text: SetText) -> None:
    """What went wrong with the file, or else the way through its sentences."""
    state = st.session_state
    if problem := state.get("file_problem"):
        notices.refusal(problem)
    elif state.get("sentences"):
        _stepper(len(state.sentences), lambda number: _go_to(number, set_text))


def _open(file: Upload, set_text: SetText) -> None:
    """The sentences of an earlier file stay until this one has been read."""
    state = st.session_state
    state.stepped_file, state.file_problem = file, file.problem
    if file.dataset:
        try:
            state.sentences = sentences_of(file.dataset)
        except InputError as error:
            state.file_problem = error.detached()
        else:
            _go_to(1, set_text)


def _close() -> None:
    for name in ("stepped_file", "sentences", "file_problem"):
        st.session_state.pop(name, None)


def _go_to(number: int, set_text: SetText) -> None:
    state = st.session_state
    state.sentence_number = min(max(number, 1), len(state.sentences))
    set_text(state.sentences[state.sentence_number - 1])


def _stepper(count: int, go_to: Callable[[int], None]) -> None:
    number = st.session_state.sentence_number
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            t("previous"),
            key="previous-sentence",
            on_click=go_to,
            args=[number - 1],
            disabled=number == 1,
        )
        settings.widget(
            st.number_input,
            "sentence",
            number,
            go_to,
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
            on_click=go_to,
            args=[number + 1],
            disabled=number == count,
        )
        st.button(t("file.close"), on_click=_close, type="tertiary")
        upload.how_it_was_read(st.session_state.stepped_file)
