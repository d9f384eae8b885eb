"""Tokens as axis labels. Axes run over integer positions, so repeats and numbers stay apart."""

import html
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache

import regex

from ..text.language import Language
from ..text.tokens import Token, visible
from .theme import GREY, NO_GRID, ORANGE, QUIET, Spec
from .wording import say

MAX_LETTERS, MAX_STACKED = 18, 6  # a longer label is cut on the axis, and whole on hover
_READ, _PRODUCED = 10, 14  # two in one row must leave a phone space for the cells
_UPRIGHT = regex.compile(
    r"[\p{Han}\p{Extended_Pictographic}\p{Regional_Indicator}\u3000-\u30ff\uff01-\uff60]"
)
_CLOSING = r"[，。、；：！？）”’,.;:!?)]"
_UNBREAKABLE = regex.compile(
    rf"[（“]*(?:\p{{Han}}{_CLOSING}*|[^\s\p{{Han}}][^\s\p{{Han}}（]*)\s*|\s+"
)


def as_text(label: str) -> str:
    """Plotly reads a little HTML: unescaped, `<s>` would strike the rest through."""
    return html.escape(label, quote=False)


def font_size(count: int) -> int:
    return 14 if count <= 16 else 12 if count <= 26 else 10


def row_labels(
    tokens: Sequence[Token], size: int, produced: Sequence[str] = ()
) -> tuple[Spec, int]:
    """An axis, and its margin in pixels. With `produced`, a row reads "token → produced"."""
    labels = [_shortened(token.label, _READ if produced else MAX_LETTERS) for token in tokens]
    texts = [_styled(as_text(label), token) for label, token in zip(labels, tokens, strict=True)]
    for row, following in enumerate(produced):
        following = _shortened(following, _PRODUCED)
        labels[row] += f" →  {following}"
        texts[row] += f' <span style="color:{GREY}">→</span> <b>{as_text(following)}</b>'
    axis = _ticks(dict(enumerate(texts)), size) | {"range": [len(tokens) - 0.5, -0.5]}
    return axis, round(size * max(map(ems, labels))) + 9


def column_labels(tokens: Sequence[Token], size: int, side: str) -> tuple[Spec, Spec, int]:
    """An axis for turned words, one for Chinese, which stands upright, and their margin."""
    upright: dict[int, str] = {}
    turned: dict[int, str] = {}
    chinese = any(_UPRIGHT.match(token.label) for token in tokens)
    slanted = not chinese and len(tokens) <= 20
    deepest = 1.0
    for position, token in enumerate(tokens):
        if _UPRIGHT.match(token.label) or (len(token.label) == 1 and not token.label.isalpha()):
            characters = regex.findall(r"\X", _shortened(token.label, MAX_STACKED))
            upright[position] = _styled("<br>".join(map(as_text, characters)), token)
            deepest = max(deepest, 1.3 * len(characters))
        else:
            label = _shortened(token.label, MAX_LETTERS)
            turned[position] = _styled(as_text(label), token)
            deepest = max(deepest, ems(label))
    shared = {"side": side, "range": [-0.5, len(tokens) - 0.5]}
    return (
        _ticks(turned, size) | shared | {"tickangle": -60 if slanted else -90},
        _ticks(upright, size) | shared | {"tickangle": 0},
        round(size * deepest) + 9,
    )


def hover_labels(
    tokens: Sequence[Token],
    language: Language,
    first: int | None = None,
    produced: Sequence[str] = (),
) -> Spec:
    """An axis without visible labels, from which hover takes each token's whole name.

    With `first`, names include their position, as masks count it.
    """
    names = {}
    for index, token in enumerate(tokens):
        name = as_text(_shortened(token.label, 60))
        name = f"“<b>{name}</b>”" if token.typed else f"<b>{name}</b>"
        name += "" if first is None else f"<sub>{first + index}</sub>"
        names[index] = name + (f" ({say('unknown', language)})" if token.kind == "unknown" else "")
    for row, following in enumerate(produced):
        names[row] += f" → “<b>{as_text(_shortened(following, 60))}</b>”"
    return _ticks(names, 12) | {"showticklabels": False}


