"""What one panel changes, and its controls. Its values end in its number: mask1, hard2."""

import re
import zlib
from collections.abc import Sequence
from typing import Any

from attn_core import InputError, masks
from attn_core.intervention import PADDING_MASKS
from attn_core.masks.positions import Extent
from attn_core.text.tokens import Axis, visible

from ...controls import fields, maps, mask_presets
from ...controls.layout import caption, fold, notice, row, stack
from ...controls.nodes import Field, Node, el
from ...controls.softness import EVERY_KIND, softness
from ...controls.steering import Boost
from ...state import actions
from ...state.actions import Action
from ...state.models import is_yours
from ...state.request import Request
from ...state.run import Run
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
    """`options` are its changes to the `shared` run. The words of `keys` can be hidden.

    It has `other_tokens` if that model cuts the text otherwise than the page's does.
    """

    def __init__(
        self,
        request: Request,
        number: int,
        shared: Run,
        map_name: str,
        keys: Axis,
        extents: tuple[Extent, Extent],
        other_tokens: bool = False,
    ) -> None:
        models, model = shared.models, shared.model
        self.request, self.shared = request, shared
        self.model, self.map_name = models[model], map_name
        self.number, self.keys, self.extents = number, keys, extents
        # A visitor's encoder may have a rule of its own, such as a sliding window.
        self.menu = "ruled encoder" if is_yours(model) and map_name == "encoder" else map_name
        self.expression = request.get(f"mask{number}", _FIRST_MASKS[self.menu][number - 1])
        self.clicked = hidden_words.locate(request.get(f"hide{number}"), keys)
        self.problem: InputError | None = None
        try:
            self.mask = masks.parse(self.expression)
        except InputError as error:
            self.mask, self.problem = masks.own, error
        self.painting = mask_presets.split_painted(self.mask)
        self.asked, self.unpainted = self.mask, self.painting.rule
        # Positions that were painted on another text would now be other words, or none.
        self.text_stamp, *also = _stamps(keys, extents[1], request.get("target"), other_tokens)
        same = ("", self.text_stamp, *also)
        self.painted = bool(stamp := request.get(f"painted{number}"))
        self.cuts_fit = not self.painted or self._fits(self.mask)
        self.suspended = self.mask != self.unpainted and not (stamp in same and self.cuts_fit)
        self.expressed = self.unpainted if self.suspended else self.mask  # without clicked words
        self.base, numbered = mask_presets.split_hidden(self.expressed)
        self.written = numbered.union(*mask_presets.hidden_by(self.base, extents[1]).values())
        self.hidden, self.mask = self.written.union(*self.clicked.values()), self.expressed
        if self.hidden != self.written:
            self.mask = mask_presets.with_hidden(self.base, numbered | (self.hidden - self.written))

        modes = self.model.modes
        self.mode = fields.segments(request, f"mode{number}", t("mode"), modes, modes[0])
        self.softness = softness(request, str(number), EVERY_KIND, self.model.trained_under)
        self.boost = Boost(request, number)
        stamp, painted = request.get(f"boosted{number}"), self.boost.painted
        self.boosts_fit = not stamp or painted is None or self._fits(painted)
        self.boost_suspended = painted is not None and not (stamp in same and self.boosts_fit)
        self.unpooled, self.padding = self._unpooled(), self._padding_masks()
        self.positions = maps.positions(models, model, str(number))
        layers, heads = self.model.layers_of(map_name), self.model.maps[map_name].heads
        self.confines = Confines(request, number, layers, heads)
        self.options = self._options()
        self.problem = self.problem or self.confines.single.problem
        try:
            self.mask.check(*extents)
            self.model.intervention(**self.options).check({map_name: extents})
        except InputError as error:
            self.problem = self.problem or error

    @property
    def run(self) -> Run:
        return self.shared.changed(**self.options)

    def reset_to(self, mask: object) -> dict[str, object]:
        """What an action puts, so that the panel shows the shared run under just this mask."""
        ours = (name for name in self.request.values if re.fullmatch(rf"\D+{self.number}", name))
        return dict.fromkeys(ours) | {f"mask{self.number}": mask}

    def toggle(self, word: Word) -> Action:
        name = f"hide{self.number}"
        items = [item for item, at in self.clicked.items() if not at.isdisjoint(word.positions)]
        toggling = actions.toggle(name, items or [word.item], self.request.get(name))
        if self.written.isdisjoint(word.positions):
            return toggling
        rest = mask_presets.without_hidden(self.asked, word.positions, self.extents[1])
        return actions.put({f"mask{self.number}": rest}) | (toggling if items else {})

    def presets(self) -> Node:
        rule, cuts, restored = self.painting
        base = None if self.problem and self.expressed == masks.own else rule
        return mask_presets.chooser(f"mask{self.number}", base, cuts, self.menu, restored)

    def words(self, words: Sequence[Word], brushes: Node | None) -> Node:
        buttons = [
            fields.button(
                visible(word.token.label),
                self.toggle(word),
                word.token.kind,
                aria_pressed=_how_hidden(word, self.hidden),
                title="–".join(map(str, sorted({word.positions[0], word.positions[-1]}))),
            )
            for word in words
            if word.token.kind != "padding"
        ]
        residual = self.hidden and self.map_name in ("encoder", "decoder")
        caveat = residual and not self.unpooled.value and caption(t("hidden.residual"))
        chips = el("div.words", brushes, el("small", t("hidden.click")), buttons)
        # All that a click adds comes below the words, so that they stay under the pointer.
        return stack(chips, self.unpooled, self._missing(), caveat, key="words")

    def more(self) -> Node:
        name, several = f"mask{self.number}", len(self.model.modes) > 1
        typed = actions.forget(f"painted{self.number}")
        box = fields.text_box(name, t("expression"), self.expression, also=typed, style="code")
        return fold(
            "more",
            t("more"),
            el("div.labelled.wide", el("span", t("expression")), box),
            several and self.mode,
            self.softness,
            self.positions,
            group=f"panel{self.number}",
        )

    @property
    def confinable(self) -> list[str]:
        """In words: the changes that can be confined to layers and heads."""
        masked = self.map_name in self.options.get("mask", ())
        return [t("changes.mask")] * masked + self.reweighting

    @property
    def reweighting(self) -> list[str]:
        """In words: those of them that mask nothing."""
        boosts = [t("boost.by", strength=self.boost.strength)] * ("boost" in self.options)
        return boosts + self.softness.value.in_words()

    @property
    def unconfinable(self) -> list[str]:
        """The others. They hold in the whole model."""
        off = [name for name in PADDING_MASKS if name not in self.padding.value]
        return [
            *[self.mode.value] * ("mode" in self.options),
            *[maps.no_positions(self.model)] * bool(self.positions.value),
            *(t(f"padding.{name}.off") for name in off),
            *[t("unpool.on")] * self.unpooled.value,
        ]

    def folded_changes(self) -> str:
        """What More holds that is not as usual."""
        # A stroke must not add a line above the map that it is made on.
        said = self.softness.value.in_words()
        if self.confinable and self.confines.options:
            changes = t("comma").join(self.confinable)
            said = [t("confine", changes=changes, where=self.confines.in_words())]
        said += [self.mode.value] * ("mode" in self.options)
        return " · ".join(said + [maps.no_positions(self.model)] * bool(self.positions.value))

    def _fits(self, painted: masks.Mask) -> bool:
        try:
            painted.check(*self.extents)
        except InputError:
            return False
        return not (self.map_name == "pooling" and painted.uses_query)

    def _missing(self) -> Node | None:
        if not (gone := [item for item, positions in self.clicked.items() if not positions]):
            return None
        name, words = f"hide{self.number}", ", ".join(map(hidden_words.spelling, gone))
        forget = fields.button(t("hidden.forget"), actions.toggle(name, gone), "plain")
        return row(notice(t("hidden.missing", words=words)), forget)

    def _options(self) -> dict[str, Any]:
        options = self.softness.value.options(self.map_name)
        options |= self.boost.options(self.map_name, painted=not self.boost_suspended)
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
        padded = "pad_to" in self.shared.options
        switches = {
            name: fields.switch(self.request, f"{name}{self.number}", t(f"padding.{name}"), True)
            for name, needs in _PADDED_MAPS.items()
            if padded and not needs.isdisjoint(self.model.maps)
        }
        on = [name for name in PADDING_MASKS if name not in switches or switches[name].value]
        return Field(on, row(switches.values(), key="padding") if switches else None)


def _how_hidden(word: Word, hidden: frozenset[int]) -> str:
    """An expression may hide only some of a word's pieces."""
    if hidden.isdisjoint(word.positions):
        return "false"
    return "true" if hidden.issuperset(word.positions) else "mixed"


def _stamps(keys: Axis, extent: Extent, target: str, other_tokens: bool) -> list[str]:
    """The text's name, then those that links may have for it.

    Spaces around it count only where they move its tokens.
    """
    start = next((token.start for token in keys.tokens if token.typed), 0)
    text = _checksum(keys.text[start:].rstrip(), target.rstrip())
    with_tokens = text + _checksum(" ".join(keys.labels[: extent.real]), "")
    return [with_tokens] if other_tokens else [text, with_tokens, _checksum(keys.text, target)]


def _checksum(text: str, target: str) -> str:
    return f"{zlib.crc32(ascii((text, target)).encode()):x}"
