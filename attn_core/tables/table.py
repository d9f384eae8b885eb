"""The one reader behind every upload and command: a user's file as texts and their labels."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import islice

import regex

from ..errors import InputError, listed
from . import columns, names
from .charsets import check_unbroken
from .formats import Choices, read_grid
from .grid import Grid, Row, Unsure, filled, usual
from .labels import label_key

NO_COLUMN = "none"

_VISIBLE = regex.compile(r"[^\s\p{Cc}\p{Cf}\p{Variation_Selector}]")


@dataclass
class Table:
    """A file's rows and what was found out about them."""

    grid: Grid
    choices: Choices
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
    # Rows left out (title, empty, no_text, repeated_header) or mended (surplus), and the like.
    counts: Counter[str] = field(default_factory=Counter)

    def cell(self, column: int, text: int) -> str:
        return row[column] if column < len(row := self.rows[text]) else ""

    def cells(self, column: int) -> list[str]:
        return [self.cell(column, text) for text in range(len(self.rows))]

    @property
    def labels_in_doubt(self) -> bool:
        """Whether their column is named for something else than sentiment, as `offensive` is."""
        return not self.table.choices.label and names.names_a_question(self.label_column or "")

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
    return Table(grid, choices, header, titles, *candidates, None if pair is None else titles[pair])


def dataset_of(table: Table) -> Dataset:
    """Needs one text column. Between several label columns it takes none."""
    if len(candidates := table.text_candidates) != 1:
        among = listed(candidates or table.columns)
        said = "The text could be in" if candidates else "Found no text in the columns"
        zh = f"文本可能在 {among} 中的任何一列" if candidates else f"在 {among} 中没有找到文本"
        raise Unsure(f"{said} {among}. Choose the text column.", f"{zh}。请选择文本列。", "text")
    grid, labels = table.grid, table.label_candidates
    dataset = Dataset(table, candidates[0], labels[0] if len(labels) == 1 else None)
    text = table.columns.index(dataset.text_column)
    label = table.columns.index(dataset.label_column) if dataset.label_column else None
    header = grid.rows[table.header - 1] if table.header else None
    width = len(header) if header else usual(filter(None, map(len, grid.rows)))[0]
    spellings: dict[str, str] = {}
    key_of = cache(label_key)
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
        key = key_of(cell)
        dataset.labels.append(spellings.setdefault(key, key if key.isdecimal() else cell) or None)
    broken = sum(each.count("\ufffd") for each in dataset.texts)
    dataset.counts += grid.counts + Counter({"broken": broken})
    if not dataset.texts:
        raise _no_text()
    if not grid.encoding:  # Parquet may hold bare bytes
        check_unbroken("".join(dataset.texts[: columns.SAMPLE]), "utf-8")
    elif grid.separator and table.choices.separator is None:
        _check_separator(dataset, width)
    return dataset


def _check_separator(dataset: Dataset, width: int) -> None:
    """A guess that fails most rows was wrong."""
    mark, unsplit = dataset.table.grid.separator, sum(len(row) == 1 < width for row in dataset.rows)
    if 2 * (dataset.counts["surplus"] + unsplit) > len(dataset.texts):
        raise Unsure(
            f"Split at {mark!r}, most rows do not have the header's {width} cells. Mend the header "
            "or the rows, or choose the separator. Missing cells then count as empty, and extra "
            "ones join the text. With none, each line is one text.",
            f"按 {mark!r} 分隔时，大多数行的单元格数与表头的 {width} 个不符。请修正表头或这些行，"
            "或者选定分隔符：缺少的单元格算作空白，多出的并入文本；也可以选“每行一条”。",
            "separator",
        )


def _left_out(row: Row, above_header: bool, header: Row | None, text: int) -> str | None:
    if text < len(row) and _VISIBLE.search(row[text]) and not above_header:
        # Files joined end to end repeat their header. In a single column, that is a text.
        return "repeated_header" if row == header and len(row) > 1 else None
    return "empty" if not filled(row) else "title" if above_header else "no_text"


def _no_text() -> InputError:
    return InputError("The file holds no text. Choose another.", "文件里没有文字，请换一个。")
