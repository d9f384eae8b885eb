"""The cells of a .csv, .tsv or .txt file."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from ..errors import InputError
from . import names
from .grid import (
    MAX_LINES,
    MAX_MEGABYTES,
    Grid,
    Row,
    check_size,
    collect,
    filled,
    too_large,
    with_newlines,
)

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "none": ""}  # none: one text a line

_SAMPLE = 200  # rows
_EXCEL_HINT = re.compile(r'"?sep=([,;\t])"?[,;\t]*\n')
_ONE_COLUMN = "\x1f"  # a separator that no text holds

csv.field_size_limit(max(csv.field_size_limit(), MAX_MEGABYTES * 2**20))


def read_delimited(text: str, suffix: str, separator: str | None) -> Grid:
    """`separator` is a value of SEPARATORS, or None to detect it."""
    text = with_newlines(text)
    if hint := _EXCEL_HINT.match(text):
        text, separator = text[hint.end() :], hint[1] if separator is None else separator
    if (lines := text.count("\n")) > MAX_LINES:
        raise too_large(f"{MAX_LINES:,} lines", f"{MAX_LINES:,} 行")
    if '"' not in text:  # then every line is a row, and they need not be parsed to be counted
        check_size(lines - 1, 0, 0)
    table = suffix in (".csv", ".tsv")
    if separator is None:
        separator = _detect(text, "\t,;" if table else "\t", table)
        # Excel quotes a column of its own too, and gives it a header.
        quoted = table or names.is_text_name(text[:100].partition("\n")[0])
    else:
        quoted = False
    if not separator and not quoted:
        return Grid(collect([line.removesuffix("\n")] for line in _Lines(text)), lines=True)
    grid = Grid([], separator=separator or None)
    grid.rows = collect(_rows(text, separator or _ONE_COLUMN, grid))
    return grid


def _detect(text: str, candidates: str, table: bool) -> str:
    """The separator that gives a known header, or else the same number of cells in most rows."""
    text = text.lstrip("\n")[:1_000_000]
    best, found = (False, 0.0), ""
    for separator in candidates:
        rows = list(islice(filter(filled, _rows(text, separator, Grid([]))), _SAMPLE))
        if not rows:
            continue
        if any(len(row) > 1 and names.known(row) and filled(row) > 1 for row in rows[:20]):
            headed = True
        elif len(rows[0]) == 1 and names.is_text_name(rows[0][0]):
            continue  # a single column, whose texts hold this character
        else:
            headed = False
        width, count = max(Counter(map(len, rows)).items(), key=lambda each: each[::-1])
        share = count / len(rows)
        regular = width > 1 and (share >= 0.6 or count == len(rows) - 1 > 0)
        if not table:  # tabs that only indent make no table
            regular = regular and 2 * sum(filled(row) > 1 for row in rows) > len(rows)
        if (headed or (regular and not _is_prose(rows, separator))) and (headed, share) > best:
            best, found = (headed, share), separator
    return found


def _is_prose(rows: list[Row], separator: str) -> bool:
    """Sentences that each happen to hold a comma: a space follows it, and then no label."""
    later = [cell for row in rows for cell in row[1:]]
    spaced = all(cell.startswith(" ") for cell in later)
    wordy = all(len(cell.split()) > 1 for cell in later) and len(set(later)) == len(later)
    return separator != "\t" and spaced and wordy and all(not row[0].isalnum() for row in rows)


def _rows(text: str, separator: str, grid: Grid) -> Iterator[Row]:
    """A line whose quotes do not pair up is read as it stands, so it swallows no other row."""
    lines, wasted = _Lines(text), 0
    # A header typed with a space after each separator says that the rows have one too.
    starts = (line.split(separator) for line in islice(_Lines(text), 20))
    header = next((row for row in starts if len(row) > 1 and names.known(row)), None)
    spaced = header is not None and all(cell.startswith(" ") for cell in header[1:])
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=spaced)
    while lines.position < len(text):
        begin = lines.position
        try:
            row = next(reader)
        except csv.Error:
            wasted += lines.position - begin
            lines.position = begin
            row = next(lines).removesuffix("\n").split(separator)
            grid.stray_quotes += 1
        if wasted > 5 * len(text) + 100_000:
            line = text.count("\n", 0, begin) + 1
            raise InputError(
                f"Many quotes in the file never close, as on line {line:,}. Save it again as CSV.",
                f"文件中有许多引号没有闭合，例如第 {line:,} 行。请重新另存为 CSV。",
            )
        yield row


class _Lines:
    """A text's lines, with a position that can be set back."""

    def __init__(self, text: str) -> None:
        self.text, self.position = text, 0

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        start = self.position
        if start >= len(self.text):
            raise StopIteration
        self.position = self.text.find("\n", start) + 1 or len(self.text)
        return self.text[start : self.position]
