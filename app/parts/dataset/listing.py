"""A table of the file's texts: its filter, its downloads, and the text that a click opens."""

import zlib
from collections.abc import Callable, Mapping, Sequence
from pathlib import PurePath
from typing import Any

import numpy as np
import streamlit as st

from attn_core.tables import spreadsheets
from attn_core.tables.sentences import one_line
from attn_core.trace.slices import received_by_words

from ... import runs, settings
from ...strings import t
from .. import notices, results, sentence
from ..downloads import downloads
from .source import Desk

MOST_SHOWN, LONGEST_SHOWN = 5000, 500  # rows, and characters of a text
TABLE_HEIGHT = 520
_PAGES = ("overview", "compare", "steps", "classify", "heads")
_NAMES_A_CLASS = ("prediction", "label", "first", "second")

Cell = Callable[[int], Any]  # a text's cell in one column, by the text's index
Columns = Mapping[str, Cell]


def search(desk: Desk, rows: np.ndarray) -> np.ndarray:
    """Draws the box, and keeps the rows whose text holds what it says."""
    wanted = settings.optional_text("find", t("dataset.find")).casefold()
    texts = desk.texts
    return rows[[wanted in texts[row].casefold() for row in rows]] if wanted else rows


def save(desk: Desk, name: str, columns: Columns, rows: np.ndarray) -> None:
    """All of `rows`, shown or not."""
    texts = desk.texts
    downloads(
        f"{PurePath(desk.upload.name).stem}-{name}",
        ["text", *columns],
        lambda: ([texts[row], *(cell(row) for cell in columns.values())] for row in rows),
        spreadsheets.fits_a_sheet(texts),
    )


def table(desk: Desk, columns: Columns, rows: np.ndarray, opening: Callable[[], None]) -> None:
    """`opening` prepares other pages for the text that is clicked."""
    shown = rows[:MOST_SHOWN]
    cells: dict[str, list[Any]] = {"text": [desk.texts[row][:LONGEST_SHOWN] for row in shown]}
    style: dict[str, Any] = {"text": st.column_config.TextColumn(t("dataset.text"), width="large")}
    for name, cell in columns.items():
        cells[name], title = [cell(row) for row in shown], t(f"dataset.column.{name}")
        if name.endswith("probability"):
            cells[name] = [100 * share for share in cells[name]]
            style[name] = st.column_config.ProgressColumn(
                title, format="%.1f%%", min_value=0, max_value=100, width=120
            )
        else:
            style[name] = st.column_config.Column(title)
        if name in _NAMES_A_CLASS:
            names = {label: results.label_name(label) for label in set(cells[name]) if label}
            cells[name] = [names.get(label) for label in cells[name]]
    if "correct" in cells:
        cells["correct"] = [{True: "✓", False: "✗"}.get(right) for right in cells["correct"]]
    key = f"texts-{zlib.crc32(shown.tobytes())}"  # a selection must not outlive its rows

    def clicked() -> None:
        for row, _ in st.session_state[key].selection.cells:
            desk.opened = int(shown[row])
            sentence.set_text(one_line(desk.texts[desk.opened]))
            opening()

    st.dataframe(
        cells,
        hide_index=True,
        column_config=style,
        key=key,
        on_select=clicked,
        selection_mode="single-cell",
        height=TABLE_HEIGHT if len(shown) > 14 else "content",
        placeholder="",
    )
    counted = "dataset.shown" if len(rows) > len(shown) else "dataset.rows"
    notices.line(t(counted, shown=len(shown), count=len(rows)), quiet=True)


def opened(desk: Desk, model: str, masks: Sequence[str]) -> None:
    """The clicked text under each mask, and the way to the other pages."""
    if desk.opened is None:
        return notices.notice(t("dataset.click"))
    text = desk.texts[desk.opened]
    with st.container(border=True, key="opened"):
        traces = [
            runs.run(model, text, pair=None, **({} if mask == "own" else {"mask": mask}))
            for mask in masks
        ]
        for index, (trace, mask) in enumerate(zip(traces, masks, strict=True)):
            if len(masks) > 1:
                notices.line(mask, quiet=True)
            results.outcome(trace.prediction, traces[0].prediction if index else None)
            results.tinted_words(*received_by_words(trace))
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.text(t("dataset.open_in"), width="content")
            for name in _PAGES:
                st.page_link(st.session_state.pages[name])
    return None


def label_of(labels: Sequence[str], numbers: np.ndarray) -> Callable[[int], str | None]:
    return lambda row: labels[numbers[row]] if numbers[row] >= 0 else None


def share_of(shares: np.ndarray) -> Callable[[int], float]:
    return lambda row: round(float(shares[row]), 4)


def compare_with(model: str, masks: Sequence[str]) -> Callable[[], None]:
    """Sets Compare masks to this model and these masks."""
    chosen = {f"mask{number}": mask for number, mask in enumerate(masks, start=1)}
    return lambda: settings.start_over_on(
        "compare", model=model, **(chosen | {"panels": 2} if len(masks) > 1 else {})
    )
