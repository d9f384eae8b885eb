"""The layers and heads in which a panel's changes act."""

from typing import Any

from ...controls import fields
from ...controls.layout import aside, notice, row, stack
from ...controls.maps import Place
from ...nodes import Node
from ...state import actions
from ...state.request import Request
from ...strings import t


class Confines:
    """None of the layers, or of the heads, means all of them."""

    def __init__(self, request: Request, number: int, layers: list[int], heads: int) -> None:
        self.request, self.number, self.size = request, number, (len(layers), heads)
        self.pickers = [
            fields.places(request, f"{name}{number}", t(f"confine.{name}.pick"), among)
            for name, among in (("layers", layers), ("heads", list(range(heads))))
        ]
        self.layers, self.heads = (each.value for each in self.pickers)
        self.open = request.flag(f"confine{number}")

    @property
    def options(self) -> dict[str, Any]:
        chosen = {"layers": self.layers, "heads": self.heads}
        return {name: numbers for name, numbers in chosen.items() if numbers}

    @property
    def button(self) -> Node | None:
        if max(self.size) == 1:
            return None
        layers, heads = (
            t(f"confine.{name}", numbers=", ".join(map(str, numbers)))
            if numbers
            else t(f"confine.{name}.all")
            for name, numbers in (("layers", self.layers), ("heads", self.heads))
        )
        return fields.button(
            t("confine", layers=layers, heads=heads) + ("" if self.open else " …"),
            actions.put({f"confine{self.number}": None if self.open else 1}),
            "plain",
            aria_expanded=str(self.open).lower(),
        )

    def controls(self, shown: Place) -> Node:
        sweep = fields.button(t("sweep.start"), actions.put({"sweep": self.number}))
        choices = self.open and [
            self.pickers,
            aside(t("confine.help")),
            self.size[0] > 1 and row(sweep),
        ]
        return stack(choices, self._elsewhere(*shown), key="confines")

    def _elsewhere(self, layer: int, head: int | None) -> Node | None:
        """Says so if the map that is shown does not show the change."""
        missed: dict[str, int] = {}
        if self.layers and layer not in self.layers:
            missed["layer"] = self.layers[0]
        if 0 < len(self.heads) < self.size[1] and head not in self.heads:
            missed["head"] = self.heads[0]
        show = fields.button(t("confine.show"), actions.put(missed), "plain")
        return row(notice(t("confine.elsewhere")), show) if missed else None
