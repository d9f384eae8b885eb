"""What a model answered."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ..text.tokens import visible
from .maps import Floats

CANDIDATES = 5  # how many of the most probable tokens a step keeps
UNTAGGED = ("O", "original")  # what taggers call an ordinary word


class Candidate(NamedTuple):
    token: str
    probability: float


class Step(NamedTuple):
    """What one decoder row chose between."""

    token: str  # the token that follows in the output
    probability: float  # what this row gave it
    candidates: tuple[Candidate, ...]  # the most probable ones, best first


class Span(NamedTuple):
    """A stretch of the trace's text: a tagged word or name, or the answer to a question."""

    text: str
    start: int
    end: int
    label: str
    probability: float


@dataclass(frozen=True)
class Prediction:
    label: str | None = None
    probabilities: dict[str, float] = field(default_factory=dict)
    text: str | None = None  # a translator's output, or the target that it was given
    direction: str | None = None
    # Over a language model's whole vocabulary, or all possible answers; `probabilities` has the top
    # few. A tagger's has a row for each word.
    distribution: Floats | None = field(default=None, repr=False, compare=False)
    score: float | None = None  # of a model with a single output, such as a reranker
    steps: tuple[Step, ...] = field(default=(), repr=False)  # for each decoder row, or each [MASK]
    spans: tuple[Span, ...] = field(default=(), repr=False)
    # What a Hugging Face model wrote or was given, and whether it could or would write no more.
    # A saved trace holds neither.
    ids: tuple[int, ...] = field(default=(), repr=False, compare=False)
    ended: bool = field(default=False, repr=False, compare=False)

    def __str__(self) -> str:
        if self.label is not None:
            best = f"{visible(self.label)} {self.probabilities[self.label]:.1%}"
            return f"{self.text} ({best})" if self.text and not self.spans else best
        if self.score is not None:
            return f"score {self.score:.3f}"
        return "no prediction" if self.text is None else self.text
