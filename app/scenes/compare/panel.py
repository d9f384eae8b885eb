"""What one panel changes, and its controls. Its values end in its number: mask1, hard2."""

import zlib
from typing import Any

from attn_core import InputError, masks
from attn_core.intervention import PADDING_MASKS
from attn_core.masks.positions import Extent
from attn_core.text.tokens import Axis, visible

from ...controls import fields, maps, mask_presets
from ...controls.layout import aside, notice, row, stack
from ...controls.softness import softness
from ...models import YOURS, Models
from ...nodes import Field, Node, el
from ...state import actions
from ...state.actions import Action
from ...state.request import Request
from ...strings import t
from . import hidden_words
from .confines import Confines
from .hidden_words import Word

_FIRST_MASKS = {
    "encoder": ("full", "own & causal", "own & window(2)", "own & block(4)"),
    "ruled encoder": ("own", "own & causal", "own & window(2)", "own & block(4)"),
    "decoder": ("own", "own & window(1)", "full", "own & dilated(2)"),
    "cross": ("own", "own & causal", "own & window(1)", "own & block(4)"),
    "pooling": ("own", "own & hide(1)", "own & hide(1, 2)", "own & hide(1, 2, 3)"),
}
_PADDED_MAPS = {
    "keys": {"encoder", "decoder", "cross"},
    "queries": {"encoder", "decoder"},
    "pooling": {"pooling"},
}


