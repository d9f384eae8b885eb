"""The page of a whole file."""

import streamlit as st

from ..components.mount import card, slot, title
from ..scenes.dataset.source import other_file
from ..state.actions import Action
from ..state.desk import Upload
from ..strings import t
from .session import desk, handed, uploader, uploads_so_far
from .tables import table


def view() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        title(t("dataset.title"), t("dataset.subtitle"))
        if handed("uploader") == "folded":
            # A new key closes it after each file, or it would cover the results.
            with (
                st.popover(t("dataset.another"), key=f"another-{uploads_so_far()}"),
                st.container(width=360),
            ):
                _uploader()
                slot("close")
    with st.container():
        if handed("uploader") == "open":
            left, right = st.columns([3, 2])
            with left, card("yours"):
                title(t("dataset.yours"))
                _uploader()
                slot("forms")
            with right, card("example"):
                slot("example")
    slot("settings", "problem", "status", "words")
    left, right = st.columns([2, 1], gap="medium")
    with left:
        slot("filters")
        with st.container():
            table("table")
        slot("count")
    with right:
        slot("summary")


def _uploader() -> None:
    folder = st.toggle(t("dataset.folder"), key="folder")
    uploader(t("dataset.upload.folder" if folder else "dataset.upload"), _opened, folder=folder)


def _opened(name: str, content: bytes) -> Action:
    desk().dataset = Upload(name, content)
    return other_file()
