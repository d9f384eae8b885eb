"""An intervention: a tuple of edits, made from the keywords of `run` and read back as them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import starmap
from typing import Any, Generic, TypeVar

import numpy as np

from ..errors import InputError, one_of, quoted, several, whole_number
from ..masks import Mask, causal, own
from ..masks.positions import Extent, Region, Word
from ..masks.rules import Cells, Rule
from ..text.language import Language
from .edits import Edit, Evict, Head, Masking, OnCells, What, Where
from .map_names import known_map
from .option import Shape
from .options import OPTIONS, checked_heads

T = TypeVar("T")
Extents = Mapping[str, tuple[Extent, Extent]]  # of each map's queries and keys

# As the attributes below call them.
_PLURALS = {"masks": "mask", "temperatures": "temperature", "boosts": "boost"}


@dataclass
class _Keyword(Generic[T]):
    """An attribute that reads one option's value from the edits."""

    keyword: str

    def __get__(self, change: "Intervention", _: object) -> T:
        return OPTIONS[self.keyword].read(change.edits)


@dataclass(frozen=True, init=False)
class Intervention:
    """Edits act in their order. The default has none."""

    edits: tuple[Edit, ...]

    masks = _Keyword[dict[str, Mask]]("mask")
    temperatures = _Keyword[dict[str, float]]("temperature")
    boosts = _Keyword[dict[str, dict[Mask, float]]]("boost")
    top_k = _Keyword[dict[str, int]]("top_k")
    sparsemax = _Keyword[frozenset[str]]("sparsemax")
    hard = _Keyword[frozenset[str]]("hard")
    seed = _Keyword[int | None]("seed")
    layers = _Keyword[frozenset[int] | None]("layers")
    heads = _Keyword[frozenset[Head] | None]("heads")
    mute = _Keyword[frozenset[tuple[str, int, int]]]("mute")  # (map, layer, head)
    padding = _Keyword[frozenset[str]]("padding")  # the padding masks that are on
    mode = _Keyword[str]("mode")
    positions = _Keyword[bool]("positions")

    def __init__(self, *, edits: Iterable[Edit] = (), **values: Any) -> None:
        """`values` are those of OPTIONS, already checked. Their edits come before the others."""
        values = {_PLURALS.get(name, name): value for name, value in values.items()}
        given = sorted(values, key=list(OPTIONS).index)
        made = (OPTIONS[n].edits(values[n], values) for n in given if values[n] is not None)
        once = dict.fromkeys(edit for each in made for edit in each)
        object.__setattr__(self, "edits", (*once, *edits))

    @classmethod
    def checked(cls, shape: Shape, /, edits: Any = None, **options: Any) -> "Intervention":
        """From a user's keywords."""
        check_keywords(options, OPTIONS)
        values: dict[str, Any] = {}
        for keyword, option in OPTIONS.items():
            values[keyword] = option.checked(options.get(keyword, option.default), shape, values)
        change = cls(edits=[_checked_edit(edit, shape) for edit in several(edits)], **values)
        one_of("mode", change.mode, shape.modes)
        return change

    def changes(self, language: Language = "en") -> list[str]:
        """What differs from the default, worded as `run`'s arguments."""
        values = {keyword: option.read(self.edits) for keyword, option in OPTIONS.items()}
        changed = (name for name in values if values[name] != OPTIONS[name].read(()))
        found = [words for name in changed for words in OPTIONS[name].words(values[name], language)]
        worded = Intervention(**values).edits
        others = [edit for edit in self.edits if edit not in worded]
        return [*found, f"edits: {others}"] if others else found

    @property
    def words(self) -> list[Word]:
        """Those that its expressions name."""
        return [word for _, mask in self._expressions() for word in mask.words]

    @property
    def needs_locating(self) -> bool:
        return bool(self.words) or self.needs_picture

    @property
    def needs_picture(self) -> bool:
        return any(mask.needs_picture for _, mask in self._expressions())

    @property
    def names_positions(self) -> bool:
        """By number or in an array, so that it means other tokens once one is deleted."""
        leaves = [leaf for _, mask in self._expressions() for leaf in mask.leaves()]
        rules = (leaf for leaf in leaves if isinstance(leaf, Rule) and leaf.positions_on)
        named = (it for rule in rules for it in rule.numbers if not isinstance(it, Word))
        return any(isinstance(leaf, Cells) for leaf in leaves) or any(it != 0 for it in named)

    def check(self, extents: Extents) -> None:
        """Refuse an expression that does not fit its map."""
        for where, mask in self._expressions():
            if where.map in extents and where.map:
                mask.check(*extents[where.map])

    def located(self, extents: Extents) -> "Intervention":
        """With its words and patches found in one run's input. It is still equal to this one."""

        def found(where: Where, what: What) -> Edit:
            if isinstance(what, OnCells) and what.mask.needs_locating and where.map:
                what = replace(what, mask=what.mask.located(*extents[where.map]))
            return Edit(where, what)

        return Intervention(edits=starmap(found, self.edits)) if self.needs_locating else self

    def missing_words(self) -> list[str]:
        """Once it is located: its words, if the text has none of them."""
        lacks_all = all(word.found == ((), ()) for word in self.words)
        return list(dict.fromkeys(word.text for word in self.words)) if lacks_all else []

    def empty_boxes(self) -> list[str]:
        """Once it is located: those that hold no patch's centre."""
        sought = (each for _, mask in self._expressions() for each in mask.sought)
        empty = (each for each in sought if isinstance(each, Region) and each.found == ((), ()))
        return list(dict.fromkeys(map(str, empty)))

    def _expressions(self) -> list[tuple[Where, Mask]]:
        return [(where, what.mask) for where, what in self.edits if isinstance(what, OnCells)]

    def mask(self, name: str, layer: int, head: int | None = None) -> Mask:
        reached = Where(None, self.layers, self.heads).covers(name, layer, head)
        return self.masks.get(name, own) if reached else own

    def muted_in(self, name: str) -> list[tuple[int, int]]:
        """(layer, head) of each muted head in that map."""
        return [(layer, head) for each, layer, head in self.mute if each == name]

    def maskings(self, name: str) -> list[tuple[Where, Mask]]:
        """The masks that act in that map."""
        return [
            (where, what.mask)
            for where, what in self.edits
            if isinstance(what, Masking) and where.map in (None, name)
        ]

    def masks_by_head(self, name: str) -> bool:
        """Whether the heads of that map may differ in what they are allowed."""
        confined = any(where.heads is not None for where, _ in self.maskings(name))
        return confined or (name == "decoder" and self.evicts_by_attention)

    @property
    def evicts_by_attention(self) -> bool:
        """Then what a row may see follows from all earlier rows, so every pass reads them all."""
        return any(isinstance(it, Evict) and it.keep == "attended" for _, it in self.edits)

    def acts_on(self, stage: str) -> bool:
        return any(what.stage == stage for _, what in self.edits)

    def sees_ahead(self, given: int, length: int) -> bool:
        """Whether a decoder's row may see a token that is written after it.

        Of `length` tokens, the first `given` are there from the start.
        """
        grids = (
            mask.allowed(length, length, causal.allowed(length, length), lengths=(given, given))
            for _, mask in self.maskings("decoder")
        )
        return any(np.triu(grid, 1)[:, given:].any() for grid in grids)


def check_keywords(given: Iterable[str], known: Iterable[str]) -> None:
    if unknown := [name for name in given if name not in (*known, "edits")]:
        raise InputError(
            f"There is no keyword {quoted(unknown[0])} here. Use: {', '.join(known)}.",
            f"这里没有 {quoted(unknown[0])} 这个参数。请使用：{'、'.join(known)}。",
        )


def _checked_edit(value: Any, shape: Shape) -> Edit:
    if not isinstance(value, Edit):
        raise InputError(
            f"edits takes a list of Edit(where, what); found {quoted(value)}.",
            f"edits 应是 Edit(where, what) 的列表；收到的是 {quoted(value)}。",
        )
    where, maps = value.where, shape.maps
    names = maps if where.map is None else [known_map(where.map, maps)]
    layers, heads = map(max, zip(*(maps[name] for name in names), strict=True))
    for number in where.layers or ():
        whole_number("layers", number, 0, layers - 1)
    checked_heads(where.heads or (), layers, heads)
    return value
