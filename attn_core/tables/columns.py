"""Find a table's header, its text column and its label column: by name, else by content."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

import regex

from ..errors import InputError, listed, quoted
from . import names
from .grid import Row, filled, usual
from .labels import label_key, names_a_feeling, polarity

SAMPLE = 2000  # rows
_HEADER_WITHIN = 20  # rows that are not empty
_LONGEST_NAME = 60  # characters
_NUMBER = regex.compile(r"[-+]?[\d.,:/ T%-]*\d[\d.,:/ Z%-]*")  # dates and times too
_FRACTION_OR_DATE = regex.compile(r"[-+]?\d*[.,]\d+(e.\d+)?$|\d+[-/:]\d+[-/:]\d")
_WORD = regex.compile(r"\p{Han}|\p{L}+")
_CODE = regex.compile(r"[!-~]*[\d_/@][!-~]*")  # an id, an address
_SENTENCE_MARK = regex.compile(r"[。！？，!]|\.$")


@dataclass(frozen=True)
class Column:
    name: str
    cells: list[str]  # a sample, without the empty ones
    rows: int  # in that sample

    @cached_property
    def lengths(self) -> list[int]:
        """The words in each different cell."""
        return [0 if _CODE.fullmatch(c) else len(_WORD.findall(c[:400])) for c in set(self.cells)]

    @property
    def wordiness(self) -> float:
        """Words in a row, on average. Repeated cells count once, so a label scores little."""
        return sum(self.lengths) / max(1, self.rows)

    @property
    def could_be_labels(self) -> bool:
        """Sentences, fractions and dates are no classes."""
        kinds = set(map(label_key, set(self.cells)))
        return fmean(map(len, kinds)) <= 40 and not any(map(_FRACTION_OR_DATE.match, kinds))

    @property
    def is_categorical(self) -> bool:
        kinds = set(self.cells)
        if not kinds or not self.could_be_labels:
            return False
        if len(self.cells) < 6 and not any(map(_NUMBER.fullmatch, kinds)):  # too few to repeat
            return all(len(kind.split()) == 1 and not _CODE.fullmatch(kind) for kind in kinds)
        return self.is_polar or 1 < len(kinds) <= len(self.cells) * 2 / 3

    @property
    def is_numeric(self) -> bool:
        return bool(self.cells) and all(map(_NUMBER.fullmatch, self.cells))

    @property
    def is_polar(self) -> bool:
        return bool(self.cells) and all(polarity(cell) is not None for cell in self.cells)


def find_header(rows: Sequence[Row]) -> int | None:
    """Its index among `rows`, none of which is empty. Rows above it are titles."""
    width, _ = usual(map(filled, rows))
    # A title fills fewer cells than the table does.
    wide = [i for i, row in enumerate(rows[:_HEADER_WITHIN]) if filled(row) >= min(2, width)]
    named = [i for i in wide if names.known(rows[i]) and not _recurs(rows[i], rows)]
    if width == 1:  # among plain texts, only the first few can be a title and a header
        named = [i for i in named if i < 4 and (len(rows) > 1 or filled(rows[i]) > 1)]
    if named:
        return max(named, key=lambda index: names.known(rows[index]))
    fullest = [i for i in wide if filled(rows[i]) + (rows[i][0] == "") >= width]
    # Unknown names: the first row as wide as the table, if it is unlike the rows below it.
    return next((i for i in fullest[:1] if _is_unlike(rows[i], rows[i + 1 :])), None)


def _recurs(row: Row, rows: Sequence[Row]) -> bool:
    """A value comes again in its column, which a name would not. A repeated header is no value."""
    return any(
        cell.strip() and cell == other
        for each in rows
        if each != row and filled(each) > 1
        for cell, other in zip(row, each, strict=False)
    )


def _is_unlike(row: Row, below: Sequence[Row]) -> bool:
    cells = [cell.strip() for cell in row]
    if not below:
        return False
    given, columns = cells[cells[0] == "" :], columns_of(cells, below)
    if len(cells) > 1 and given == list(map(str, range(len(given)))):  # pandas' own names
        return True
    if any(map(_NUMBER.fullmatch, cells)) or _recurs(row, below):
        return False
    # Words above a column of numbers are names, even `No.` or a survey's question.
    if any(
        c and len(of.cells) > 2 and of.is_numeric for c, of in zip(cells, columns, strict=False)
    ):
        return True
    if any(len(c) > _LONGEST_NAME or _SENTENCE_MARK.search(c) for c in cells):
        return False
    if any(polarity(cell) is not None for cell in cells):
        return False
    for cell, column in zip(cells, columns, strict=False):
        counts = Counter(column.cells).values()
        if cell and (column.is_numeric or column.is_polar):
            return True
        # Where every class recurs, a value seen once is a name, unless beside a sentence.
        if cell and counts and min(counts) > 1 and all(len(c.split()) <= 3 for c in cells):
            return True
    return all(len(cell.split()) <= 2 and len(cell) <= 20 for cell in cells) and any(
        names.hints_at(cell, names.TEXT) and (len(cells) > 1 or "_" in cell) for cell in cells
    )


def columns_of(header: Row, rows: Sequence[Row]) -> list[Column]:
    """A column without a name of its own goes by its number, from 1."""
    width = max([len(header), *map(len, rows)])
    given = [name.strip() for name in header] + [""] * (width - len(header))
    given = [name or str(number) for number, name in enumerate(given, start=1)]
    columns = []
    for index, name in enumerate(given):
        cells = [cell for row in rows if index < len(row) and (cell := row[index].strip())]
        name = f"{name} ({index + 1})" if name in given[:index] else name
        columns.append(Column(name, cells, len(rows)))
    return columns


def text_candidates(columns: Sequence[Column]) -> list[int]:
    """One index if the choice is clear, and none if no column holds words."""
    used = [index for index, column in enumerate(columns) if column.cells]
    if firsts := [index for index in used if pair_of(columns, index) is not None]:
        return firsts[:1]
    others = [index for index in used if names.tier(columns[index].name, names.LABEL) is None]
    if named := _by_name(columns, used, names.TEXT):
        # `content` may hold "video" or "photo", and `comments` their number.
        if (first := columns[named[0]]).is_categorical or first.is_numeric or not first.wordiness:
            least = 2 * max(1, fmean(first.lengths))
            return [i for i in others if i in named or fmean(columns[i].lengths) > least]
        return named
    if empty := _by_name(columns, list(range(len(columns))), names.TEXT):
        return empty
    wordiness = {index: columns[index].wordiness for index in others}
    if len(used) > 1:  # beside other columns, numbers and ids are not the text
        others = [index for index in others if wordiness[index]]
    hinted = [i for i in others if wordiness[i] > 1 and names.hints_at(columns[i].name, names.TEXT)]
    most = max((wordiness[index] for index in hinted or others), default=0)
    close = [index for index in hinted or others if wordiness[index] >= most / 2]
    return [index for index in close if not columns[index].is_categorical] or close


def pair_of(columns: Sequence[Column], text: int) -> int | None:
    if not (seconds := names.second_of_pair(columns[text].name)):
        return None
    return next((i for i, c in enumerate(columns) if names.plain(c.name) in seconds), None)


def label_candidates(columns: Sequence[Column], taken: Collection[int | None]) -> list[int]:
    others = {i: column for i, column in enumerate(columns) if column.cells and i not in taken}
    # A `target` may hold sentences and a `sentiment` fractions, but a `label` is meant as one.
    fit = [
        i for i, c in others.items() if c.could_be_labels or names.tier(c.name, names.LABEL) == 0
    ]
    if named := _by_name(columns, fit, names.LABEL):
        return named
    found = [
        index
        for index, column in others.items()
        if column.is_categorical and not names.hints_at(column.name, names.NO_LABEL)
    ]
    found = [index for index in found if 4 * len(columns[index].cells) >= columns[index].rows]
    hinted = [index for index in found if names.hints_at(columns[index].name, names.LABEL)]
    feelings = [index for index in found if all(map(names_a_feeling, columns[index].cells))]
    return hinted or feelings or found


def chosen(columns: Sequence[str], wanted: str) -> int:
    """A column by its name, in any case, or by its number from 1."""
    for same in (str, names.plain):
        for index, name in enumerate(columns):
            if same(name) == same(wanted):
                return index
    if wanted.isdecimal() and len(wanted) < 9 and 1 <= int(wanted) <= len(columns):
        return int(wanted) - 1
    unnamed = all(name.isdecimal() for name in columns)
    raise InputError(
        f"The file has no column {quoted(wanted)}. Its columns are {listed(columns)}."
        + " If a row names them, choose it as the header." * unnamed,
        f"文件中没有 {quoted(wanted)} 这一列。它的列有 {listed(columns)}。"
        + "如果某一行是列名，请把它选为表头。" * unnamed,
    )


def _by_name(columns: Sequence[Column], among: list[int], role: tuple[str, ...]) -> list[int]:
    # The second of two columns of one name is `text (2)`, and as good a candidate as the first.
    bare = {index: regex.sub(r" \(\d+\)$", "", columns[index].name) for index in among}
    tiers = {i: tier for i, name in bare.items() if (tier := names.tier(name, role)) is not None}
    return [index for index, tier in tiers.items() if tier == min(tiers.values())]
