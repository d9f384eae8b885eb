"""Controls for hard attention and the softmax's temperature."""

from dataclasses import dataclass
from typing import Any

from ..state import actions
from ..state.request import Request
from ..strings import t
from . import fields
from .layout import row
from .nodes import Field

TEMPERATURES = (0.1, 0.25, 0.5, 0.75, 1, 1.5, 2, 4, 10)
_SEEDS = range(10_000)


@dataclass(frozen=True)
class Softness:
    kind: str
    seed: int | None
    temperature: float

    def options(self, map_name: str, *, soft: bool = False) -> dict[str, Any]:
        """For `run`. Defaults are left out, so that equal runs have equal options."""
        chosen = {
            "hard": None if soft or self.kind == "soft" else [map_name],
            "seed": None if soft else self.seed,
            "temperature": None if self.temperature == 1 else {map_name: self.temperature},
        }
        return {name: value for name, value in chosen.items() if value is not None}

    def in_words(self) -> list[str]:
        words = [t("hard.draw.seed", seed=self.seed)] if self.seed is not None else []
        words += [t("hard.argmax")] * (self.kind == "argmax")
        return words + [t("temperature.value", value=self.temperature)] * (self.temperature != 1)


def softness(
    request: Request, suffix: str = "", kinds: tuple[str, ...] = ("argmax", "draw")
) -> Field[Softness]:
    kind = fields.segments(
        request, f"hard{suffix}", t("hard"), kinds, kinds[0], lambda each: t(f"hard.{each}")
    )
    draws = kind.value == "draw"
    seed = fields.whole_number_box(request, f"seed{suffix}", t("seed"), _SEEDS, 0)
    name = f"temperature{suffix}"
    temperature = request.choice(name, TEMPERATURES, 1)
    controls = row(
        kind,
        draws and seed,
        fields.slider(name, t("temperature"), TEMPERATURES, temperature, actions.into(name)),
        fields.hint(t("temperature.help")),
        key=f"softness{suffix}",
    )
    return Field(Softness(kind.value, seed.value if draws else None, temperature), controls)
