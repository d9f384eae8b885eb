"""One change to a forward pass: a where and a what. attention/effects.py carries each what out."""

import math
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, ClassVar, NamedTuple

import numpy as np

from .. import masks
from ..errors import InputError, one_of, quoted, whole_number

PADDING_MASKS = ("keys", "queries", "pooling")
MODES = ("global", "local-m", "local-p")
MIN_TEMPERATURE = 1e-6  # below this, scores overflow

# The values that pass through a site, in their order. Each is shaped (B, H, Tq, ·).
STAGES = (
    "positions",  # the position vectors, before the first layer. These have no axis for heads
    "q",
    "rule",  # True where a query may see a key
    "padding",  # True where a token is real
    "scores",  # before the softmax
    "weights",  # after it
    "mixed",  # each head's output
)
KINDS: dict[str, type["What"]] = {}  # by their names in a trace file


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
    """A kind of edit. It checks its fields in `__post_init__`, be they from a user or a file."""

    acts_on: ClassVar[str | None]

    def __init_subclass__(cls, acts_on: str | None, stored_as: str | None = None) -> None:
        """`acts_on` is one of STAGES. `stored_as` and the fields' names go into trace files."""
        if acts_on not in (None, *STAGES) or stored_as in KINDS:
            raise TypeError(f"{cls.__name__} must act on one of {STAGES}, and have its own name.")
        cls.acts_on = acts_on
        if stored_as:
            KINDS[stored_as] = cls

    @property
    def stage(self) -> str | None:
        """The name under which a site asks for it."""
        return self.acts_on


class Edit(NamedTuple):
    where: Where
    what: What


@dataclass(frozen=True)
class Masking(What, acts_on="rule", stored_as="mask"):
    mask: masks.Mask

    def __post_init__(self) -> None:
        object.__setattr__(self, "mask", masks.parse(self.mask))


@dataclass(frozen=True)
class Temperature(What, acts_on="scores", stored_as="temperature"):
    value: float

    def __post_init__(self) -> None:
        value: Any = self.value
        is_number = isinstance(value, Real) and not isinstance(self.value, bool)
        try:
            number = float(value) if is_number else 0.0
        except OverflowError:  # as float("1e400") reads it
            number = math.inf if value > 0 else -math.inf
        if not number >= MIN_TEMPERATURE:
            raise InputError(
                f"temperature must be a number from {MIN_TEMPERATURE:f} up, not {quoted(value)}. "
                "For its limit at 0, use hard=True.",
                f"温度应是不小于 {MIN_TEMPERATURE:f} 的数，不能是 {quoted(value)}。"
                "温度趋于 0 的情形请用硬注意力。",
            )
        object.__setattr__(self, "value", number)


@dataclass(frozen=True)
class Hard(What, acts_on="weights", stored_as="hard"):
    seed: int | None = None  # draws the key with this seed; without one it takes the argmax

    def __post_init__(self) -> None:
        if self.seed is not None:
            object.__setattr__(self, "seed", whole_number("seed", self.seed, 0, 2**63 - 1))


@dataclass(frozen=True)
class Mute(What, acts_on="weights", stored_as="mute"):
    pass


@dataclass(frozen=True)
class Replace(What, acts_on="mixed", stored_as="replace"):
    """Gives heads another output, such as the one they had on another text."""

    shape: tuple[int, int, int]  # (heads or 1, queries or 1, the width of a head)
    content: bytes = field(repr=False)

    def __post_init__(self) -> None:
        if self.outputs.ndim != 3:
            raise ValueError(f"The outputs of heads have three axes, not {self.shape}.")

    @classmethod
    def by(cls, outputs: np.ndarray) -> "Replace":
        return cls(outputs.shape, outputs.astype("<f4").tobytes())

    @property
    def outputs(self) -> np.ndarray:
        return np.frombuffer(self.content, "<f4").reshape(self.shape)


@dataclass(frozen=True)
class PaddingOff(What, acts_on="padding", stored_as="padding-off"):
    """Switches one of the padding masks off."""

    name: str

    def __post_init__(self) -> None:
        one_of("padding", self.name, PADDING_MASKS)

    @property
    def stage(self) -> str:
        return f"real {self.name}"


@dataclass(frozen=True)
class PositionsOff(What, acts_on="positions", stored_as="positions-off"):
    """Adds no position vectors to the embeddings."""


@dataclass(frozen=True)
class Local(What, acts_on=None, stored_as="local"):
    """Local attention. A network that was trained with it reads this as `state.mode`."""

    mode: str

    def __post_init__(self) -> None:
        one_of("mode", self.mode, MODES)


@dataclass(frozen=True)
class Unchanged(What, acts_on=None, stored_as="nothing"):
    """Lets a trace say which `layers` and `heads` were given, where they confined nothing."""


def key_padding(name: str) -> str:
    """Which of PADDING_MASKS keeps padding out of that map's keys."""
    return "pooling" if name == "pooling" else "keys"
