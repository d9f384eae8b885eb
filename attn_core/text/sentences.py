"""Which tokens make up a sentence."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import chain, groupby

import regex

from .tokens import Axis

_CLOSERS = r"""["'”’」』）)]*"""
_ABBREVIATION = r"(?<!\b(?:Mr|Mrs|Ms|Dr|Prof|St|vs|No|e\.g|i\.e|[A-Z])|^\s*\d{1,3})"
_END = regex.compile(
    rf"[\r\n\u2028\u2029]+|[。！？][。！？]*+{_CLOSERS}"
    rf"|(?<![.!?])(?:{_ABBREVIATION}\.|[!?])[.!?]*+{_CLOSERS}"
    rf"(?=[\t\p{{Zs}}]++[\"“‘(]?[\p{{Lu}}\p{{Han}}])",
    regex.MULTILINE,
)


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """Each ends at a line break or at sentence-final punctuation, and has no space around it."""
    start = 0
    for end in chain((match.end() for match in _END.finditer(text)), [len(text)]):
        if sentence := text[start:end].lstrip():
            yield end - len(sentence), start + len(text[start:end].rstrip())
        start = end


def group_sentences(axis: Axis) -> list[range]:
    """Token positions, a range for each sentence and for each stretch of special tokens."""
    starts = [start for start, _ in sentence_spans(axis.text[: axis.characters_read])]

    def sentence(position: int) -> int | str:
        token = axis.tokens[position]
        # By its last character, since a piece may begin with the space before its word.
        return max(1, bisect_right(starts, token.end - 1)) if token.typed else token.kind

    groups = (list(group) for _, group in groupby(range(len(axis)), sentence))
    return [range(group[0], group[-1] + 1) for group in groups]
