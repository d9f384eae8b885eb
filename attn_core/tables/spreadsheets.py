"""Tables out, as CSV or .xlsx. A user's text stays text: no cell becomes a formula."""

import codecs
import csv
import io
import math
import re
import traceback
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

from ..errors import InputError

SUFFIXES = (".csv", ".xlsx")
MAX_CELL_CHARACTERS, MAX_SHEET_ROWS = 32_767, 1_048_576  # Excel's
_FORMULA = re.compile(r"(?![-+]+\Z|-[0-9]*[.]?[0-9]+\Z)[-+=@]")  # but no mere sign or number

Rows = Iterable[Sequence[object]]


def csv_lines(header: Sequence[str], rows: Rows) -> Iterator[str]:
    """A line for each row, with its ending."""
    writer = csv.writer(line := io.StringIO())
    for row in chain([header], rows):
        writer.writerow(map(_escaped, row))
        yield line.getvalue()
        line.seek(0)
        line.truncate()


def write_csv(file: BinaryIO, header: Sequence[str], rows: Rows, mark: bool = True) -> None:
    """Excel needs the byte order `mark` to read Chinese."""
    file.write(codecs.BOM_UTF8 * mark)
    for line in csv_lines(header, rows):
        file.write(line.encode(errors="replace"))


def write_xlsx(file: BinaryIO, header: Sequence[str], rows: Rows, via: Path | None = None) -> None:
    """With `via`, rows pass through temporary files in that folder instead of filling memory."""
    import xlsxwriter

    packed = io.BytesIO()  # xlsxwriter leaves its archive open if a write to it fails
    with ExitStack() as opened:
        options: dict[str, Any] = {"in_memory": True}
        if via:
            folder = opened.enter_context(TemporaryDirectory(".part", ".", via))
            options = {"constant_memory": True, "tmpdir": folder}
        book = xlsxwriter.Workbook(packed, options)
        sheet = book.add_worksheet()
        try:
            _fill(sheet, book.add_format({"bold": True}), chain([header], rows))
            book.close()
        except BaseException as error:
            _abandon(sheet, error)
            raise
    file.write(packed.getvalue())


def _fill(sheet: Any, bold: Any, rows: Rows) -> None:
    sheet.freeze_panes(1, 0)
    for number, row in enumerate(rows):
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


def _abandon(sheet: Any, error: BaseException) -> None:
    """Close what xlsxwriter left open. The garbage collector would, with a traceback for each."""
    for file in filter(None, (sheet.fh, sheet.row_data_fh)):
        with suppress(OSError):
            file.close()
    for each in filter(None, (error, error.__context__)):
        traceback.clear_frames(each.__traceback__)  # only a frame holds the archive


def table_bytes(suffix: str, header: Sequence[str], rows: Rows) -> bytes:
    file = io.BytesIO()
    (write_xlsx if suffix == ".xlsx" else write_csv)(file, header, rows)
    return file.getvalue()


def fits_a_sheet(cells: Iterable[object]) -> bool:
    return all(len(cell) <= MAX_CELL_CHARACTERS for cell in cells if isinstance(cell, str))


def _escaped(cell: object) -> object:
    if isinstance(cell, str):
        return "'" + cell if _FORMULA.match(cell) else cell
    return _gap_as_none(cell)


def _gap_as_none(cell: object) -> object:
    return None if isinstance(cell, float) and not math.isfinite(cell) else cell
