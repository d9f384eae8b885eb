"""The page of a saved trace."""

import streamlit as st

from attn_core.trace import TRACE_SUFFIX

from ..components.mount import slot
from ..state import actions
from ..state.actions import Action
from ..strings import t
from .session import desk, uploader


def view() -> None:
    left, right = st.columns([2, 1], gap="medium")
    with left:
        slot("about")
    with right:
        uploader(t("trace.open"), _opened, TRACE_SUFFIX)
        slot("file")
    slot("problem", "heads")


def _opened(name: str, content: bytes) -> Action:
    return actions.START_OVER if desk().open_trace(name, content) else {}
