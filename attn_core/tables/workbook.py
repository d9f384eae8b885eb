"""The cells of an .xlsx workbook."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from ..errors import InputError, quoted
from .grid import MAX_UNPACKED_MEGABYTES, Grid, Row, as_cell, check_size, collect, too_large

_SAMPLE = 200  # rows of each sheet
_FORMULA = re.compile(rb"</f>(<v>[^<])?")  # and the start of its stored value


def read_workbook(content: bytes, sheet: str | None) -> Grid:
    """Without a `sheet`, the visible one that holds the most: the first is often a cover."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            # zipfile never unpacks more of a part than its entry declares.
            if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_MEGABYTES * 2**20:
                limit = f"{MAX_UNPACKED_MEGABYTES} MB"
                raise too_large(f"{limit} when unpacked", f"解压后 {limit} 的上限")
            # A script that saves the text `=)` writes a formula without a value. That is the text.
            parts = (name for name in archive.namelist() if name.startswith("xl/worksheets/"))
            formulas = (found for name in parts for found in _FORMULA.finditer(archive.read(name)))
            calculated = any(found[1] for found in formulas)
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions that we skip
            book = openpyxl.load_workbook(
                io.BytesIO(content), read_only=True, data_only=calculated, keep_links=False
            )
            sheets = {each.title: each for each in book.worksheets}
            sheet = _fullest(sheets) if sheet is None else _named(sheet, sheets)
            return Grid(collect(_rows(sheets[sheet])), sheet=sheet, sheets=list(sheets))
    except InputError:
        raise
    except Exception as error:  # a damaged part can fail in zipfile, the XML parser or openpyxl
        raise InputError(
            "This is not an Excel workbook, or it is damaged. Save it again as .xlsx or .csv.",
            "这不是 Excel 工作簿，或者文件已损坏。请重新另存为 .xlsx 或 .csv。",
        ) from error


def _fullest(sheets: dict[str, Any]) -> str:
    def fullness(name: str) -> tuple[bool, int]:
        rows = _rows(sheets[name], _SAMPLE) if len(sheets) > 1 else ()
        return sheets[name].sheet_state == "visible", sum(map(any, rows))

    return max(sheets, key=fullness)


def _named(name: str, sheets: dict[str, Any]) -> str:
    if name not in sheets:
        raise InputError(
            f"The workbook has no sheet {quoted(name)}. It has {', '.join(map(quoted, sheets))}.",
            f"工作簿中没有工作表 {quoted(name)}。它有 {'、'.join(map(quoted, sheets))}。",
        )
    return name


def _rows(sheet: Any, most: int | None = None) -> Iterator[Row]:
    """Empty rows at the end are left out: formatting a whole column makes a million of them."""
    sheet.reset_dimensions()  # some programs declare them wrongly
    empty = cells = 0
    for number, values in enumerate(sheet.iter_rows(max_row=most, values_only=True)):
        cells += len(values)
        check_size(number // 2, 0, cells)  # bounds the work on cells that are only formatted
        row = [_cell(value) for value in values]
        while row and not row[-1]:
            row.pop()
        if not row:
            empty += 1
            continue
        yield from ([] for _ in range(empty))
        yield row
        empty = 0


def _cell(value: object) -> str:
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        value = value.date()
    return as_cell(unescape(value) if isinstance(value, str) and "_x" in value else value)
