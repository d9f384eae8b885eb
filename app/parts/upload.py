"""A file that a visitor brought, and the controls that overrule how it was read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from attn_core import InputError
from attn_core.tables import account, grid
from attn_core.tables.charsets import ENCODINGS
from attn_core.tables.delimited import SEPARATORS
from attn_core.tables.table import NO_COLUMN, Choices, Dataset, Table, dataset_of, read_table

from .. import settings
from ..strings import language, t
from . import notices

_AUTO = ""
_HEADER_ROWS = 30


@dataclass
class Upload:
    name: str
    content: bytes = field(repr=False)
    choices: Choices = field(default_factory=Choices)
    table: Table | None = None
    dataset: Dataset | None = None
    problem: InputError | None = None

    def __post_init__(self) -> None:
        try:
            self.table = read_table(self.content, self.name, self.choices)
            self.dataset = dataset_of(self.table)
        except InputError as error:
            self.problem = error.detached()


def uploader(
    key: str, label: str, suffixes: Sequence[str], got: Callable[[str, bytes], object]
) -> None:
    """It empties itself after each file, which `got` keeps, so that the file outlives the page."""
    state = st.session_state
    widget = f"{key}-{state.get('uploads', 0)}"

    def receive() -> None:
        if file := state[widget]:
            state.uploads = state.get("uploads", 0) + 1
            got(file.name, file.getvalue())

    st.file_uploader(label, type=list(suffixes), key=widget, on_change=receive)


def limits() -> str:
    return t("file.limits", megabytes=grid.MAX_MEGABYTES, rows=grid.MAX_ROWS)


def how_it_was_read(upload: Upload) -> None:
    if upload.dataset:
        form, *remarks = account.reading(upload.dataset, language())
        notices.line(" · ".join([upload.name, form, *remarks]), quiet=True)


def overrides(upload: Upload, replace: Callable[[Upload], None], labels: bool) -> None:
    """`replace` gets the file as read anew."""

    def choose(name: str, options: dict[Any, str], resets: Sequence[str] = ()) -> None:
        def store(value: Any) -> None:
            changes = dict.fromkeys(resets) | {name: None if value == _AUTO else values[value]}
            replace(Upload(upload.name, upload.content, upload.choices._replace(**changes)))

        values = {f"is {value}": value for value in options}
        current = f"is {getattr(upload.choices, name)}"
        settings.pick(
            f"file-{name}",
            t("file.labels" if name == "label" else f"file.{name}"),
            [_AUTO, *values],
            current if current in values and getattr(upload.choices, name) is not None else _AUTO,
            store,
            lambda key: options[values[key]] if key else t("file.detect"),
            width=150,
        )

    table, columns = upload.table, ("text", "label")
    with st.container(horizontal=True):
        if table and table.grid.sheets:
            choose("sheet", {name: name for name in table.grid.sheets}, ("header", *columns))
        else:
            choose("encoding", ENCODINGS, columns)
            if not upload.name.lower().endswith((".json", ".jsonl")):
                marks = {mark: t(f"file.{name}") for name, mark in SEPARATORS.items()}
                choose("separator", marks, columns)
        if table is None:
            return
        if not table.grid.names:
            rows = range(1, min(_HEADER_ROWS, len(table.grid.rows)) + 1)
            names = {0: t("file.nothing")} | {row: t("file.row", row=row) for row in rows}
            choose("header", names, columns)
        if len(table.columns) > 1:
            choose("text", {name: name for name in table.columns})
            if labels:
                choose("label", {NO_COLUMN: t("file.nothing")} | {n: n for n in table.columns})
