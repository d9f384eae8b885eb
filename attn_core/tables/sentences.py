"""A file as sentences to step through."""

from collections.abc import Iterator
from itertools import chain, islice

from ..text.sentences import sentence_spans
from .grid import MAX_ROWS, too_large
from .table import Dataset


def sentences_of(dataset: Dataset) -> list[str]:
    """A table's texts stay whole. A plain line is split at sentence-final punctuation."""
    if not dataset.table.grid.lines:
        return list(map(one_line, dataset.texts))
    found = list(islice(chain.from_iterable(map(_split, dataset.texts)), MAX_ROWS + 1))
    if len(found) > MAX_ROWS:
        raise too_large(f"{MAX_ROWS:,} sentences", f"{MAX_ROWS:,} 个句子")
    return found


def one_line(text: str) -> str:
    return " ".join(text.strip().splitlines())


def _split(text: str) -> Iterator[str]:
    return (text[start:end] for start, end in sentence_spans(text))
