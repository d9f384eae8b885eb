"""Controls for how a row's scores become its weights, from even through soft to hard."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from attn_core.intervention import Intervention
from attn_core.intervention.edits import Even

from ..state import actions
from ..state.models import Models
from ..state.request import Request
from ..strings import t
from . import fields
from .layout import caption, row, stack
from .nodes import Field, Node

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


def trained_kind(rule: Intervention | None) -> str:
    """Whether a model that was trained under this rule is "hard", "even" or "soft"."""
    if rule and rule.hard:
        return "hard"
    return "even" if rule and any(isinstance(what, Even) for _, what in rule.edits) else "soft"


def hardening_caveat(models: Models, names: Iterable[str]) -> Node:
    """For the models on a page, of which some are made hard."""
    kinds = {name: trained_kind(models[name].trained_under) for name in names}
    if set(kinds.values()) == {"soft"}:
        return caption(t("hard.caveat"))
    others = [models.title(name) for name, kind in kinds.items() if kind != "hard"]
    return caption(t("hard.caveat.some", models=t("comma").join(others)))


def softness(
    request: Request,
    suffix: str = "",
    kinds: tuple[str, ...] = HARD,
    trained_under: Intervention | None = None,
) -> Field[Softness]:
    trained = trained_kind(trained_under)

    def title(kind: str) -> str:
        return t("hard.as_trained" if kind == "soft" != trained else f"hard.{kind}")

    default, style = ("soft", "pills") if "soft" in kinds else (kinds[0], "segments")
    kind = fields.segments(request, f"hard{suffix}", t("hard"), kinds, default, title, style=style)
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
        trained != "soft" and stack(caption(t(f"hard.trained.{trained}"))),  # on a line of its own
        key=f"softness{suffix}",
    )
    chosen = Softness(kind.value, seed.value if draws else None, temperature, count.value)
    return Field(chosen, controls)