def unknown_mark(text: str) -> str:
    return f'<span style="color:{ORANGE}">{text}<sup>?</sup></span>'


def fitted(text: str, space: float) -> str:
    """On one line, and cut to so many ems."""
    whole = " ".join(text.split())
    kept = whole[: int(3 * space)]
    while ems(kept) > space:
        kept = kept[:-1]
    return kept if kept == whole else kept[:-1] + "…"


def wrapped(text: str, space: float) -> list[str]:
    """In lines of so many ems, and escaped. Where it can, it breaks in place of a " · "."""
    lines: list[str] = []
    for part in " ".join(text.split()).split(" · "):
        if lines and ems(longer := f"{lines[-1]} · {part}") <= space:
            lines[-1] = longer
            continue
        lines.append("")
        for piece in unbreakable(part, space):
            if lines[-1] and ems(lines[-1] + piece.rstrip()) > space:
                lines.append("")
            lines[-1] += piece
    return [as_text(line.rstrip()) for line in lines]


def heading(paragraphs: Sequence[str], pixels: float) -> list[str]:
    """Over a panel: the first paragraph is bold, and the others are smaller."""
    small = f'<span style="font-size:12px;color:{QUIET}">{{}}</span>'
    title = [f"<b>{line}</b>" for line in wrapped(paragraphs[0], pixels / 14)]
    rest = (line for each in paragraphs[1:] for line in wrapped(each, pixels / 12))
    return [*title, *map(small.format, rest)]


def unbreakable(text: str, space: float) -> Iterator[str]:
    """Words with the space after them. Chinese breaks after any character and its punctuation.

    A word of more than `space` ems, such as a path, is broken too.
    """
    for word in _UNBREAKABLE.findall(text):
        piece = ""
        for character in regex.findall(r"\X", word):
            if piece and not character.isspace() and ems(piece + character) > space:
                yield piece
                piece = ""
            piece += character
        yield piece


def closes(piece: str) -> bool:
    """It is a mark that must not begin a line."""
    return bool(regex.fullmatch(_CLOSING, piece.strip()))


def in_lines(keys: Sequence[str], space: float) -> list[str]:
    """A legend's entries, which are markup, in lines of so many ems."""
    lines: list[str] = []
    for key in keys:
        if lines and markup_ems(longer := f"{lines[-1]}     {key}") <= space:
            lines[-1] = longer
        else:
            lines.append(key)
    return lines


def markup_ems(markup: str) -> float:
    return ems(regex.sub(r"<[^>]*>", "", markup))


def _ticks(texts: dict[int, str], size: int) -> Spec:
    return {
        "type": "linear",
        "tickmode": "array",
        "tickvals": list(texts),
        "ticktext": list(texts.values()),
        "tickfont": {"size": size},
        "ticks": "",
        "ticklabelstandoff": 3,
        "ticklabeloverflow": "allow",
        **NO_GRID,
    }


def _styled(text: str, token: Token) -> str:
    if token.kind == "unknown":
        return unknown_mark(text)
    return text if token.is_input else f'<span style="color:{GREY}">{text}</span>'


@lru_cache(4096)  # from one key to the next, nearly all labels stay
def _shortened(label: str, most: int) -> str:
    label = visible(label)
    characters = regex.findall(r"\X", label)
    if _UPRIGHT.match(label):
        most = min(most, 10)
    return label if len(characters) <= most else "".join(characters[: most - 1]) + "…"


@lru_cache(4096)
def ems(label: str) -> float:
    """A label's width, estimated: measuring it in the browser is what makes Plotly slow."""

    def width(character: str) -> float:
        if unicodedata.east_asian_width(character) in "WF" or _UPRIGHT.match(character):
            return 1.1
        if character in "mwMW@%→■□○—":
            return 0.85
        if character in "ijlft[].,!' ":
            return 0.34
        return 0.64 if character.isupper() else 0.54

    return sum(width(grapheme[0]) for grapheme in regex.findall(r"\X", label))
