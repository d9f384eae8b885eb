"""Masks side by side."""

import streamlit as st

from ..components.mount import slot
from ..strings import t
from .sentence import sentence_row


def view() -> None:
    sentence_row()
    slot("comparisons", "settings")
    slot("experiment", "experiment-sweep", "panels", "sweep", "links", "notes")
    st.expander(t("syntax")).markdown(t("syntax.table"))
