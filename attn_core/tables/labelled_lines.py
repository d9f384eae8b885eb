"""Lines that hold a label and a text with only a space between them."""

import re
from collections import Counter
from functools import partial

from . import names
from .grid import Grid, Row, collect

_FASTTEXT = re.compile(r"(?<!\S)__label__(\S+?),?(?:\s+,)?(?:\s+|$)")
_CLASS = re.compile(r"[-+]?\d{1,2}|(?i:pos|neg|neu|positive|negative|neutral)")
_ANY_WORD, _SPACE = re.compile(".+"), re.compile(r"[^\S\t]+")  # a tab makes a table
_OPENERS = ("the", "a", "an", "i", "it", "this", "we", "what")
_TWO_LEVELS = re.compile(r"[A-Z]{2,}:[a-z]+")  # as in TREC's DESC:manner


def read_labelled_lines(lines: list[str], told: bool) -> Grid | None:
    """Unless `told` so, nine lines in ten must show that their first word is a label."""
    sample = [line for line in lines[:: max(1, len(lines) // 2000)] if line.strip()]

    def labelled(pattern: re.Pattern[str]) -> list[Row]:
        found = [row for line in sample if (row := _split(line, pattern))[0]]
        return found if len(found) >= 0.9 * len(sample) else []

    columns, header = ["label", "text"], lines[0].split()
    if len(header) == names.known(header) == 2 and not names.is_text_name(header[0]):
        # It may also be a heading, such as `Class feedback`, above plain sentences.
        firsts = [line.split()[0].lower() for line in sample[1:]]
        recur = 3 * len(set(firsts)) <= 2 * len(firsts) and set(firsts).isdisjoint(_OPENERS)
        if told or recur or all(map(_CLASS.fullmatch, firsts)):
            return Grid(collect(_split(line, _ANY_WORD) for line in lines), form="labelled_lines")
        return None
    if 2 * sum(bool(_FASTTEXT.search(line)) for line in sample) > len(sample):
        rows = map(_fasttext, lines)
    elif labelled(_TWO_LEVELS):
        columns.append("subclass")
        rows = map(_two_levels, lines)
    elif told or ((found := labelled(_CLASS)) and _are_classes(*zip(*found, strict=True))):
        rows = map(partial(_split, pattern=_ANY_WORD if told else _CLASS), lines)
    else:
        return None
    return Grid(collect(rows), columns, form="labelled_lines")


def _are_classes(firsts: tuple[str, ...], texts: tuple[str, ...]) -> bool:
    """Unlike those of `2 eggs`, `5 stars` or a numbered list, which belong to the text."""
    seconds = (_SPACE.split(text, maxsplit=1)[0].lower() for text in texts)
    units = Counter(word.rstrip("s.,!:") for word in seconds if word not in _OPENERS)
    is_unit = 2 * max(units.values(), default=0) > len(texts)
    begin_anew = 2 * sum(text[:1].isupper() for text in texts) > len(texts)
    no_amounts = any(first in ("0", "-1") or first.isalpha() for first in firsts)
    recur = 1 < len(set(firsts)) <= len(firsts) * 2 / 3 or set(firsts) == {"0", "1"}
    return recur and any(texts) and not is_unit and (no_amounts or begin_anew or len(texts) >= 50)


def _split(line: str, pattern: re.Pattern[str]) -> Row:
    """A line that does not begin with such a label stays whole."""
    first, *rest = _SPACE.split(line.strip(" "), maxsplit=1)
    return [first, "".join(rest)] if pattern.fullmatch(first) else ["", line]


def _two_levels(line: str) -> Row:
    first, text = _split(line, _TWO_LEVELS)
    return [first.partition(":")[0], text, first]


def _fasttext(line: str) -> Row:
    return [" ".join(_FASTTEXT.findall(line)), _FASTTEXT.sub("", line).strip()]
