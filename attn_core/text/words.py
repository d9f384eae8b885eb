"""Which pieces make up a word, and where a word stands in a text."""

from collections.abc import Iterator
from dataclasses import replace

import regex
import rjieba

from .folding import simplified
from .tokens import Axis, Box, Token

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


def find_words(axis: Axis, words: str) -> list[int]:
    """The position of every token of every whole occurrence, whatever its case.

    Chinese marks no words, so there an occurrence is whole if it splits no token.
    """
    if not words.strip():
        return []
    read = axis.characters_read
    inside = {at for token in axis.tokens for at in range(token.start + 1, token.end)}
    borders = {0}
    for run in _RUN.finditer(axis.text):
        if run.start() >= read:
            break
        borders |= {run.end()} | (set(range(*run.span())) - inside if run["han"] else set())
    pattern = r"\s+".join(map(regex.escape, words.split()))
    pattern = regex.sub(r"\\?['’＇]", "['’＇]", pattern)
    found = regex.finditer(f"(?fi){pattern}", axis.text, endpos=max(borders), overlapped=True)
    spans = [each.span() for each in found if borders.issuperset(each.span())]

    def belongs(token: Token, start: int, end: int) -> bool:
        if token.typed:
            return token.start < end and start < token.end
        return start <= token.start < token.end <= end  # the word "end" is not <|im_end|>

    return [at for at, token in enumerate(axis.tokens) if any(belongs(token, *s) for s in spans)]


def merge(axis: Axis, words: list[range]) -> Axis:
    """The same axis with one token for each word, or sentence. It is unknown if any piece is."""

    def word(pieces: tuple[Token, ...]) -> Token:
        if len(pieces) == 1:
            return pieces[0]
        if (first := pieces[0].box) and (last := pieces[-1].box):
            return Token("[picture]", "patch", box=Box(*first[:2], *last[2:]))
        if not pieces[0].typed:
            return replace(pieces[0], label=f"{pieces[0].label}…", end=pieces[-1].end)
        start = next((piece.start for piece in pieces if piece.label != " "), pieces[0].start)
        end = next((piece.end for piece in pieces[::-1] if piece.label.strip()), pieces[-1].end)
        unknown = any(piece.kind == "unknown" for piece in pieces)
        return Token(axis.text[start:end], "unknown" if unknown else "text", start, end)

    return Axis(axis.text, tuple(word(axis.tokens[w.start : w.stop]) for w in words), axis.cut)
