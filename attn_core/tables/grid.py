"""A file's cells as text, before anything is known of their meaning, and the limits on them."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal

from ..errors import InputError, listed, quoted

# Each limit, and what it counts in English and in Chinese.
LIMITS = {
    "megabytes": (100, "MB", "MB"),
    "packed": (100, "MB when unpacked", "MB（解压后）"),  # an archive's table, or its texts
    "unpacked": (400, "MB when unpacked", "MB（解压后）"),  # a workbook, a Parquet file
    "characters": (100 * 2**20, "characters", "个字符"),
    "rows": (1_000_000, "rows", "行"),
    "sentences": (1_000_000, "sentences", "个句子"),
    "lines": (5_000_000, "lines", "行"),  # a quoted cell may hold line breaks
    "columns": (1_000, "columns", "列"),
    "cells": (20_000_000, "cells", "个单元格"),
    "objects": (3_000_000, "JSON objects and lists", "个 JSON 对象和列表"),
    "files": (100_000, "files", "个文件"),
}
MB = 2**20

Row = list[str]


@dataclass
class Grid:
    rows: list[Row]  # empty ones too, so that row n of a spreadsheet is rows[n - 1]
    names: Row | None = None  # of the columns, where the format itself gives them
    form: Literal["table", "lines", "labelled_lines", "documents"] = "table"
    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None  # of a workbook, or one file of an archive
    sheets: list[str] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)  # stray_quotes, other_files


class Unsure(InputError):
    """The reader asks rather than guess. The field `choice` of `Choices` takes the answer."""

    def __init__(self, message: str, zh: str | None = None, choice: str = "encoding") -> None:
        super().__init__(message, zh)
        self.choice = choice


def limit(name: str) -> int:
    return LIMITS[name][0]


def check_size(**sizes: float) -> None:
    for name, size in sizes.items():
        most, unit, zh = LIMITS[name]
        if size > most:
            raise InputError(
                f"The file has more than {most:,} {unit}. Split it, and use one part at a time.",
                f"文件超过了 {most:,} {zh}。请把它拆开，每次使用一部分。",
            )


def collect(rows: Iterable[Row]) -> list[Row]:
    """Stops at the first row that passes a limit. A header is not one of the rows."""
    kept: list[Row] = []
    cells = characters = 0
    for row in rows:
        cells, characters = cells + len(row), characters + sum(map(len, row))
        check_size(rows=len(kept), columns=len(row), cells=cells, characters=characters)
        kept.append(row)
    return kept


def chosen_sheet(sheets: list[str], wanted: str | None, fullness: Callable[[str], Any]) -> str:
    if wanted is not None and wanted not in sheets:
        raise InputError(
            f"The file has no sheet {quoted(wanted)}. It has {listed(sheets)}.",
            f"文件中没有工作表 {quoted(wanted)}。它有 {listed(sheets)}。",
        )
    return wanted or max(sheets, key=fullness)


@contextmanager
def unless_damaged(kind: str, zh: str = "") -> Iterator[None]:
    """Each library has its own errors for a damaged file."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise InputError(
            f"This {kind} file is damaged, or has a password. Save it again, or save it as CSV.",
            f"这个 {zh or kind} 文件已损坏，或者设有密码。请重新保存，或另存为 CSV。",
        ) from error


def filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def usual(widths: Iterable[int]) -> tuple[int, int]:
    """The commonest width of a row, the greater of two as common, and how many rows have it."""
    return max(Counter(widths).items(), key=lambda each: each[::-1])


def with_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
