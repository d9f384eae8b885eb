"""Which tokens make up a sentence."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import chain, groupby

import regex

from .tokens import Axis
from .wrapping import unwrapped

_TITLES = "mr|mrs|ms|dr|prof|st|mt|vs|cf|e\\.g|i\\.e"  # a name or an example follows
_BEFORE_A_NUMBER = (
    "no|nos|fig|figs|eq|vol|ch|sec|art|p|pp|ca|est|tel|ext|rs"
    "|jan|feb|mar|apr|jun|jul|aug|sep|sept|oct|nov|dec"
)
# These end a sentence only if a capital follows.
_SHORTENED = (
    "etc|al|approx|incl|esp|resp|viz|inc|ltd|co|corp|bros|jr|sr|dept|univ|govt|ave|rd|blvd"
    "|mins?|hrs?|ft|lbs?|oz|tsp|tbsp|sq|ph\\.d|(?:\\p{L}\\.){1,4}\\p{L}|\\p{L}"
)
_WORD = r"(?<![\w'’.])"  # where one begins
_CLOSERS = r"""["'”’」』）)]*+"""
_THEN = r"\s++[\"“‘(\[]?"
_NOT_LAST = rf"(?<!{_WORD}(?i:{_TITLES})|\b[A-Z]|(?:^\s*|[:;]\s)\d{{1,3}})"  # or an item's number
_END = regex.compile(
    rf"[\r\n\u2028\u2029]+|[。！？][。！？]*+{_CLOSERS}"
    rf"|(?<![.!?])(?=[.!?])(?:"
    # Before a capital, nearly any stop ends a sentence.
    rf"(?:{_NOT_LAST}\.|[!?])[.!?]*+{_CLOSERS}(?={_THEN}[\p{{Lu}}\p{{Han}}])"
    # Before a small letter or a number, it may also be part of one: "Why?" she said... at 5 p.m.
    rf"|(?:{_NOT_LAST}(?<!{_WORD}(?i:{_SHORTENED}))"
    rf"(?!(?<={_WORD}(?i:{_BEFORE_A_NUMBER}))\.\s*\d)\.{_CLOSERS}|[!?]++)"
    rf"(?={_THEN}[\p{{L}}\p{{N}}\p{{Sc}}]))",
    regex.MULTILINE,
)


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """Each has no space around it.

    It ends at sentence-final punctuation, or at a line break that does not merely wrap a line.
    """
    start, text = 0, unwrapped(text)
    for end in chain((match.end() for match in _END.finditer(text)), [len(text)]):
        if sentence := text[start:end].lstrip():
            yield end - len(sentence), start + len(text[start:end].rstrip())
        start = end


def group_sentences(axis: Axis) -> list[range]:
    """Token positions, a range for each sentence and for each stretch of special tokens."""
    tokens, groups = axis.tokens, []
    for _, found in groupby(range(len(axis)), lambda at: tokens[at].typed or tokens[at].kind):
        stretch = list(found)
        if tokens[stretch[0]].typed:
            groups += _sentences_in(axis, stretch)
        else:
            groups.append(stretch)
    return [range(group[0], group[-1] + 1) for group in groups]


def _sentences_in(axis: Axis, stretch: list[int]) -> list[list[int]]:
    """By itself, so that a chat's template has no say in how a message is split."""
    first = min(axis.tokens[at].start for at in stretch)
    text = axis.text[first : max(axis.tokens[at].end for at in stretch)]
    starts = [first + start for start, _ in sentence_spans(text)]

    def sentence(position: int) -> int:
        # By its last character, since a piece may begin with the space before its word.
        return max(1, bisect_right(starts, axis.tokens[position].end - 1))

    return [list(group) for _, group in groupby(stretch, sentence)]
