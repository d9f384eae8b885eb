"""A file as sentences to step through."""

from itertools import islice

from ..text.sentences import sentence_spans
from .grid import check_size, limit
from .table import Dataset


def sentences_of(dataset: Dataset) -> list[str]:
    """A table's texts stay whole. A plain line is split at sentence-final punctuation."""
    if dataset.table.grid.form != "lines":
        return list(map(one_line, dataset.texts))
    split = (text[start:end] for text in dataset.texts for start, end in sentence_spans(text))
    found = list(islice(split, limit("sentences") + 1))
    check_size(sentences=len(found))
    return found


def one_line(text: str) -> str:
    return " ".join(text.strip().splitlines())
