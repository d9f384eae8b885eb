"""The row with the sentence and the File menu."""

import streamlit as st

from attn_core.trace import TRACE_SUFFIX

from ..components.mount import slot
from ..controls import files
from ..state import actions
from ..state.actions import Action
from ..state.desk import Upload
from ..strings import t
from .session import desk, uploader


def sentence_row() -> None:
    with st.container(horizontal=True, key="sentence"):
        slot("sentence")
        with st.popover(t("file.open")), st.container(width=480):
            uploader(t("file.label"), _opened)
            st.caption(files.limits())
            slot("file")
    slot("under-sentence", "problem")


def _opened(name: str, content: bytes) -> Action:
    if not name.lower().endswith(TRACE_SUFFIX):
        return desk().step_through(Upload(name, content))
    return actions.go("trace") | actions.START_OVER if desk().open_trace(name, content) else {}
