"""One change to a forward pass: a where and a what. attention/effects.py carries each what out."""

import math
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, ClassVar, NamedTuple

import numpy as np

from .. import masks
from ..errors import InputError, one_of, quoted, whole_number
from ..masks.positions import MAX_NUMBER

PADDING_MASKS = ("keys", "queries", "pooling")
MODES = ("global", "local-m", "local-p")
KEEPS = ("newest", "first", "attended")
MIN_TEMPERATURE = 1e-6  # below this, scores overflow
MAX_STRETCH, MAX_SHIFT = 1000, 10**6

# The values that pass through a site, in their order. Each is shaped (B, H, Tq, ·).
STAGES = (
    "positions",  # the position vectors, before the first layer. These have no axis for heads
    "places",  # each token's position as a number, by which a rotary model turns its q and k
    "q",
    "rule",  # True where a query may see a key
    "padding",  # True where a token is real
    "scores",  # before the softmax
    "kept",  # the same scores, with -inf wherever a query does not see a key
    "weights",  # after the softmax
    "mixed",  # each head's output
)
KINDS: dict[str, type["What"]] = {}  # by their names in a trace file

Head = int | tuple[int, int]  # that head in every layer, or one (layer, head)


class Where(NamedTuple):
    """None means all."""

    map: str | None = None
    layers: frozenset[int] | None = None
    heads: frozenset[Head] | None = None
    positions: frozenset[int] | None = None  # of the queries

    def reaches(self, name: str, layer: int) -> bool:
        # Pooling happens once, after all the layers, so `layers` and `heads` do not confine it.
        in_layer = self.layers is None or layer in self.layers
        has_heads = not self.heads or bool(self.heads_in(layer))
        return ((in_layer and has_heads) or name == "pooling") and self.map in (None, name)

    def heads_in(self, layer: int) -> frozenset[int] | None:
        if self.heads is None:
            return None
        pairs = (each if isinstance(each, tuple) else (layer, each) for each in self.heads)
        return frozenset(head for at, head in pairs if at == layer)

    def covers(self, name: str, layer: int, head: int | None) -> bool:
        """Whether it reaches that head. For None, the mean, any of the layer's heads will do."""
        heads = None if name == "pooling" or head is None else self.heads_in(layer)
        return self.reaches(name, layer) and (heads is None or head in heads)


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
class OnCells(What, acts_on=None):
    """An edit that names its cells by a mask expression."""

    mask: masks.Mask

    def __post_init__(self) -> None:
        object.__setattr__(self, "mask", masks.parse(self.mask))


@dataclass(frozen=True)
class Masking(OnCells, acts_on="rule", stored_as="mask"):
    pass


@dataclass(frozen=True)
class Boost(OnCells, acts_on="scores", stored_as="boost"):
    """Multiplies the odds of those cells."""

    factor: float

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 < (number := _number(self.factor)) < math.inf:
            raise InputError(
                f"A boost's factor must be a positive, finite number, not {quoted(self.factor)}. "
                "Above 1 raises cells, and below 1 lowers them. To cut them, use a mask.",
                f"增强的倍数应是有限的正数，不能是 {quoted(self.factor)}。"
                "大于 1 是增强，小于 1 是减弱。要切断连接，请用掩码。",
            )
        object.__setattr__(self, "factor", number)


@dataclass(frozen=True)
class Temperature(What, acts_on="scores", stored_as="temperature"):
    value: float

    def __post_init__(self) -> None:
        value = self.value
        if not (number := _number(value)) >= MIN_TEMPERATURE:
            raise InputError(
                f"temperature must be a number from {MIN_TEMPERATURE:f} up, not {quoted(value)}. "
                "For its limit at 0, use hard=True.",
                f"温度应是不小于 {MIN_TEMPERATURE:f} 的数，不能是 {quoted(value)}。"
                "温度趋于 0 的情形请用硬注意力。",
            )
        object.__setattr__(self, "value", number)


@dataclass(frozen=True)
class Even(What, acts_on="scores", stored_as="even"):
    """No attention: a row is the mean of the keys that it may see."""


@dataclass(frozen=True)
class TopK(What, acts_on="weights", stored_as="top-k"):
    count: int

    def __post_init__(self) -> None:
        object.__setattr__(self, "count", whole_number("top_k", self.count, 1, MAX_NUMBER))


@dataclass(frozen=True)
class Sparsemax(What, acts_on="weights", stored_as="sparsemax"):
    pass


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
class Stretch(What, acts_on="places", stored_as="stretch"):
    """Multiplies the rotary positions. 0 takes them away."""

    factor: float

    def __post_init__(self) -> None:
        if not 0 <= (number := _number(self.factor)) <= MAX_STRETCH:
            raise InputError(
                f"stretch must be a number from 0 to {MAX_STRETCH}, not {quoted(self.factor)}.",
                f"stretch 应是 0 到 {MAX_STRETCH} 之间的数，不能是 {quoted(self.factor)}。",
            )
        object.__setattr__(self, "factor", number)


@dataclass(frozen=True)
class Shift(What, acts_on="places", stored_as="shift"):
    """Adds to the rotary positions."""

    steps: int

    def __post_init__(self) -> None:
        steps = whole_number("shift", self.steps, -MAX_SHIFT, MAX_SHIFT)
        object.__setattr__(self, "steps", steps)


@dataclass(frozen=True)
class Evict(What, acts_on="kept", stored_as="evict"):
    """A query sees only the keys that a cache of this size would still hold, its own included."""

    budget: int
    keep: str

    def __post_init__(self) -> None:
        object.__setattr__(self, "budget", whole_number("budget", self.budget, 2, MAX_NUMBER))
        one_of("keep", self.keep, KEEPS)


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


def _number(value: Any) -> float:
    """NaN for what is none."""
    try:
        return math.nan if isinstance(value, bool) or not isinstance(value, Real) else float(value)
    except OverflowError:  # as float("1e400") reads it
        return math.inf if value > 0 else -math.inf
