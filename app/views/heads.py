"""All heads, one head, and their table."""

import streamlit as st

from ..components.mount import card, slot
from .sentence import sentence_row
from .tables import table


def view() -> None:
    sentence_row()
    slot("settings")
    for names in (("all", "one"), ("effects", "pair")):
        for name, column in zip(names, st.columns(2), strict=True):
            with column, card(name):
                slot(name)
    slot("over-table")
    table("table")
    slot("experiments")
