"""A passage, a question, and where the answer came from."""

import streamlit as st

from ..components.mount import slot


def view() -> None:
    slot("prompt", "problem", "answer")
    for name, column in zip(("passage", "test"), st.columns([3, 2]), strict=True):
        with column:
            slot(name)
    slot("map")
