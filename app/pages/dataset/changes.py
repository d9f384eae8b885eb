"""What the file is run under. The values are named as a panel's are: mask2, hard2, boost2."""

import re
from typing import Any

from attn_core import InputError, masks
from attn_core.trace import main_map

from ...controls import fields, mask_presets
from ...controls.layout import caption, row
from ...controls.nodes import Node
from ...controls.softness import EVERY_KIND, softness
from ...controls.steering import Boost, SingleHeads
from ...state.models import Models
from ...state.request import Request
from ...strings import t

_NAMES = ("mask", "hard", "seed", "top", "temperature", "boost", "strength", "single")
_FIRST_MASKS = ("own", "own & causal", "own & window(2)", "own & window(1)", "own & block(4)")
MOST = len(_FIRST_MASKS)


def names_of(*numbers: int) -> list[str]:
    return [f"{name}{number}" for number in numbers for name in _NAMES]


class Change:
    """The first is the baseline, and is only a mask. It is also the other views' mask."""

    def __init__(self, request: Request, models: Models, model: str, number: int) -> None:
        self.request, self.number = request, number
        map_names = models[model].maps
        self._menu = "ruled encoder" if "encoder" in map_names else main_map(map_names)
        self._default = _FIRST_MASKS[number - 1]
        if self._menu == "pooling" and number > 1:
            self._default = f"own & hide({number - 2})"
        self.mask = request.get(f"mask{number}").strip() or self._default
        more = request if number > 1 else Request(request.page)
        self._softness = softness(more, str(number), EVERY_KIND, models[model].trained_under)
        self._boost, self._single = Boost(more, number), SingleHeads(more, number)

    def options(self, map_name: str) -> dict[str, Any]:
        """For `run`."""
        if self._single.problem:
            raise self._single.problem
        found = {} if self.mask == "own" else {"mask": self.mask}
        found |= self._softness.value.options(map_name) | self._boost.options(map_name)
        return found | ({"heads": self._single.pairs} if found and self._single.pairs else {})

    @property
    def title(self) -> str:
        boost = f"{t('boost.by', strength=self._boost.strength)}: {self._boost.cells}"
        others = self._softness.value.in_words() + [boost] * bool(self._boost.cells)
        parts = [self.mask] * (self.mask != "own" or not others) + others
        if self._single.pairs and parts != ["own"]:
            parts.append(t("single.named", heads=self._single))
        return " · ".join(parts)

    def as_panel(self, panel: int) -> dict[str, object]:
        """The values that make that panel of Compare masks show this change."""
        given = {name: self.request.values.get(name) for name in names_of(self.number)}
        moved = {re.sub(r"\d$", str(panel), name): each for name, each in given.items()}
        return (moved if self.number > 1 else {}) | {f"mask{panel}": self.mask}

    def controls(self, label: str) -> Node:
        """One of the presets, or any expression that is typed in."""
        name = f"mask{self.number}"
        try:
            mask = masks.parse(self.mask)
        except InputError:
            mask = None  # the survey refuses it, once the controls are shown
        presets = self._menu != "pooling" and mask_presets.chooser(name, mask, (), self._menu)
        box = fields.text_box(name, label, self._default, style="code.medium")
        more = self.number > 1 and fields.menu(
            f"more{self.number}",
            t("dataset.more"),
            self._softness,
            self._boost.box(),
            self._boost.slider(),
            self._single.box(),
        )
        idle = self._single.pairs and self.title == "own" and caption(t("dataset.single.idle"))
        return row(fields.labelled(label, presets, box), more, idle, key=f"change{self.number}")
