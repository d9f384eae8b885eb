"""What Streamlit's session keeps, and its two widgets that report an action."""

import secrets
import zlib
from collections.abc import Callable
from typing import Any

import streamlit as st

from attn_core.tables.archives import zipped

from .. import uploads
from ..nodes import Column, Table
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


def table(name: str) -> None:
    shown: Table | None = handed(name)
    if shown is None:
        return
    state, cells = st.session_state, {each: column.cells for each, column in shown.columns.items()}
    first = next(iter(cells.values()))
    key = f"{name}-{zlib.crc32(ascii(first).encode())}"  # a selection must not outlive its rows

    def clicked() -> None:
        # Streamlit also reports a selection again after a run that was not told of it.
        for cell in state[key].selection.cells:
            if state.get("clicked") != (key, cell):
                state.clicked = key, cell
                act(shown.clicked(cell[0]))

    st.dataframe(
        cells,
        hide_index=True,
        column_config={each: _style(column) for each, column in shown.columns.items()},
        key=key,
        on_select=clicked,
        selection_mode="single-cell",
        height=shown.height if len(first) > 10 else "content",
        placeholder="",
    )


def _style(column: Column) -> Any:
    shared: dict[str, Any] = {"label": column.title, "help": column.help, "width": column.width}
    if column.bar:
        return st.column_config.ProgressColumn(**shared, format=column.form, max_value=100)
    if column.form:
        return st.column_config.NumberColumn(**shared, format=column.form)
    return st.column_config.Column(**shared)
