"""A file as sentences to step through."""

from collections.abc import Iterator
from itertools import chain, islice

import regex

from .grid import MAX_ROWS, too_large
from .table import Dataset

_CLOSERS = r"""["'”’」』）)]*"""
_ABBREVIATION = r"(?<!\b(?:Mr|Mrs|Ms|Dr|Prof|St|vs|No|e\.g|i\.e|[A-Z])|^\s*\d{1,3})"
_END = regex.compile(
    rf"[\r\n\u2028\u2029]+|[。！？][。！？]*+{_CLOSERS}"
    rf"|(?<![.!?])(?:{_ABBREVIATION}\.|[!?])[.!?]*+{_CLOSERS}"
    rf"(?=[\t\p{{Zs}}]++[\"“‘(]?[\p{{Lu}}\p{{Han}}])",
    regex.MULTILINE,
)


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
    start = 0
    for end in chain((match.end() for match in _END.finditer(text)), [len(text)]):
        if sentence := text[start:end].strip():
            yield sentence
        start = end
