"""A file's cells as text, before anything is known of their meaning, and the limits on them."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from ..errors import InputError

MAX_MEGABYTES = 100
MAX_UNPACKED_MEGABYTES = 400  # of a workbook
MAX_ROWS = 1_000_000
MAX_LINES = 5_000_000  # of a text file, whose quoted cells may hold line breaks
MAX_COLUMNS = 1_000
MAX_CELLS = 20_000_000

Row = list[str]


@dataclass
class Grid:
    rows: list[Row]  # empty ones too, so that row n of a spreadsheet is rows[n - 1]
    names: Row | None = None  # of the columns, where the format itself gives them
    lines: bool = False  # plain text, one text a line
    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    sheets: list[str] = field(default_factory=list)
    stray_quotes: int = 0  # rows whose quotes do not pair up, and so were kept as text


def collect(rows: Iterable[Row]) -> list[Row]:
    """Stops at the first row that passes a limit."""
    kept: list[Row] = []
    cells = 0
    for row in rows:
        kept.append(row)
        cells += len(row)
        check_size(len(kept) - 1, len(row), cells)  # a header is not one of the rows
    return kept


def check_size(rows: int, columns: int, cells: int) -> None:
    if rows > MAX_ROWS:
        raise too_large(f"{MAX_ROWS:,} rows", f"{MAX_ROWS:,} 行")
    if columns > MAX_COLUMNS:
        raise too_large(f"{MAX_COLUMNS:,} columns", f"{MAX_COLUMNS:,} 列")
    if cells > MAX_CELLS:
        raise too_large(f"{MAX_CELLS:,} cells", f"{MAX_CELLS:,} 个单元格")


def too_large(limit: str, zh: str) -> InputError:
    return InputError(
        f"The file has more than {limit}. Split it, and use one part at a time.",
        f"文件超过了 {zh}。请把它拆开，每次使用一部分。",
    )


def filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def as_cell(value: object) -> str:
    """A typed value as a spreadsheet shows it, so that every format gives the same text."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    if isinstance(value, bool):
        return str(value).upper()
    return "" if value is None else with_newlines(str(value))


def with_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
