"""One sentence, its class and three maps."""

import streamlit as st

from ..components.mount import slot, title
from ..strings import t
from .sentence import sentence_row


def view() -> None:
    left, right = st.columns([2, 1], gap="medium")
    with left:
        title(t("overview.title"), t("overview.subtitle"))
        sentence_row()
        slot("options", "invitation")
    with right:
        slot("verdict")
    slot("maps")