class Panel:
    """`options` are for `run`. `keys` is the axis whose words can be hidden."""

    def __init__(
        self,
        request: Request,
        models: Models,
        model: str,
        map_name: str,
        number: int,
        keys: Axis,
        extents: tuple[Extent, Extent],
    ) -> None:
        self.request, self.model, self.map_name = request, models[model], map_name
        self.number, self.keys, self.extents = number, keys, extents
        # A visitor's encoder may have a rule of its own, such as a sliding window.
        self.menu = "ruled encoder" if (model, map_name) == (YOURS, "encoder") else map_name
        self.expression = request.get(f"mask{number}", _FIRST_MASKS[self.menu][number - 1])
        self.clicked = hidden_words.locate(request.get(f"hide{number}"), keys)
        self.problem: InputError | None = None
        try:
            self.mask = masks.parse(self.expression)
        except InputError as error:
            self.mask, self.problem = masks.own, error
        self.unpainted = mask_presets.split_painted(self.mask)[0]
        self.text_stamp = f"{zlib.crc32(ascii((keys.text, request.get('target'))).encode()):x}"
        self.painted = bool(stamp := request.get(f"painted{number}"))
        # Positions that were painted on another text would now be other words.
        self.set_aside = stamp not in ("", self.text_stamp) and self.mask != self.unpainted
        if self.set_aside:
            self.mask = self.unpainted
        self.base, self.written = mask_presets.split_hidden(self.mask)
        self.hidden = self.written.union(*self.clicked.values())
        if self.hidden != self.written:
            self.mask = mask_presets.with_hidden(self.base, self.hidden)

        modes = self.model.modes
        self.mode = fields.segments(request, f"mode{number}", t("mode"), modes, modes[0])
        self.softness = softness(request, str(number), ("soft", "argmax", "draw"))
        self.unpooled, self.padding = self._unpooled(), self._padding_masks()
        self.positions = maps.positions(models, model, str(number))
        layers, heads = self.model.layers_of(map_name), self.model.maps[map_name].heads
        self.confines = Confines(request, number, layers, heads)
        self.options = self._options()
        try:
            self.mask.check(*extents)
            self.model.intervention(**self.options)
        except InputError as error:
            self.problem = self.problem or error

    def toggle(self, word: Word) -> Action:
        name = f"hide{self.number}"
        items = [item for item, at in self.clicked.items() if not at.isdisjoint(word.positions)]
        if not self.written.isdisjoint(word.positions):
            rest = mask_presets.with_hidden(self.base, self.written.difference(word.positions))
            return actions.put({f"mask{self.number}": rest})
        return actions.toggle(name, items or [word.item], self.request.get(name))

    def presets(self) -> Node:
        base, cuts = mask_presets.split_painted(mask_presets.with_hidden(self.base, self.written))
        unreadable = self.problem and self.mask == masks.own
        name = f"mask{self.number}"
        return mask_presets.chooser(name, None if unreadable else base, cuts, self.menu)

    def words(self, words: list[Word]) -> Node:
        buttons = [
            fields.button(
                visible(word.token.label),
                self.toggle(word),
                word.token.kind,
                aria_pressed=str(not self.hidden.isdisjoint(word.positions)).lower(),
                title="–".join(map(str, sorted({word.positions[0], word.positions[-1]}))),
            )
            for word in words
            if word.token.kind != "padding"
        ]
        residual = self.hidden and self.map_name in ("encoder", "decoder")
        caveat = residual and not self.unpooled.value and aside(t("hidden.residual"))
        chips = el("div.words", el("small", t("hidden.click")), buttons)
        # All that a click adds comes below the words, so that they stay under the pointer.
        applied = self.hidden != self.written and aside(t("hidden.applied", mask=self.mask))
        return stack(chips, self.unpooled, applied, self._missing(), caveat, key="words")

    def controls(self) -> Node:
        name, several = f"mask{self.number}", len(self.model.modes) > 1
        typed, style = actions.forget(f"painted{self.number}"), "code" + ".painted" * self.painted
        box = fields.text_box(name, t("expression"), self.expression, also=typed, style=style)
        folded = stack(several and self.mode, self.softness, self.positions)
        more = fields.menu("more", t("more"), folded)
        return stack(row(box, more), self.padding, key="controls")

    def other_changes(self) -> str:
        """In a few words, since their controls are folded away."""
        mode = [self.options["mode"]] if "mode" in self.options else []
        unordered = [t("positions.none")] * bool(self.positions.value)
        return " · ".join(mode + self.softness.value.in_words() + unordered)

    def _missing(self) -> Node | None:
        if not (gone := [item for item, positions in self.clicked.items() if not positions]):
            return None
        name, words = f"hide{self.number}", ", ".join(map(hidden_words.spelling, gone))
        forget = fields.button(t("hidden.forget"), actions.toggle(name, gone), "plain")
        return row(notice(t("hidden.missing", words=words)), forget)

    def _options(self) -> dict[str, Any]:
        options = self.softness.value.options(self.map_name)
        if self.mask != masks.own and (self.mask, self.menu) != (masks.full, "encoder"):
            options["mask"] = {self.map_name: str(self.mask)}
        if options:
            options |= self.confines.options
        if self.unpooled.value:
            options["mask"]["pooling"] = str(mask_presets.with_hidden(masks.own, self.hidden))
        if self.mode.value != self.model.modes[0]:
            options["mode"] = self.mode.value
        if self.padding.value != list(PADDING_MASKS):
            options["padding"] = self.padding.value
        return options | self.positions.value

    def _unpooled(self) -> Field[bool]:
        """Offers to take the hidden words out of the pooling too."""
        if self.map_name != "encoder" or "pooling" not in self.model.maps or not self.hidden:
            return Field(False, None)
        return fields.switch(self.request, f"unpool{self.number}", t("unpool"))

    def _padding_masks(self) -> Field[list[str]]:
        """Those that are on."""
        padded = self.request.number("pad", 0, 1, 0)
        switches = {
            name: fields.switch(self.request, f"{name}{self.number}", t(f"padding.{name}"), True)
            for name, needs in _PADDED_MAPS.items()
            if padded and not needs.isdisjoint(self.model.maps)
        }
        on = [name for name in PADDING_MASKS if name not in switches or switches[name].value]
        return Field(on, row(switches.values(), key="padding") if switches else None)
