"""The one reader behind every upload and command: a user's file as texts and their labels."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

import regex

from ..errors import InputError, listed
from . import columns
from .formats import Choices, read_grid
from .grid import Grid, Row, filled
from .labels import label_key

NO_COLUMN = "none"

_VISIBLE = regex.compile(r"[^\s\p{Cc}\p{Cf}\p{Variation_Selector}]")


@dataclass
class Table:
    """A file's rows and what was found out about them."""

    grid: Grid
    header: int  # as in Choices
    columns: list[str]
    text_candidates: list[str]  # one, unless the file is ambiguous
    label_candidates: list[str]
    pair_column: str | None  # the second sentence of each row


@dataclass
class Dataset:
    table: Table
    text_column: str
    label_column: str | None
    texts: list[str] = field(default_factory=list)
    labels: list[str | None] = field(default_factory=list)  # one spelling of each
    rows: list[Row] = field(default_factory=list)  # each text's cells
    # Rows left out (title, empty, no_text, repeated_header) or mended (surplus), and the grid's.
    counts: Counter[str] = field(default_factory=Counter)

    def cell(self, column: int, text: int) -> str:
        return row[column] if column < len(row := self.rows[text]) else ""

    def cells(self, column: int) -> list[str]:
        return [self.cell(column, text) for text in range(len(self.rows))]

    @cached_property
    def pairs(self) -> list[str] | None:
        column = self.table.pair_column
        return self.cells(self.table.columns.index(column)) if column else None


def read_dataset(content: bytes, name: str, choices: Choices = Choices()) -> Dataset:  # noqa: B008
    return dataset_of(read_table(content, name, choices))


def read_table(content: bytes, name: str, choices: Choices) -> Table:
    grid = read_grid(content, name, choices)
    numbered = ((number, row) for number, row in enumerate(grid.rows, start=1) if filled(row))
    sample = dict(islice(numbered, columns.SAMPLE))
    if not sample:
        raise _no_text()
    header = 0 if grid.names else choices.header
    if header is None:
        index = None if grid.form == "lines" else columns.find_header(list(sample.values()))
        header = 0 if index is None else list(sample)[index]
    if not 0 <= header <= len(grid.rows):
        raise InputError(
            f"The header cannot be row {header}: the file has {len(grid.rows):,} rows.",
            f"表头不可能在第 {header} 行：文件只有 {len(grid.rows):,} 行。",
        )
    # From all over the file, since many are sorted by their label.
    body = grid.rows[header :: max(1, (len(grid.rows) - header) // columns.SAMPLE)]
    body = [row for row in body if filled(row)] or [r for n, r in sample.items() if n > header]
    given = grid.names or (grid.rows[header - 1] if header else [])
    found = columns.columns_of(given, body)
    titles = [column.name for column in found]

    def told(choice: str) -> list[int]:
        return [] if choice == NO_COLUMN else [columns.chosen(titles, choice)]

    labels, pairs = (told(NO_COLUMN if c is None else c) for c in (choices.label, choices.pair))
    texts = columns.text_candidates(found)
    texts = [index for index in texts if index not in labels + pairs] or texts
    if choices.text is not None:
        texts = [columns.chosen(titles, choices.text)]
    text = texts[0] if len(texts) == 1 else None
    pair = pairs[0] if pairs else None
    if choices.pair is None and text is not None:
        pair = columns.pair_of(found, text)
    if choices.label is None:  # a surplus cell is no column of labels
        labels = columns.label_candidates(found[: len(given) or None], (text, pair))
    candidates = [titles[i] for i in texts], [titles[i] for i in labels]
    return Table(grid, header, titles, *candidates, None if pair is None else titles[pair])


def dataset_of(table: Table) -> Dataset:
    """Needs one text column. Between several label columns it takes none."""
    if len(candidates := table.text_candidates) != 1:
        if not candidates:
            raise InputError(
                f"Found no text in the columns {listed(table.columns)}. "
                "Choose the text column, or another file.",
                f"在 {listed(table.columns)} 中没有找到文本。请选择文本列，或换个文件。",
            )
        raise InputError(
            f"The text could be in {listed(candidates)}. Choose the text column.",
            f"文本可能在 {listed(candidates)} 中的任何一列。请选择文本列。",
        )
    grid, labels = table.grid, table.label_candidates
    dataset = Dataset(table, candidates[0], labels[0] if len(labels) == 1 else None)
    text = table.columns.index(dataset.text_column)
    label = table.columns.index(dataset.label_column) if dataset.label_column else None
    header = grid.rows[table.header - 1] if table.header else None
    width = len(header) if header else _usual_width(grid.rows)
    spellings: dict[str, str] = {}
    keys: dict[str, str] = {}
    for number, row in enumerate(grid.rows, start=1):
        if number == table.header:
            continue
        if grid.separator and text < width and filled(row[width:]) and number > table.header:
            # The text held a separator, and was not quoted.
            end = text + len(row) - width + 1
            row = [*row[:text], grid.separator.join(row[text:end]), *row[end:]]
            dataset.counts["surplus"] += 1
        if reason := _left_out(row, number < table.header, header, text):
            dataset.counts[reason] += 1
            continue
        dataset.texts.append(row[text])
        dataset.rows.append(row)
        cell = row[label].strip() if label is not None and label < len(row) else ""
        if cell not in keys:
            keys[cell] = label_key(cell)
            spellings.setdefault(keys[cell], keys[cell] if keys[cell].isdecimal() else cell)
        dataset.labels.append(spellings[keys[cell]] or None)
    dataset.counts += grid.counts
    if not dataset.texts:
        raise _no_text()
    return dataset


def _left_out(row: Row, above_header: bool, header: Row | None, text: int) -> str | None:
    if text < len(row) and _VISIBLE.search(row[text]) and not above_header:
        # Files joined end to end repeat their header. In a single column, that is a text.
        return "repeated_header" if row == header and len(row) > 1 else None
    return "empty" if not filled(row) else "title" if above_header else "no_text"


def _usual_width(rows: Sequence[Row]) -> int:
    return Counter(len(row) for row in rows if row).most_common(1)[0][0]


def _no_text() -> InputError:
    return InputError("The file holds no text. Choose another.", "文件里没有文字，请换一个。")
