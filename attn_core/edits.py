"""One change to a forward pass: a where and a what. `effects.py` carries each what out."""

from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

import numpy as np

from .masks import Mask


class Where(NamedTuple):
    """None means all."""

    map: str | None = None
    layers: frozenset[int] | None = None
    heads: frozenset[int] | None = None
    positions: frozenset[int] | None = None  # of the queries

    def reaches(self, name: str, layer: int) -> bool:
        # Pooling happens once, after all the layers, so `layers` and `heads` do not confine it.
        in_layer = self.layers is None or layer in self.layers or name == "pooling"
        return in_layer and self.map in (None, name)


@dataclass(frozen=True)
class What:
    """Itself, it changes nothing."""

    acts_on: ClassVar[str] = ""

    @property
    def stage(self) -> str:
        """Which of the values that pass through a site it replaces."""
        return self.acts_on


@dataclass(frozen=True)
class Masking(What):
    acts_on = "rule"
    mask: Mask


@dataclass(frozen=True)
class Temperature(What):
    acts_on = "scores"
    value: float


@dataclass(frozen=True)
class Hard(What):
    acts_on = "weights"
    seed: int | None = None  # draws the key with this seed; without one it takes the argmax


@dataclass(frozen=True)
class Mute(What):
    acts_on = "weights"


@dataclass(frozen=True)
class Replace(What):
    """Gives heads another output, such as the one they had on another text."""

    acts_on = "mixed"
    shape: tuple[int, ...]  # (heads or 1, queries or 1, the width of a head)
    content: bytes = field(repr=False)

    @classmethod
    def by(cls, outputs: np.ndarray) -> "Replace":
        return cls(outputs.shape, outputs.astype("<f4").tobytes())

    @property
    def outputs(self) -> np.ndarray:
        return np.frombuffer(self.content, "<f4").reshape(self.shape)


@dataclass(frozen=True)
class PaddingOff(What):
    """Switches one of the padding masks off."""

    name: str

    @property
    def stage(self) -> str:
        return f"real {self.name}"


@dataclass(frozen=True)
class PositionsOff(What):
    """Adds no position vectors to the embeddings."""

    acts_on = "positions"


@dataclass(frozen=True)
class Local(What):
    """Local attention. A network that was trained with it reads this as `probe.mode`."""

    mode: str


class Edit(NamedTuple):
    where: Where
    what: What
