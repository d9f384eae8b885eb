"""The layers and heads in which a panel's changes act."""

from collections.abc import Sequence
from typing import Any

from attn_core.trace import LayerHead

from ...controls import fields
from ...controls.layout import caption, fold, notice, row, stack
from ...controls.nodes import Node
from ...controls.steering import SingleHeads
from ...state import actions
from ...state.request import Request
from ...strings import t


class Confines:
    """None of the layers, or of the heads, means all of them. Single heads replace both."""

    def __init__(self, request: Request, number: int, layers: list[int], heads: int) -> None:
        self.number, self.size = number, (len(layers), heads)
        self.pickers = [
            fields.some_of(request, f"{name}{number}", t(f"confine.{name}.pick"), among)
            for name, among in (("layers", layers), ("heads", list(range(heads))))
        ]
        self.single = SingleHeads(request, number)
        self.layers: list[int] = [] if self.single.pairs else self.pickers[0].value
        self.heads: list[Any] = self.single.pairs or self.pickers[1].value
        self.asked_for = request.flag(f"confine{number}")

    @property
    def options(self) -> dict[str, Any]:
        chosen = {"layers": self.layers, "heads": self.heads}
        return {name: numbers for name, numbers in chosen.items() if numbers}

    def in_words(self) -> str:
        if self.single.pairs:
            return self.named("heads")
        return t("confine.where", layers=self.named("layers"), heads=self.named("heads"))

    def named(self, name: str) -> str:
        if self.single.pairs:
            return t("single.named", heads=self.single)
        numbers = ", ".join(map(str, self.options.get(name, ())))
        return t(f"confine.{name}", numbers=numbers) if numbers else t(f"confine.{name}.all")

    def controls(self, can_sweep: bool) -> Node | None:
        if max(self.size) == 1:
            return None
        start = actions.put({"sweep": self.number}) | actions.reveal("sweep")
        why = not can_sweep and t("sweep.nothing")
        sweep = fields.button(t("sweep.start"), start, disabled=not can_sweep, title=why)
        about = caption(t("confine.single" if self.single.pairs else "confine.help"))
        pickers = stack(not self.single.pairs and self.pickers, key="pickers")
        controls = self.single.box(), pickers, row(about, self.size[0] > 1 and sweep)
        group = f"panel{self.number}"
        return fold("confines", t("confine.title"), controls, opened=self.asked_for, group=group)

    def remarks(
        self, shown: LayerHead, confined: Sequence[str], others: Sequence[str]
    ) -> list[Any]:
        """Where the choice does not do what it seems to, or the map does not show it."""
        if not self.options:
            return []
        cannot = others and notice(t("confine.cannot", changes=t("comma").join(others)))
        idle = t("confine.idle", where=self.in_words())
        return [self._elsewhere(*shown) if confined else notice(idle), cannot]

    def _elsewhere(self, layer: int, head: int | None) -> Node | None:
        missed: dict[str, int] = {}
        if pairs := self.single.pairs:
            missed = {} if (layer, head) in pairs else {"layer": pairs[0][0], "head": pairs[0][1]}
        if self.layers and layer not in self.layers:
            missed["layer"] = self.layers[0]
        if not pairs and 0 < len(self.heads) < self.size[1] and head not in self.heads:
            missed["head"] = self.heads[0]
        show = fields.button(t("confine.show"), actions.put(missed), "plain")
        return row(notice(t("confine.elsewhere")), show) if missed else None
