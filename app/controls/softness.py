"""Controls for how a row's scores become its weights, from even through soft to hard."""

from dataclasses import dataclass
from typing import Any

from ..state import actions
from ..state.request import Request
from ..strings import t
from . import fields
from .layout import row
from .nodes import Field

TEMPERATURES = (0.1, 0.25, 0.5, 0.75, 1, 1.5, 2, 4, 10)
HARD = ("argmax", "draw")
EVERY_KIND = ("even", "soft", "sparsemax", "top_k", *HARD)
_SEEDS, _COUNTS = range(10_000), range(1, 17)


@dataclass(frozen=True)
class Softness:
    kind: str
    seed: int | None
    temperature: float
    count: int  # top-k's

    def options(self, map_name: str, *, soft: bool = False) -> dict[str, Any]:
        """For `run`. Defaults are left out, so that equal runs have equal options."""
        chosen: dict[str, Any] = {}
        if not soft and self.kind != "soft":
            keyword = "hard" if self.kind in HARD else self.kind
            chosen[keyword] = {map_name: self.count} if keyword == "top_k" else [map_name]
        if not soft and self.seed is not None:
            chosen["seed"] = self.seed
        if self.temperature != 1:
            chosen["temperature"] = {map_name: self.temperature}
        return chosen

    def in_words(self) -> list[str]:
        numbered = {
            "draw": t("hard.draw.seed", seed=self.seed),
            "top_k": t("hard.top_k.count", count=self.count),
        }
        words = [numbered.get(self.kind) or t(f"hard.{self.kind}")] * (self.kind != "soft")
        return words + [t("temperature.value", value=self.temperature)] * (self.temperature != 1)


def softness(request: Request, suffix: str = "", kinds: tuple[str, ...] = HARD) -> Field[Softness]:
    default, style = ("soft", "pills") if "soft" in kinds else (kinds[0], "segments")
    kind = fields.segments(
        request, f"hard{suffix}", t("hard"), kinds, default, lambda it: t(f"hard.{it}"), style=style
    )
    draws = kind.value == "draw"
    seed = fields.whole_number_box(request, f"seed{suffix}", t("seed"), _SEEDS, 0)
    count = fields.number(request, f"top{suffix}", t("top_k"), _COUNTS, 3)
    name = f"temperature{suffix}"
    temperature = request.choice(name, TEMPERATURES, 1)
    controls = row(
        kind,
        draws and seed,
        kind.value == "top_k" and count,
        fields.slider(name, t("temperature"), TEMPERATURES, temperature, actions.into(name)),
        fields.hint(t("temperature.help")),
        key=f"softness{suffix}",
    )
    chosen = Softness(kind.value, seed.value if draws else None, temperature, count.value)
    return Field(chosen, controls)
