"""The pages about one sentence."""

import streamlit as st

from attn_core.trace import TRACE_SUFFIX

from ..components.mount import card, slot, title
from ..controls import files
from ..state import actions
from ..state.actions import Action
from ..state.desk import Upload
from ..strings import t
from .session import desk, handed, table, uploader


def overview() -> None:
    left, right = st.columns([2, 1], gap="medium")
    with left:
        title(t("overview.title"), t("overview.subtitle"))
        _sentence()
        slot("options", "invitation")
    with right:
        slot("verdict")
    slot("maps")


def compare() -> None:
    _sentence()
    slot("comparisons", "settings", "panels", "links", "sweep", "notes")
    st.expander(t("syntax")).markdown(t("syntax.table"))


def steps() -> None:
    _sentence()
    slot("settings")
    with st.container(horizontal=True, key="steps"):
        with card("diagram"):
            slot("diagram")
        with st.container(horizontal=True, key="opened"):
            with card("stage"):
                slot("stage")
                with st.container():
                    if formula := handed("formula"):
                        st.latex(formula)
                slot("explanation")
            with card("values"):
                slot("values")


def classify() -> None:
    title(t("classify.title"), t("classify.subtitle"))
    _sentence()
    slot("settings", "models", "why", "what-if")


def translate() -> None:
    _sentence()
    slot("settings", "translation")


def heads() -> None:
    _sentence()
    slot("settings")
    for names in (("all", "one"), ("effects", "pair")):
        for name, column in zip(names, st.columns(2), strict=True):
            with column, card(name):
                slot(name)
    slot("over-table")
    table("table")
    slot("experiments")


def _sentence() -> None:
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
