"""The bundled models' tokenizer: fold the text, split it into pieces, label them by offset."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import tokenizers
from tokenizers import Regex, pre_tokenizers

from ..errors import RunWarning
from ..picture import Picture
from .folding import fold
from .tokens import PAD, Axis, Token

# Every vocabulary starts with these. The splitter below parts `<` from letters, so no typed text
# can become one of them.
RESERVED = ("<pad>", "<unk>", "<s>", "</s>")
PAD_ID, UNKNOWN_ID, START_ID, END_ID = range(4)
SPACE = "▁"  # how a piece spells the space before it

_CHUNK = r" ?[\p{L}\p{M}&&\P{Han}]+|'[a-z]+| ?\d+|\p{Han}+| ?\.+| ?[^\s\p{Han}]"
_CHARACTERS_PER_TOKEN = 64


def splitter() -> pre_tokenizers.PreTokenizer:
    """Keeps pieces from crossing between words, numbers, Chinese runs and punctuation."""
    return pre_tokenizers.Sequence(
        [
            pre_tokenizers.Split(Regex(_CHUNK), "isolated"),
            pre_tokenizers.Metaspace(SPACE, prepend_scheme="never", split=False),
        ]
    )


def beginning(text: str, max_tokens: int) -> tuple[str, bool]:
    """As much of a text as is worth tokenizing, and whether it goes on. A huge one is cut fast."""
    limit = len(text) - len(text.lstrip()) + max_tokens * _CHARACTERS_PER_TOKEN
    return text[:limit], bool(text[limit:].strip())


class Special(NamedTuple):
    id: int
    token: Token


@dataclass(frozen=True)
class Encoded:
    ids: tuple[int, ...]
    axis: Axis
    types: tuple[int, ...] = ()  # which sentence of a pair each token is in, for models that ask
    is_chat: bool = False
    second: range = range(0)  # the positions of a pair's second text
    remarks: tuple[RunWarning, ...] = field(default=(), compare=False)  # for its trace
    picture: Picture | None = None  # that its patches are of

    def only(self, positions: Sequence[int]) -> "Encoded":
        """These tokens alone. The rest are gone, not masked, so later ones move up."""
        axis = Axis(self.axis.text, tuple(self.axis.tokens[i] for i in positions), self.axis.cut)
        types = tuple(self.types[i] for i in positions) if self.types else ()
        return replace(self, ids=tuple(self.ids[i] for i in positions), axis=axis, types=types)

    def padded(self, length: int, pad_id: int = PAD_ID) -> "Encoded":
        missing = max(0, length - len(self.ids))
        axis = Axis(self.axis.text, self.axis.tokens + (PAD,) * missing, self.axis.cut)
        types = self.types and self.types + (0,) * missing
        return replace(self, ids=self.ids + (pad_id,) * missing, axis=axis, types=types)


class Tokenizer:
    def __init__(self, pieces: tokenizers.Tokenizer, copying: bool = False) -> None:
        self.pieces, self.copying = pieces, copying  # see `fold`

    def __len__(self) -> int:
        return int(self.pieces.get_vocab_size())

    def encode(
        self,
        text: str,
        max_tokens: int,
        *,
        before: Sequence[Special] = (),
        after: Sequence[Special] = (),
        keep_style: bool = False,
    ) -> Encoded:
        """At most `max_tokens` tokens, the special ones included."""
        start, more = beginning(text, max_tokens)
        found = list(self._split(start, keep_style))
        space = max_tokens - len(before) - len(after)
        cut = len(found) > space or more
        kept = [*before, *found[:space], *after]
        return Encoded(
            tuple(id_ for id_, _ in kept), Axis(text, tuple(token for _, token in kept), cut)
        )

    def spell(self, id_: int) -> str:
        """A piece as text, with the space before it if it starts a word."""
        return str(self.pieces.id_to_token(id_)).replace(SPACE, " ")

    def _split(self, text: str, keep_style: bool) -> Iterable[tuple[int, Token]]:
        body = text.lstrip()
        skipped = len(text) - len(body)
        folded = fold(body, keep_style=keep_style, copying=self.copying)
        encoding = self.pieces.encode(folded.text, add_special_tokens=False)
        for id_, (first, last) in zip(encoding.ids, encoding.offsets, strict=True):
            if folded.text[first] == " ":
                first += 1
            if first < last:  # a piece that is only a space would have no label
                start, end = skipped + folded.spans[first][0], skipped + folded.spans[last - 1][1]
                yield (
                    id_,
                    Token(text[start:end], "unknown" if id_ == UNKNOWN_ID else "text", start, end),
                )
