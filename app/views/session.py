"""What Streamlit's session keeps, and its two widgets that report an action."""

import secrets
from collections.abc import Callable
from typing import Any

import streamlit as st

from attn_core.tables.archives import zipped

from .. import uploads
from ..state.actions import Action
from ..state.desk import Desk


def desk() -> Desk:
    if "desk" not in st.session_state:
        st.session_state.desk = Desk()
    return st.session_state.desk


def handed(name: str) -> Any:
    """The scene's part of this name, if it is one for Streamlit to draw."""
    return st.session_state.handed.parts.get(name)


def act(action: Action) -> None:
    """The browser carries it out, once, and asks for the scene again."""
    st.session_state.action = action | {"id": secrets.token_hex(4)}


def uploads_so_far() -> int:
    return st.session_state.get("uploads", 0)


def uploader(
    label: str, got: Callable[[str, bytes], Action], suffix: str | None = None, folder: bool = False
) -> None:
    """It empties itself after each file, which `got` puts on the desk. A folder comes as a zip."""
    state = st.session_state
    key = f"upload-{uploads_so_far()}-{folder}"

    def receive() -> None:
        if not (given := state[key]):
            return
        state.uploads = uploads_so_far() + 1
        if folder:
            files = [(file.name, uploads.taken(file)) for file in given]
            act(got(given[0].name.partition("/")[0], zipped(files)))
        else:
            act(got(given.name, uploads.taken(given)))

    st.file_uploader(
        label,
        type=suffix,
        accept_multiple_files="directory" if folder else False,
        key=key,
        on_change=receive,
    )
