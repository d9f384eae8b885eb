"""A file as sentences to step through."""

from collections.abc import Iterator
from itertools import chain, islice

from ..text.sentences import sentence_spans
from .grid import check_size, limit
from .table import Dataset


def sentences_of(dataset: Dataset) -> list[str]:
    """A table's texts stay whole. A plain line is split at sentence-final punctuation."""
    if dataset.table.grid.form != "lines":
        return list(map(one_line, dataset.texts))
    found = list(islice(chain.from_iterable(map(_split, dataset.texts)), limit("sentences") + 1))
    check_size(sentences=len(found))
    return found


def one_line(text: str) -> str:
    return " ".join(text.strip().splitlines())


def _split(text: str) -> Iterator[str]:
    return (text[start:end] for start, end in sentence_spans(text))
