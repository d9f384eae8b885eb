"""The cells of an .xlsx or .xls workbook."""

import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any

import xlrd
from openpyxl.reader.excel import SHARED_STRINGS, ExcelReader
from openpyxl.utils.escape import unescape
from openpyxl.xml.functions import iterparse

from .cells import as_cell
from .grid import MB, Grid, Row, check_size, chosen_sheet, collect, unless_damaged

_STORED_VALUE = re.compile(rb"</f><v>([^<]+)")  # of a formula

Values = Iterable[Sequence[Any]]
Sheets = dict[str, tuple[bool, Callable[[], Values]]]  # whether it is visible, and its rows


class _Reader(ExcelReader):  # type: ignore[misc]
    def read_strings(self) -> None:
        """openpyxl's own undoes one of the escapes, so that a typed `_x0041_` would become A."""
        part = self.package.find(SHARED_STRINGS)
        for _, node in iterparse(self.archive.open(part.PartName[1:])) if part else ():
            if node.tag.endswith("}si"):
                runs = node.findall("{*}t") + node.findall("{*}r/{*}t")
                self.shared_strings.append("".join(run.text or "" for run in runs))
                node.clear()


def read_workbook(content: bytes, sheet: str | None) -> Grid:
    """Without a `sheet`, the visible one that holds the most: the first is often a cover."""

    def fullness(name: str) -> tuple[bool, int]:
        visible, values = sheets[name]
        return visible, sum(map(any, _rows(islice(values(), 200))))

    with unless_damaged("Excel"), warnings.catch_warnings(action="ignore"):  # of styles
        sheets = _xlsx(content) if content.startswith(b"PK") else _xls(content)
        sheet = chosen_sheet(list(sheets), sheet, fullness)
        return Grid(collect(_rows(sheets[sheet][1]())), sheet=sheet, sheets=list(sheets))


def _xlsx(content: bytes) -> Sheets:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        # zipfile never unpacks more of a part than its entry declares.
        check_size(unpacked=sum(part.file_size for part in archive.infolist()) / MB)
        # A script saves the text `=)` as a formula, with no value or 0, for Excel to calculate.
        blanks = {b"0"} if b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml") else set()
        parts = (archive.read(n) for n in archive.namelist() if n.startswith("xl/worksheets/"))
        calculated = any(set(_STORED_VALUE.findall(part)) - blanks for part in parts)

    def values(sheet: Any) -> Values:
        sheet.reset_dimensions()  # some programs declare them wrongly
        for row in sheet.values:
            yield [unescape(value) if isinstance(value, str) else value for value in row]

    book = _Reader(io.BytesIO(content), read_only=True, data_only=calculated, keep_links=False)
    book.read()
    return {s.title: (s.sheet_state == "visible", partial(values, s)) for s in book.wb.worksheets}


def _xls(content: bytes) -> Sheets:
    def value(cell: Any) -> Any:
        if cell.ctype == xlrd.XL_CELL_DATE:
            return xlrd.xldate_as_datetime(cell.value, book.datemode)
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value]
        return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value

    def values(sheet: Any) -> Values:
        return (list(map(value, row)) for row in sheet.get_rows())

    book = xlrd.open_workbook(file_contents=content, ragged_rows=True, logfile=io.StringIO())
    return {s.name: (not s.visibility, partial(values, s)) for s in book.sheets()}


def _rows(values: Values) -> Iterator[Row]:
    """Empty rows at the end are left out: formatting a whole column makes a million of them."""
    empty = cells = 0
    for number, each in enumerate(values):
        cells += len(each)
        check_size(rows=number // 2, cells=cells)  # bounds the work on cells that hold nothing
        row = list(map(as_cell, each))
        while row and not row[-1]:
            row.pop()
        if row:
            yield from ([] for _ in range(empty))
            yield row
        empty = 0 if row else empty + 1
