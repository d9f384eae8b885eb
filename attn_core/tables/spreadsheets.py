"""Tables out, as CSV or .xlsx. A user's text stays text: no cell becomes a formula."""

import codecs
import csv
import io
import math
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import BinaryIO

from ..errors import InputError

SUFFIXES = (".csv", ".xlsx")
MAX_CELL_CHARACTERS, MAX_SHEET_ROWS = 32_767, 1_048_576  # Excel's

Rows = Iterable[Sequence[object]]


def write_csv(file: BinaryIO, header: Sequence[str], rows: Rows, mark: bool = True) -> None:
    """Excel needs the byte order `mark` to read Chinese."""
    file.write(codecs.BOM_UTF8 * mark)
    writer = csv.writer(codecs.getwriter("utf-8")(file, "replace"))
    writer.writerows(map(_escaped, row) for row in chain([header], rows))


def write_xlsx(file: BinaryIO, header: Sequence[str], rows: Rows, on_disk: bool = False) -> None:
    """With `on_disk`, rows pass through a temporary file instead of filling the memory."""
    import xlsxwriter

    with xlsxwriter.Workbook(file, {"constant_memory" if on_disk else "in_memory": True}) as book:
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        for number, row in enumerate(chain([header], rows)):
            if number >= MAX_SHEET_ROWS or not fits_a_sheet(row):
                raise InputError(
                    f"Row {number:,} does not fit Excel's limits of {MAX_SHEET_ROWS:,} rows and "
                    f"{MAX_CELL_CHARACTERS:,} characters a cell. Save as .csv.",
                    f"第 {number:,} 行超出了 Excel 的行数或单元格长度限制。请保存为 .csv。",
                )
            for column, cell in enumerate(map(_gap_as_none, row)):
                if isinstance(cell, str):
                    if number == 0:
                        sheet.set_column(column, column, 60 if column == 0 else len(cell) + 6)
                    sheet.write_string(number, column, cell, None if number else bold)
                else:
                    sheet.write(number, column, cell)


def table_bytes(suffix: str, header: Sequence[str], rows: Rows) -> bytes:
    file = io.BytesIO()
    (write_xlsx if suffix == ".xlsx" else write_csv)(file, header, rows)
    return file.getvalue()


def fits_a_sheet(cells: Iterable[object]) -> bool:
    return all(len(cell) <= MAX_CELL_CHARACTERS for cell in cells if isinstance(cell, str))


def _escaped(cell: object) -> object:
    if isinstance(cell, str):
        return "'" + cell if cell.startswith(("=", "+", "-", "@")) else cell
    return _gap_as_none(cell)


def _gap_as_none(cell: object) -> object:
    return None if isinstance(cell, float) and not math.isfinite(cell) else cell
