"""Words that a visitor hid by a click. The address names the words, so they survive an edit.

`hide2=boring@41` is the "boring" that begins nearest to character 41. The browser moves that
number along as the text before it changes, which tells two equal words apart.
"""

from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

import regex

from attn_core.text.tokens import Axis, Token
from attn_core.text.words import group_words, merge

MOST_HIDDEN = 512

_ITEM = regex.compile(r"(.+?)(?:@(\d{1,7}))?")
_TO_ESCAPE = regex.compile(r"[\s%]")
_SPELLED = regex.compile(r"[[\p{L}\p{N}]--\p{Han}]{2}", regex.V1)  # Chinese has no spaces


class Word(NamedTuple):
    token: Token
    positions: range  # of its pieces

    @property
    def item(self) -> str:
        """As the address lists it, with spaces between."""
        spelled = _TO_ESCAPE.sub(lambda match: _escaped(match[0]), self.token.label)
        return f"{spelled}@{self.token.start if self.token.typed else self.positions.start}"


def words_of(axis: Axis) -> list[Word]:
    groups = group_words(axis)
    return list(map(Word, merge(axis, groups).tokens, groups))


def spelling(item: str) -> str:
    return unquote(match[1]) if (match := _ITEM.fullmatch(item)) else item


def locate(listed: str, axis: Axis) -> dict[str, frozenset[int]]:
    """For each item, the positions of its pieces: none, if the word is not there."""
    found = {}
    for match in filter(None, map(_ITEM.fullmatch, listed.split()[:MOST_HIDDEN])):
        places, near = dict(_occurrences(unquote(match[1]), axis)), int(match[2] or 0)
        nearest = min(places, key=lambda start: abs(start - near), default=0)
        found[match[0]] = places.get(nearest, frozenset())
    return found


def _occurrences(word: str, axis: Axis) -> Iterator[tuple[int, frozenset[int]]]:
    for position, token in enumerate(axis.tokens):
        if not token.typed and token.label == word:
            yield position, frozenset([position])
    text, start = axis.text[: axis.characters_read], -1
    while (start := text.find(word, start + 1)) >= 0:
        end = start + len(word)
        edges = text[max(0, start - 1) : start + 1] * (start > 0), text[end - 1 : end + 1]
        if not any(map(_SPELLED.fullmatch, edges)):  # or it is only a part of a longer word
            overlap = (each.typed and each.start < end and start < each.end for each in axis.tokens)
            yield start, frozenset(position for position, hit in enumerate(overlap) if hit)


def _escaped(character: str) -> str:
    return "".join(f"%{byte:02X}" for byte in character.encode())
