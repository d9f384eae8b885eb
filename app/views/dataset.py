"""The page of a whole file."""

import streamlit as st

from ..components.mount import slot
from .tables import table


def view() -> None:
    slot("top", "settings", "problem", "status", "words")
    left, right = st.columns([2, 1], gap="medium")
    with left:
        slot("filters")
        with st.container():
            table("table")
        slot("count")
    with right:
        slot("summary")
