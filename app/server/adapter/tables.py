"""A scene's table, drawn by Streamlit.

Streamlit reports a selection that changes, and no click. So after each click the selection moves
to the row's marker: the same cell can be clicked again, and the arrow keys go on from there.
"""

import secrets
import zlib
from dataclasses import dataclass
from typing import Any

import streamlit as st

from ...controls.nodes import Column, Table

MARKER = "opened"  # the first column

Cell = tuple[int, str]  # the row's number before any sorting, and the column's name


@dataclass
class Selection:
    cell: Cell | None = None  # as far as we know
    is_new: bool = False  # the visitor chose it, and the scene has not answered yet
    among: int = 0  # a checksum of the cells
    last_set: Cell | None = None


def table(name: str, shown: Table) -> None:
    contents = [column.cells for column in shown.columns.values()]
    marks = ["▶" * (row == shown.opened) for row in range(len(contents[0]))]
    columns = {MARKER: Column("", marks, width=32), **shown.columns}
    key = f"{name}-{_checksum(contents[0])}"  # other rows start unsorted, and at the top
    state = st.session_state
    selection: Selection = state.setdefault(f"selection-{name}", Selection())

    def clicked() -> None:
        cell = next(iter(state[key].selection.cells), None)
        # Streamlit also reports a selection again after a run that was not told of it.
        if cell and cell != selection.cell:
            selection.is_new = True
            # The browser carries it out, once, and asks for the scene again.
            state.action = shown.clicked(cell[0]) | {"id": secrets.token_hex(4)}
        selection.cell = cell

    among, cell = _checksum(contents), selection.cell
    if cell and selection.is_new:
        cell = cell[0], MARKER
    elif cell and not (among == selection.among and cell[0] == shown.opened):
        cell = None  # its row is no longer the open one
    if cell != selection.cell:
        # The browser ignores a selection that equals the last one that it was given.
        selection.cell = selection.last_set = None if cell == selection.last_set else cell
        state[key] = {"selection": {"cells": [selection.cell] if selection.cell else []}}
    selection.is_new, selection.among = False, among

    st.dataframe(
        {each: column.cells for each, column in columns.items()},
        hide_index=True,
        column_config={each: _style(column, each == MARKER) for each, column in columns.items()},
        key=key,
        on_select=clicked,
        selection_mode="single-cell",
        height=shown.height if len(contents[0]) > 10 else "content",
        placeholder="",
    )


def _checksum(cells: object) -> int:
    return zlib.crc32(ascii(cells).encode())


def _style(column: Column, pinned: bool) -> Any:
    shared: dict[str, Any] = {"label": column.title, "help": column.help, "width": column.width}
    if column.bar:
        return st.column_config.ProgressColumn(**shared, format=column.form, max_value=100)
    if column.form:
        return st.column_config.NumberColumn(**shared, format=column.form)
    return st.column_config.Column(**shared, pinned=pinned)
