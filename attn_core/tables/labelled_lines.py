"""Lines that hold a label and a text with only a space between them."""

import re
from collections import Counter

from .grid import Grid, Row, collect

_FASTTEXT = re.compile(r"(?<!\S)__label__(\S+?),?(?:\s+,)?(?:\s+|$)")
_CLASS = re.compile(r"[-+]?\d{1,2}|(?i:pos|neg|neu|positive|negative|neutral)")
_OPENERS = ("the", "a", "an", "i", "it", "this", "we", "what")
_TWO_LEVELS = re.compile(r"([A-Z]{2,}):[a-z]+")  # as in TREC's DESC:manner


def read_labelled_lines(lines: list[str], told: bool) -> Grid | None:
    """Unless `told` so, every line of a sample must show that its first word is a label."""
    sample = [line for line in lines[:: max(1, len(lines) // 2000)] if line.strip()]
    firsts, texts = zip(*map(_first_word, sample or [""]), strict=True)
    columns = ["label", "text"]
    if 2 * sum(bool(_FASTTEXT.search(line)) for line in sample) > len(sample):
        rows = map(_fasttext, lines)
    elif all(map(_TWO_LEVELS.fullmatch, firsts)):
        columns.append("subclass")
        rows = map(_two_levels, lines)
    elif told or (all(map(_CLASS.fullmatch, firsts)) and _are_classes(firsts, texts)):
        rows = map(_first_word, lines)
    else:
        return None
    return Grid(collect(rows), columns, form="labelled_lines")


def _are_classes(firsts: tuple[str, ...], texts: tuple[str, ...]) -> bool:
    """Unlike those of `2 eggs`, `5 stars` or a numbered list, which belong to the text."""
    seconds = (text.partition(" ")[0].lower() for text in texts)
    units = Counter(word.rstrip("s.,!:") for word in seconds if word not in _OPENERS)
    is_unit = 2 * max(units.values(), default=0) > len(texts)
    begin_anew = 2 * sum(text[:1].isupper() for text in texts) > len(texts)
    no_amounts = any(first in ("0", "-1") or first.isalpha() for first in firsts)
    recur = 1 < len(set(firsts)) <= len(firsts) * 2 / 3 or set(firsts) == {"0", "1"}
    return recur and not is_unit and (no_amounts or begin_anew or len(texts) >= 50)


def _first_word(line: str) -> Row:
    first, _, text = line.strip(" ").partition(" ")
    return [first, text.lstrip()]


def _two_levels(line: str) -> Row:
    first, text = _first_word(line)
    return [first.partition(":")[0], text, first]


def _fasttext(line: str) -> Row:
    return [" ".join(_FASTTEXT.findall(line)), _FASTTEXT.sub("", line).strip()]
