"""The tokens along one axis of a map. Each is a piece of a text, or a patch of a picture."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

Kind = Literal["text", "unknown", "patch", "special", "padding"]


class Box(NamedTuple):
    """In fractions of the upright picture."""

    left: float
    top: float
    right: float
    bottom: float


@dataclass(frozen=True)
class Token:
    label: str  # for text and unknown tokens, the user's own characters: text[start:end]
    kind: Kind = "text"
    start: int = 0
    end: int = 0
    box: Box | None = None  # a patch's

    @property
    def typed(self) -> bool:
        """It stands for characters, so it can be part of a word."""
        return self.kind in ("text", "unknown")

    @property
    def is_input(self) -> bool:
        """It stands for a part of what the user gave, and was not added for the model."""
        return self.typed or self.kind == "patch"


START = Token("[start]", "special")
END = Token("[end]", "special")
PAD = Token("[pad]", "padding")


@dataclass(frozen=True)
class Axis:
    """An input, as the tokens that a model read. Patches may stand among a text's, or alone."""

    text: str
    tokens: tuple[Token, ...]
    cut: bool = False  # the text was longer than the model reads

    @property
    def labels(self) -> list[str]:
        return [token.label for token in self.tokens]

    @property
    def characters_read(self) -> int:
        if not self.cut:
            return len(self.text)
        return max((token.end for token in self.tokens), default=0)

    @property
    def mostly_unknown(self) -> bool:
        kinds = [token.kind for token in self.tokens]
        return kinds.count("unknown") > kinds.count("text")

    def __len__(self) -> int:
        return len(self.tokens)


SENTENCE = Axis("", (Token("[sentence]", "special"),))  # a pooling map's one query


def visible(label: str) -> str:
    """Some tokenizers have tokens that are only white space. On screen they need a sign."""
    return label if label.strip() else label.translate({10: "↵", 9: "⇥", 13: "", 32: "␣"}) or "␣"
