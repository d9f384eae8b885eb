"""The model's diagram, and the stage that is open."""

import streamlit as st

from ..components.mount import card, slot
from .sentence import sentence_row
from .session import handed


def view() -> None:
    sentence_row()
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
