"""What Streamlit's session keeps."""

import secrets
from typing import Any

import streamlit as st

from ..state.actions import Action
from ..state.tab import Tab


def tab() -> Tab:
    if "tab" not in st.session_state:
        st.session_state.tab = Tab()
    return st.session_state.tab


def handed(name: str) -> Any:
    """The scene's part of this name, if it is one for Streamlit to draw."""
    return st.session_state.handed.parts.get(name)


def act(action: Action) -> None:
    """The browser carries it out, once, and asks for the scene again."""
    st.session_state.action = action | {"id": secrets.token_hex(4)}
