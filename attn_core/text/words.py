"""Which pieces make up a word."""

from collections.abc import Iterator
from dataclasses import replace

import regex
import rjieba

from .folding import simplified
from .tokens import Axis, Token

_LETTERS = r"[[\p{L}\p{M}\p{N}]--\p{Han}]+"
_RUN = regex.compile(
    rf"(?P<han>\p{{Han}}+)|\d+(?:[.,]\d+)+|{_LETTERS}(?:['’＇]{_LETTERS})*|\.+|\X", regex.V1
)


def word_starts(text: str) -> Iterator[int]:
    """Offsets at which a word, a punctuation mark or a space begins."""
    for run in _RUN.finditer(text):
        start = run.start()
        for word in rjieba.cut(simplified(run.group())) if run["han"] else [run.group()]:
            yield start
            start += len(word)


def group_words(axis: Axis) -> list[range]:
    """Token positions, a range for each word. A piece that spans two words joins them.

    A piece that is only the space before a word belongs to that word.
    """
    starts = set(word_starts(axis.text[: axis.characters_read]))
    firsts = []
    for position, token in enumerate(axis.tokens):
        previous = axis.tokens[position - 1] if position else None
        continues = (
            previous is not None
            and previous.typed
            and token.typed
            and (previous.label == " " or starts.isdisjoint(range(previous.end, token.start + 1)))
        )
        if not continues:
            firsts.append(position)
    return [range(a, b) for a, b in zip(firsts, [*firsts[1:], len(axis)], strict=True)]


def merge(axis: Axis, words: list[range]) -> Axis:
    """The same axis with one token for each word, or sentence. It is unknown if any piece is."""

    def word(pieces: tuple[Token, ...]) -> Token:
        if len(pieces) == 1:
            return pieces[0]
        if not pieces[0].typed:
            return replace(pieces[0], label=f"{pieces[0].label}…", end=pieces[-1].end)
        start = next((piece.start for piece in pieces if piece.label != " "), pieces[0].start)
        end = next((piece.end for piece in pieces[::-1] if piece.label.strip()), pieces[-1].end)
        unknown = any(piece.kind == "unknown" for piece in pieces)
        return Token(axis.text[start:end], "unknown" if unknown else "text", start, end)

    return Axis(axis.text, tuple(word(axis.tokens[w.start : w.stop]) for w in words), axis.cut)
