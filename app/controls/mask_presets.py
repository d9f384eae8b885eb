"""The menu of masks and its slider. Both edit one thing: a mask expression."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import reduce
from operator import and_, or_
from typing import NamedTuple

from attn_core import InputError, masks
from attn_core.masks.positions import Extent, Position, Span, Word
from attn_core.masks.rules import All, Either, Rule

from ..state import actions
from ..strings import STRINGS, t
from . import fields
from .nodes import Node, el


class Preset(NamedTuple):
    template: str
    least: int = 0
    most: int = 0  # 0: it has no number
    default: int = 0

    def expression(self, number: int | None = None) -> str:
        return self.template.replace("#", str(self.default if number is None else number))


PRESETS = {
    "own": Preset("own"),
    "full": Preset("full"),
    "causal": Preset("own & causal"),
    "window": Preset("own & window(#)", 0, 12, 2),
    "dilated": Preset("own & dilated(#)", 1, 8, 2),
    "block": Preset("own & block(#)", 1, 12, 4),
    "prefix": Preset("own & prefix(#)", 0, 16, 4),
    "anchor": Preset("own & (window(#) | anchor(0))", 0, 12, 1),
}
OFFERED = {
    "encoder": ("full", "causal", "window", "dilated", "block", "prefix", "anchor"),
    "ruled encoder": ("own", "full", "causal", "window", "dilated", "block", "prefix", "anchor"),
    "decoder": ("own", "full", "window", "dilated", "block", "anchor"),
    "cross": ("own", "causal", "window", "dilated", "block"),
    "pooling": ("own",),
}
_LONGEST_AXIS = 4096


def recognise(base: masks.Mask, map_name: str) -> tuple[str, int | None] | None:
    """The preset and number that give this mask, if the map's menu has one."""
    # An encoder's own rule allows everything, so there `own & x` and `x` are the same mask.
    spellings = [str(base)]
    if map_name == "encoder":
        spellings += [str(masks.own & base), *(["full"] if base == masks.own else [])]
    for name in OFFERED[map_name]:
        preset = PRESETS[name]
        pattern = re.escape(preset.template).replace(r"\#", r"(\d+)")
        for match in filter(None, (re.fullmatch(pattern, text) for text in spellings)):
            if not preset.most:
                return name, None
            if preset.least <= int(match[1]) <= preset.most:
                return name, int(match[1])
    return None


def split_hidden(mask: masks.Mask) -> tuple[masks.Mask, frozenset[int]]:
    """`own & causal & hide(3)` gives (`own & causal`, {3})."""
    rest, hidden = [], set[int]()
    for part in _joined(mask):
        if (listed := _hides(part)) and all(spans := list(map(_as_range, listed))):
            hidden.update(*spans)
        else:
            rest.append(part)
    return reduce(and_, rest or [masks.full]), frozenset(hidden)


def hidden_by(mask: masks.Mask, keys: Extent) -> dict[Position, set[int]]:
    """`own & hide("not", -1)` gives the keys that "not" and -1 stand for in this text."""
    found = {}
    for position in (each for part in _joined(mask) for each in _hides(part)):
        with suppress(InputError):  # the text has no such key
            found[position] = set(keys.resolved([position], ""))
    return found


def without_hidden(mask: masks.Mask, shown: Collection[int], keys: Extent) -> masks.Mask:
    """A word is taken out wherever the text has it. The rest of a span stays hidden."""
    base, hidden = split_hidden(mask)
    freed = {each: at for each, at in hidden_by(base, keys).items() if not at.isdisjoint(shown)}
    hidden = hidden.union(*(at for each, at in freed.items() if not isinstance(each, Word)))
    rest = []
    for part in _joined(base):
        left = [each for each in _hides(part) if each not in freed]
        rest += [masks.hide(*left)] if left else [] if _hides(part) else [part]
    return with_hidden(reduce(and_, rest or [masks.full]), hidden.difference(shown))


def _joined(mask: masks.Mask) -> tuple[masks.Mask, ...]:
    """The parts that & joins."""
    return mask.parts if isinstance(mask, All) else (mask,)


def _hides(part: masks.Mask) -> tuple[Position, ...]:
    return part.numbers if isinstance(part, Rule) and part.name == "hide" else ()


def _as_range(position: Position) -> range:
    """Empty, unless it names the same positions in every text."""
    match position:
        case int():
            return _as_range(Span(position, position))
        case Span(first, int(last)) if 0 <= first <= last < _LONGEST_AXIS:
            return range(first, last + 1)
    return range(0)


class Painting(NamedTuple):
    rule: masks.Mask  # that was painted over
    cuts: list[masks.Mask]
    restored: list[masks.Mask]


def split_painted(mask: masks.Mask) -> Painting:
    """`(causal | keys(5)) & ~queries(1)` gives `causal`, `~queries(1)` and `keys(5)`."""
    parts = _joined(mask)
    rest, restored = [part for part in parts if not _names_cells(part)], []
    if len(rest) == 1 and isinstance(either := rest[0], Either):
        restored = list(filter(_names_cells, either.parts))
        rest = [reduce(or_, (part for part in either.parts if not _names_cells(part)))]
    return Painting(reduce(and_, rest or [masks.full]), list(filter(_names_cells, parts)), restored)


def _names_cells(mask: masks.Mask) -> bool:
    """By their positions. A word follows the text, as a rule does."""
    names = {getattr(leaf, "name", "") for leaf in mask.leaves()}
    return names <= {"queries", "keys", "hide"} and not mask.needs_locating


def with_hidden(base: masks.Mask, hidden: Collection[int]) -> masks.Mask:
    return base & masks.hide(*sorted(hidden)) if hidden else base


def chooser(
    name: str,
    base: masks.Mask | None,
    cuts: Iterable[masks.Mask],
    menu: str,
    restored: Iterable[masks.Mask] = (),
) -> Node:
    """For the address's value of this name. What was painted stays, whatever is chosen."""
    found = None if base is None else recognise(base, menu)
    preset, number = found or ("custom", None)
    rest = "".join(f" & ({cut})" if isinstance(cut, Either) else f" & {cut}" for cut in cuts)
    added = "".join(f" | {cells}" for cells in restored)

    def painted(rule: str) -> str:
        return f"({rule}{added}){rest}" if added and rest else f"{rule}{added}{rest}"

    def title(each: str) -> str:
        said = t(special if (special := f"preset.{each}.{menu}") in STRINGS else f"preset.{each}")
        return t("preset.with_cuts", name=said) if (rest or added) and each != "custom" else said

    expressions = {each: painted(PRESETS[each].expression()) for each in OFFERED[menu]}
    names = {expressions[each]: title(each) for each in expressions}
    names |= {} if found else {"": title("custom")}
    parts = [
        fields.select("preset", t("preset"), names, expressions.get(preset, ""), actions.into(name))
    ]
    if number is not None:
        template, least, most, _ = PRESETS[preset]
        label, action = t(f"preset.{preset}.number"), actions.into(name, painted(template))
        parts.append(fields.slider("size", label, range(least, most + 1), number, action))
    return el("div.row.presets", parts, key=f"presets-{name}")
