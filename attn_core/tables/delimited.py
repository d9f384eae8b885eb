"""The cells of a text file: a table, a label and a text on each line, or just a text on each."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from operator import itemgetter

from ..errors import InputError
from . import names
from .grid import Grid, Row, check_size, collect, filled, limit, usual, with_newlines
from .labelled_lines import read_labelled_lines

# space: a label, then the text. none: one text a line.
SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "space": " ", "none": ""}

DETECTED = ("\t", "_!_", "|||", ",", ";", "|")
FULL_WIDTH = ("，", "；")  # so common in prose that only a header in the first line tells them
_RARE_IN_PROSE = DETECTED[:3]
_EXCEL_HINT = re.compile(r'"?sep=([,;\t|])"?[,;\t|]*\n')
_STAND_IN = "\ud800"  # for a separator that is not one character long; no text holds it

csv.field_size_limit(max(csv.field_size_limit(), limit("characters")))


def read_delimited(text: str, is_csv: bool, separator: str | None) -> Grid:
    text = with_newlines(text)
    if hint := _EXCEL_HINT.match(text):
        text, separator = text[hint.end() :], hint[1] if separator is None else separator
    # Without quotes every line is a row, so they need not be parsed to be counted.
    check_size(lines=text.count("\n"), rows=('"' not in text) * text.count("\n") - 1)
    lines, told = text.removesuffix("\n").split("\n"), separator is not None
    by_header = False
    if separator is None:
        separator, by_header = _detect(text.lstrip("\n")[:1_000_000].split("\n"), is_csv)
    # R puts spaces between its cells too, and quotes around them.
    spaced = separator == " " and not text.startswith('"')
    if (spaced or not (told or by_header)) and (labelled := read_labelled_lines(lines, told)):
        return labelled
    # Excel quotes a single column too, and gives it a header.
    if not separator and (told or not (is_csv or names.is_text_name(lines[0]))):
        return Grid(collect([line] for line in lines), form="lines")
    check_size(cells=text.count(separator or _STAND_IN))
    grid = Grid([], separator=separator or None)
    grid.rows = collect(_rows(lines, separator or _STAND_IN, grid.counts))
    if separator and _has_row_numbers(grid.rows[:200], lines[:2]):
        grid.rows[0].insert(0, "")
    return grid


def _has_row_numbers(rows: list[Row], lines: list[str]) -> bool:
    """R numbers its rows, and gives that column no name. Unquoted, it parts its cells by tabs."""
    if not (body := [row for row in rows[1:] if filled(row)]) or not filled(header := rows[0]):
        return False
    numbers = {row[0] for row in body if len(row) == len(header) + 1 and row[0].isdecimal()}
    unnamed = "\t" in lines[-1] and header[0] and not names.hints_at(header[0], names.NO_LABEL)
    as_r_writes = (unnamed or lines[-1].startswith('"')) and any(row[-1] for row in body)
    return bool(as_r_writes) and len(numbers - {"0"}) > 0.9 * len(body)


def _detect(lines: list[str], is_csv: bool) -> tuple[str, bool]:
    """The separator, and whether a header of known names gave it. That wins over any guess."""

    def fit(separator: str) -> tuple[bool, float]:
        rows = list(islice(filter(filled, _rows(lines, separator, Counter())), 200)) or [[""]]
        width, count = usual(map(len, rows))
        could_be = separator in (DETECTED if is_csv else _RARE_IN_PROSE)
        heads = rows[: 1 if separator in FULL_WIDTH else 20]
        if any(filled(row) > 1 and names.known(row) > (not could_be) for row in heads):
            return True, count / len(rows)
        regular = width > 1 and (count >= 0.6 * len(rows) or count == len(rows) - 1 > 0)
        indented = not is_csv and 2 * sum(filled(row) > 1 for row in rows) <= len(rows)
        fits = could_be and regular and not (indented or _is_prose(rows, separator))
        return False, fits * count / len(rows)

    (named, share), best = max(((fit(s), s) for s in DETECTED + FULL_WIDTH), key=itemgetter(0))
    first = lines[0].split()  # unlike `review text`, `label text` is two names
    if not named and 0 < sum(map(names.is_text_name, first)) < names.known(first) == len(first):
        return " ", True
    if not named and names.is_text_name(lines[0]):
        return "", True
    return best if named or share else "", named


def _is_prose(rows: list[Row], separator: str) -> bool:
    """Sentences that each happen to hold a comma: a space follows it, and then no label."""
    later = [cell for row in rows for cell in row[1:]]
    wordy = all(cell.startswith(" ") and len(cell.split()) > 1 for cell in later)
    begun = not any(row[0].isalnum() for row in rows)
    return separator in ",;" and wordy and begun and len(set(later)) == len(later)


def _rows(lines: list[str], separator: str, counts: Counter[str]) -> Iterator[Row]:
    """A line whose quotes do not pair up is read as it stands, so it swallows no other row."""
    # A header typed with a space after each separator says that the rows have one too.
    starts = (line.split(separator, 99) for line in lines[:20])
    header = next((row for row in starts if len(row) > 1 and names.known(row)), ["", ""])
    spaced = all(cell.startswith(" ") for cell in header[1:])
    mark = separator if len(separator) == 1 and separator not in '"\r\n' else _STAND_IN
    done = read_again = 0
    while done < len(lines):
        start = done
        rest = (lines[at].replace(separator, mark) + "\n" for at in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=mark, strict=True, skipinitialspace=spaced)
        try:
            for row in reader:
                done = start + reader.line_num
                yield row if mark == separator else [c.replace(mark, separator) for c in row]
        except csv.Error as error:
            read_again += start + reader.line_num - done
            if read_again > 5 * len(lines) + 20_000:
                raise InputError(
                    f"Many quotes in the file never close, as on line {done + 1:,}. "
                    "Save it again as CSV.",
                    f"文件中有许多引号没有闭合，例如第 {done + 1:,} 行。请重新另存为 CSV。",
                ) from error
            yield lines[done].split(separator)
            counts["stray_quotes"] += 1
            done += 1
