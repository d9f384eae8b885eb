"""What a run changes inside the forward pass: a tuple of edits, and its short forms."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from .edits import (
    Edit,
    Hard,
    Local,
    Masking,
    Mute,
    PaddingOff,
    PositionsOff,
    Temperature,
    What,
    Where,
)
from .masks import Mask, causal, own

PADDING_MASKS = ("keys", "queries", "pooling")
MODES = ("global", "local-m", "local-p")

W = TypeVar("W", bound=What)


@dataclass(frozen=True, init=False)
class Intervention:
    """Edits act in their order. The default has none.

    The other arguments are short forms for edits, and the properties of the same names read them
    back. Masks, hardness and temperatures are keyed by map name, and `layers` and `heads` confine
    those three.
    """

    edits: tuple[Edit, ...]

    def __init__(
        self,
        masks: Mapping[str, Mask] | None = None,
        hard: Collection[str] = (),
        seed: int | None = None,
        temperatures: Mapping[str, float] | None = None,
        layers: Iterable[int] | None = None,
        mute: Collection[tuple[str, int, int]] = (),
        padding: Collection[str] = PADDING_MASKS,
        mode: str = MODES[0],
        *,
        heads: Iterable[int] | None = None,
        positions: bool = True,
        edits: Iterable[Edit] = (),
    ) -> None:
        # Sorted, so that the order of a dict or a set makes no difference to equality.
        whats: list[tuple[str | None, What]] = [
            *((name, Masking(mask)) for name, mask in sorted((masks or {}).items())),
            *((name, Temperature(value)) for name, value in sorted((temperatures or {}).items())),
            *((name, Hard(seed)) for name in sorted(hard)),
        ]
        if not whats and (layers is not None or heads is not None):  # a trace still says so
            whats = [(None, What())]
        confines = [None if each is None else frozenset(each) for each in (layers, heads)]
        found = [Edit(Where(name, *confines), what) for name, what in whats]
        for name, layer in sorted({head[:2] for head in mute}):
            muted = frozenset(head[2] for head in mute if head[:2] == (name, layer))
            found.append(Edit(Where(name, frozenset([layer]), muted), Mute()))
        found += [Edit(Where(), PaddingOff(name)) for name in PADDING_MASKS if name not in padding]
        found += [Edit(Where("cross"), Local(mode))] if mode != MODES[0] else []
        found += [] if positions else [Edit(Where("encoder"), PositionsOff())]
        object.__setattr__(self, "edits", (*found, *edits))

    @property
    def masks(self) -> dict[str, Mask]:
        return {where.map: what.mask for where, what in self._all(Masking) if where.map}

    @property
    def hard(self) -> frozenset[str]:
        return frozenset(where.map for where, _ in self._all(Hard) if where.map)

    @property
    def seed(self) -> int | None:
        return next((what.seed for _, what in self._all(Hard)), None)

    @property
    def temperatures(self) -> dict[str, float]:
        return {where.map: what.value for where, what in self._all(Temperature) if where.map}

    @property
    def layers(self) -> frozenset[int] | None:
        return self._confines.layers

    @property
    def heads(self) -> frozenset[int] | None:
        return self._confines.heads

    @property
    def mute(self) -> frozenset[tuple[str, int, int]]:
        """(map, layer, head)"""
        return frozenset(
            (where.map, layer, head)
            for where, _ in self._all(Mute)
            if where.map
            for layer in where.layers or ()
            for head in where.heads or ()
        )

    @property
    def padding(self) -> frozenset[str]:
        """The padding masks that are on."""
        return frozenset(PADDING_MASKS) - {what.name for _, what in self._all(PaddingOff)}

    @property
    def mode(self) -> str:
        return next((what.mode for _, what in self._all(Local)), MODES[0])

    @property
    def positions(self) -> bool:
        """Whether the encoder gets its position vectors."""
        return not any(self._all(PositionsOff))

    @property
    def without_short_form(self) -> list[Edit]:
        """The edits that the properties above do not describe."""
        confined = self.masks, self.hard, self.seed, self.temperatures, self.layers
        others = self.mute, self.padding, self.mode
        short = Intervention(*confined, *others, heads=self.heads, positions=self.positions)
        return [edit for edit in self.edits if edit not in short.edits]

    def reaches(self, name: str, layer: int) -> bool:
        return Where(layers=self.layers).reaches(name, layer)

    def mask(self, name: str, layer: int) -> Mask:
        return self.masks.get(name, own) if self.reaches(name, layer) else own

    def temperature(self, name: str, layer: int) -> float:
        return self.temperatures.get(name, 1.0) if self.reaches(name, layer) else 1.0

    def is_hard(self, name: str, layer: int) -> bool:
        return name in self.hard and self.reaches(name, layer)

    def muted_places(self, name: str) -> list[tuple[int, int]]:
        """(layer, head) of each muted head in that map."""
        return [(layer, head) for each, layer, head in self.mute if each == name]

    def muted_heads(self, name: str, layer: int) -> list[int]:
        return [head for each, head in self.muted_places(name) if each == layer]

    def masks_padding_keys(self, name: str) -> bool:
        return key_padding(name) in self.padding

    def sees_ahead(self, given: int, length: int) -> bool:
        """Whether a decoder's row may see a token that is written after it.

        Of `length` tokens, the first `given` are there from the start.
        """
        grids = (
            what.mask.allowed(
                length, length, causal.allowed(length, length), lengths=(given, given)
            )
            for where, what in self._all(Masking)
            if where.map in (None, "decoder")
        )
        return any(np.triu(grid, 1)[:, given:].any() for grid in grids)

    def masks_by_head(self, name: str) -> bool:
        """Whether the heads of that map may differ in what they are allowed."""
        wheres = (where for where, _ in self._all(Masking))
        return any(where.heads is not None and where.map in (None, name) for where in wheres)

    def changes(self) -> list[str]:
        """What differs from the default, worded as `run`'s arguments."""
        found = [f"mask {name}: {mask}" for name, mask in self.masks.items()]
        found += [f"temperature {name}: {value:g}" for name, value in self.temperatures.items()]
        others = {
            "hard": ", ".join(sorted(self.hard)),
            "seed": "" if self.seed is None else self.seed,
            "layers": "" if self.layers is None else sorted(self.layers),
            "heads": "" if self.heads is None else sorted(self.heads),
            "mute": ", ".join(f"{name}:{a}.{b}" for name, a, b in sorted(self.mute)),
            "padding": "" if len(self.padding) == len(PADDING_MASKS) else sorted(self.padding),
            "mode": "" if self.mode == MODES[0] else self.mode,
            "positions": "" if self.positions else False,
            "edits": self.without_short_form or "",
        }
        return found + [f"{name}: {value}" for name, value in others.items() if value != ""]

    @property
    def _confines(self) -> Where:
        confined = (Masking, Temperature, Hard, What)
        return next((where for where, what in self.edits if type(what) in confined), Where())

    def _all(self, kind: type[W]) -> Iterator[tuple[Where, W]]:
        return ((where, what) for where, what in self.edits if isinstance(what, kind))


def key_padding(name: str) -> str:
    """Which of PADDING_MASKS keeps padding out of that map's keys."""
    return "pooling" if name == "pooling" else "keys"
