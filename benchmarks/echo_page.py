"""The least that a Streamlit page can do with a keystroke."""

import streamlit as st

st.text(st.text_input("Text", live="150ms"))
