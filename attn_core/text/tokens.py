"""The tokens along one axis of a map."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["text", "unknown", "special", "padding"]


@dataclass(frozen=True)
class Token:
    label: str  # for text and unknown tokens, the user's own characters: text[start:end]
    kind: Kind = "text"
    start: int = 0
    end: int = 0

    @property
    def typed(self) -> bool:
        return self.kind in ("text", "unknown")


START = Token("[start]", "special")
END = Token("[end]", "special")
PAD = Token("[pad]", "padding")


@dataclass(frozen=True)
class Axis:
    """A text and the tokens that a model read it as."""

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


def visible(label: str) -> str:
    """Some tokenizers have tokens that are only white space. On screen they need a sign."""
    return label if label.strip() else label.translate({10: "↵", 9: "⇥", 13: "", 32: "␣"}) or "␣"
