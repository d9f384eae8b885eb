"""What a run changes inside the forward pass."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from .masks import Mask, own

PADDING_MASKS = ("keys", "queries", "pooling")
MODES = ("global", "local-m", "local-p")


@dataclass(frozen=True)
class Intervention:
    """The default changes nothing. Masks, hardness and temperatures are keyed by map name."""

    masks: Mapping[str, Mask] = field(default_factory=dict)
    hard: frozenset[str] = frozenset()
    seed: int | None = None  # hard attention draws with this seed; without one it takes the argmax
    temperatures: Mapping[str, float] = field(default_factory=dict)
    layers: frozenset[int] | None = None  # confines masks, hardness and temperatures
    mute: frozenset[tuple[str, int, int]] = frozenset()  # (map, layer, head)
    padding: frozenset[str] = frozenset(PADDING_MASKS)  # the padding masks that are on
    mode: str = "global"  # one of MODES, for a network that was trained with local attention

    def reaches(self, name: str, layer: int) -> bool:
        # Pooling happens once, after all the layers, so `layers` does not confine it.
        return self.layers is None or layer in self.layers or name == "pooling"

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
        return [head for *place, head in self.mute if place == [name, layer]]

    def changes(self) -> list[str]:
        """What differs from the default, worded as `run`'s arguments."""
        found = [f"mask {name}: {mask}" for name, mask in self.masks.items()]
        found += [f"temperature {name}: {value:g}" for name, value in self.temperatures.items()]
        others = {
            "hard": ", ".join(sorted(self.hard)),
            "seed": "" if self.seed is None else self.seed,
            "layers": "" if self.layers is None else sorted(self.layers),
            "mute": ", ".join(f"{name}:{a}.{b}" for name, a, b in sorted(self.mute)),
            "padding": "" if len(self.padding) == len(PADDING_MASKS) else sorted(self.padding),
            "mode": "" if self.mode == MODES[0] else self.mode,
        }
        return found + [f"{name}: {value}" for name, value in others.items() if value != ""]

    def masks_padding_keys(self, name: str) -> bool:
        return ("pooling" if name == "pooling" else "keys") in self.padding
