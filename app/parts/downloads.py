"""Buttons that save a table."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from attn_core.tables import spreadsheets

from ..strings import t


def downloads(
    name: str, header: Sequence[str], rows: Callable[[], spreadsheets.Rows], fits_excel: bool = True
) -> None:
    """The file is made on the click."""

    def content(suffix: str) -> bytes:
        return spreadsheets.table_bytes(suffix, header, rows())

    for suffix in spreadsheets.SUFFIXES:
        refused = suffix == ".xlsx" and not fits_excel
        st.download_button(
            t(f"download{suffix}"),
            partial(content, suffix),
            file_name=name + suffix,
            on_click="ignore",
            disabled=refused,
            help=t("download.too_long") if refused else None,
        )
