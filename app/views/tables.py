"""A scene's table, drawn by Streamlit."""

import zlib
from typing import Any

import streamlit as st

from ..nodes import Column, Table
from .session import act, handed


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
