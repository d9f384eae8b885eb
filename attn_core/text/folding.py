"""Bring the many ways of typing one thing to one form, and remember where each character was."""

import unicodedata
from functools import cache, lru_cache
from typing import NamedTuple

import opencc
import regex

_GRAPHEME = regex.compile(r"\X")
_EMOJI = regex.compile(r"[\p{Extended_Pictographic}\p{Regional_Indicator}]")
_INVISIBLE = regex.compile(r"[\p{Cc}\p{Cf}\p{Cs}\p{Variation_Selector}]")
_HAN = regex.compile(r"\p{Han}")
_LONGEST_ACRONYM = 5
_LOOKALIKES = str.maketrans("‘’´ʼ`“”「」『』–—妳", '\'\'\'\'\'""""""--你')


class Folded(NamedTuple):
    text: str
    spans: list[tuple[int, int]]  # for each character of `text`, its place in the original


def fold(text: str, *, keep_style: bool = False, copying: bool = False) -> Folded:
    """Fold full-width forms, Traditional characters, curly quotes and emoji variants.

    What a model only reads also loses its capitals and gets one space before each word and none
    before punctuation, so that `Good,but` equals `good , but`. What a model must write keeps both:
    pass `keep_style`.

    A model that is `copying` names from one language to the other must meet them in one spelling:
    with their capitals, and with a space before them in Chinese too.
    """
    shouted = len(text) > _LONGEST_ACRONYM and text.isupper() and not _HAN.search(text)
    keep_case = keep_style or (copying and not shouted)
    characters: list[str] = []
    spans: list[tuple[int, int]] = []
    previous, gap = "", True
    for match in _GRAPHEME.finditer(text):
        for character in _fold_grapheme(match.group(), keep_case):
            if character == " ":
                gap = True
                continue
            kind = _kind(character)
            if character == "'" and previous == "letter" and not gap:
                kind = "apostrophe"
            if copying and previous == "han" and kind in ("letter", "digit"):
                gap = True
            if gap if keep_style else _wants_space(previous, kind, gap):
                characters.append(" ")
                spans.append((match.start(), match.start()))
            characters.append(character)
            spans.append(match.span())
            previous, gap = kind, False
    return Folded("".join(characters), spans)


def simplified(text: str) -> str:
    """Traditional characters as Simplified ones, one for one, so that offsets hold."""
    return "".join(_to_simplified().convert(character)[:1] or character for character in text)


def _wants_space(previous: str, kind: str, gap: bool) -> bool:
    if kind in ("letter", "digit"):
        return gap or previous not in (kind, "apostrophe")
    return gap and kind == previous == "han"


@lru_cache(maxsize=1 << 16)
def _fold_grapheme(grapheme: str, keep_case: bool) -> str:
    if grapheme.isspace():
        return " "
    if _EMOJI.match(grapheme) and grapheme[0] not in "‼⁉":
        return grapheme[0]  # without skin tones and joined parts: one emoji, one token
    folded = unicodedata.normalize("NFKC", grapheme.translate(_LOOKALIKES)).translate(_LOOKALIKES)
    folded = _INVISIBLE.sub("", folded)
    if _HAN.search(folded):
        folded = simplified(folded)
    return folded if keep_case else folded.lower()


@lru_cache(maxsize=1 << 16)
def _kind(character: str) -> str:
    if _HAN.match(character):
        return "han"
    if character.isdecimal():
        return "digit"
    return "letter" if unicodedata.category(character)[0] in "LM" else "other"


@cache
def _to_simplified() -> opencc.OpenCC:
    return opencc.OpenCC("t2s")
