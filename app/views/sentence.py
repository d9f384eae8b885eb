"""The row with the sentence and the File menu."""

import streamlit as st

from ..components.mount import slot


def sentence_row() -> None:
    with st.container(horizontal=True, key="sentence"):
        slot("sentence")
        slot("file")
    slot("under-sentence", "problem")
