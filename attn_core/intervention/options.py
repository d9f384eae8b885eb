"""The keywords of `run` that change the forward pass. OPTIONS, at the end, declares each once.

The keyword, its flag, its checks, its edits and its words in a caption all follow from there.
"""

from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

from .. import masks
from ..errors import InputError, one_of, quoted, several, true_or_false, whole_number
from . import edits, flags
from .edits import MODES, PADDING_MASKS, Edit, What, Where
from .map_names import known_map, main_map

Values = Mapping[str, Any]  # checked ones, by keyword


class Shape(NamedTuple):
    """What the options must fit."""

    maps: Mapping[str, tuple[int, int]]  # each one's layers and heads
    modes: tuple[str, ...]


@dataclass(frozen=True)
class Option:
    keyword: str  # its flag is --keyword
    metavar: str
    help: str
    parse: Callable[[str], Any] = str  # the flag's text

    default: ClassVar[Any] = None
    confined: ClassVar[bool] = False  # by `layers` and `heads`

    def add_flags(self, add: Callable[..., object]) -> None:
        add(self.flag, type=self.parse, metavar=self.metavar, help=self.help)

    def from_flags(self, given: Namespace, main: str) -> Any:
        """The keyword's value. `main` names the model's main map."""
        return getattr(given, self.keyword)

    def checked(self, value: Any, shape: Shape, earlier: Values) -> Any:
        """A user's value in the form that `edits` takes and `read` gives."""
        return value

    def edits(self, value: Any, values: Values) -> Iterable[Edit]:
        return ()

    def read(self, made: Sequence[Edit]) -> Any:
        """The value that these edits stand for."""
        raise NotImplementedError

    def words(self, value: Any) -> list[str]:
        """For a value that is not the default."""
        return [f"{self.keyword}: {sorted(value) if isinstance(value, frozenset) else value}"]

    @property
    def flag(self) -> str:
        return "--" + self.keyword.replace("_", "-")


@dataclass(frozen=True)
class PerMap(Option):
    """Gives a kind of edit its one field: in the main map, or by a dict in several maps."""

    kind: type[What] = field(kw_only=True)
    confined = True

    def add_flags(self, add: Callable[..., object]) -> None:
        add(self.flag, action="append", metavar=f"[MAP=]{self.metavar}", help=self.help)

    def from_flags(self, given: Namespace, main: str) -> Any:
        texts = getattr(given, self.keyword)
        by_map = flags.by_map(texts, main)
        try:
            return {name: self.parse(text) for name, text in by_map.items()}
        except ValueError as error:
            raise InputError(
                f"{self.flag} takes a number, not {quoted(texts)}.",
                f"{self.flag} 应是一个数，不能是 {quoted(texts)}。",
            ) from error

    def checked(self, value: Any, shape: Shape, earlier: Values) -> Any:
        if not isinstance(value, Mapping):
            value = {} if value is None else {main_map(shape.maps): value}
        return {known_map(name, shape.maps): _field(self._made(v)) for name, v in value.items()}

    def edits(self, value: Any, values: Values) -> Iterable[Edit]:
        # Sorted, so that the order of a dict makes no difference to equality.
        return [Edit(_confined(name, values), self._made(value[name])) for name in sorted(value)]

    def read(self, made: Sequence[Edit]) -> Any:
        return {where.map: _field(what) for where, what in _of(self.kind, made) if where.map}

    def words(self, value: Any) -> list[str]:
        short = {name: f"{it:g}" if isinstance(it, float) else it for name, it in value.items()}
        return [f"{self.keyword} {name}: {each}" for name, each in short.items()]

    def _made(self, *fields: Any) -> What:
        return self.kind(*fields)


class MaskOption(PerMap):
    def add_flags(self, add: Callable[..., object]) -> None:
        super().add_flags(add)
        add("--mask-file", action="append", metavar="[MAP=]FILE", help="a bool array, as .npy")

    def from_flags(self, given: Namespace, main: str) -> Any:
        rules = super().from_flags(given, main)
        for name, path in flags.by_map(given.mask_file, main).items():
            cells = flags.mask_file(path)
            rules[name] = masks.parse(rules[name]) & cells if name in rules else cells
        return rules

    def checked(self, value: Any, shape: Shape, earlier: Values) -> Any:
        rules = super().checked(value, shape, earlier)
        if (mask := rules.get("pooling")) is not None and mask.uses_query:
            raise InputError(
                f"The mask {quoted(str(mask))} compares a query's position with a key's, but "
                "pooling makes one vector for the whole sentence, so its query has no position. "
                "Use hide(…) to leave tokens out.",
                f"掩码 {quoted(str(mask))} 要比较查询和键的位置，但池化只为整句话生成一个向量，"
                "它的查询没有位置。请用 hide(…) 去掉词元。",
            )
        return rules


class HardOption(Option):
    default, confined, kind = False, True, edits.Hard

    def add_flags(self, add: Callable[..., object]) -> None:
        add("--hard", action="store_true", help=self.help)
        add("--hard-maps", type=flags.names, metavar=self.metavar, help="the same for these maps")

    def from_flags(self, given: Namespace, main: str) -> Any:
        return [*[main] * given.hard, *(given.hard_maps or [])]

    def checked(self, value: Any, shape: Shape, earlier: Values) -> Any:
        names = [main_map(shape.maps)] * value if isinstance(value, bool) else several(value)
        return frozenset(known_map(name, shape.maps) for name in names)

    def edits(self, value: Any, values: Values) -> Iterable[Edit]:
        what = edits.Hard(values.get("seed"))
        return [Edit(_confined(name, values), what) for name in sorted(value)]

    def read(self, made: Sequence[Edit]) -> Any:
        return frozenset(where.map for where, _ in _of(edits.Hard, made) if where.map)

    def words(self, value: Any) -> list[str]:
        return [f"hard: {', '.join(sorted(value))}"]


class SeedOption(Option):
    def checked(self, value: Any, shape: Shape, earlier: Values) -> Any:
        if value is not None and not earlier["hard"]:
            raise InputError(
                "seed draws the key of hard attention, so it needs hard too. Add hard=True.",
                "seed 用于硬注意力的随机抽取，所以还需要 hard。请加上 hard=True。",
            )
        return value

    def read(self, made: Sequence[Edit]) -> Any:
        return next((what.seed for _, what in _of(edits.Hard, made)), None)


class Confinement(Option):
    """`layers` or `heads`."""

    def checked(self, value: Any, shape: Shape, earlier: Values) -> Any:
        if value is None:
            return None
        sizes = (shape.maps[name] for name in _confined_maps(earlier) or shape.maps)
        count = max(size[self.keyword == "heads"] for size in sizes)
        return frozenset(whole_number(self.keyword, each, 0, count - 1) for each in several(value))

    def edits(self, value: Any, values: Values) -> Iterable[Edit]:
        return [] if _confined_maps(values) else [Edit(_confined(None, values), edits.Unchanged())]

    def read(self, made: Sequence[Edit]) -> Any:
        kinds = (edits.Unchanged, *(getattr(OPTIONS[name], "kind", None) for name in CONFINED))
        return next((getattr(at, self.keyword) for at, what in made if type(what) in kinds), None)


class MuteOption(Option):
    def add_flags(self, add: Callable[..., object]) -> None:
        add("--mute", type=flags.heads, action="extend", metavar=self.metavar, help=self.help)

    def from_flags(self, given: Namespace, main: str) -> Any:
        return [(name or main, layer, head) for name, layer, head in given.mute or []]

    def checked(self, value: Any, shape: Shape, earlier: Values) -> Any:
        return frozenset(self._head(each, shape) for each in several(value))

    def edits(self, value: Any, values: Values) -> Iterable[Edit]:
        for name, layer in sorted({head[:2] for head in value}):
            muted = frozenset(head[2] for head in value if head[:2] == (name, layer))
            yield Edit(Where(name, frozenset([layer]), muted), edits.Mute())

    def read(self, made: Sequence[Edit]) -> Any:
        return frozenset(
            (where.map, layer, head)
            for where, _ in _of(edits.Mute, made)
            if where.map
            for layer in where.layers or ()
            for head in where.heads or ()
        )

    def words(self, value: Any) -> list[str]:
        return ["mute: " + ", ".join(f"{name}:{a}.{b}" for name, a, b in sorted(value))]

    @staticmethod
    def _head(value: Any, shape: Shape) -> tuple[str, int, int]:
        if not isinstance(value, tuple | list) or len(value) != 3:
            example, found = f"[({main_map(shape.maps)!r}, 0, 0)]", quoted(value)
            raise InputError(
                f"mute takes a list of (map, layer, head), such as {example}; found {found}.",
                f"mute 应是 (图, 层, 头) 的列表，例如 {example}；收到的是 {found}。",
            )
        layers, heads = shape.maps[name := known_map(value[0], shape.maps)]
        layer = whole_number("mute's layer", value[1], 0, layers - 1, zh="mute 的层")
        return name, layer, whole_number("mute's head", value[2], 0, heads - 1, zh="mute 的头")


class PaddingOption(Option):
    """The padding masks that are on."""

    def checked(self, value: Any, shape: Shape, earlier: Values) -> Any:
        names = PADDING_MASKS if value is None else several(value)
        return frozenset(one_of("padding", name, PADDING_MASKS) for name in names)

    def edits(self, value: Any, values: Values) -> Iterable[Edit]:
        return [Edit(Where(), edits.PaddingOff(n)) for n in PADDING_MASKS if n not in value]

    def read(self, made: Sequence[Edit]) -> Any:
        return frozenset(PADDING_MASKS) - {what.name for _, what in _of(edits.PaddingOff, made)}


class ModeOption(Option):
    def checked(self, value: Any, shape: Shape, earlier: Values) -> Any:
        return shape.modes[0] if value is None else one_of("mode", value, shape.modes)

    def edits(self, value: Any, values: Values) -> Iterable[Edit]:
        return [] if value == MODES[0] else [Edit(Where("cross"), edits.Local(value))]

    def read(self, made: Sequence[Edit]) -> Any:
        return next((what.mode for _, what in _of(edits.Local, made)), MODES[0])


class PositionsOption(Option):
    default = True

    def add_flags(self, add: Callable[..., object]) -> None:
        add("--no-positions", dest="positions", action="store_false", help=self.help)

    def checked(self, value: Any, shape: Shape, earlier: Values) -> Any:
        return true_or_false("positions", value)

    def edits(self, value: Any, values: Values) -> Iterable[Edit]:
        return [] if value else [Edit(Where("encoder"), edits.PositionsOff())]

    def read(self, made: Sequence[Edit]) -> Any:
        return not any(_of(edits.PositionsOff, made))


def _of(kind: type[What], made: Sequence[Edit]) -> Iterator[tuple[Where, Any]]:
    return (edit for edit in made if isinstance(edit.what, kind))


def _field(what: What) -> Any:
    (value,) = vars(what).values()
    return value


def _confined(name: str | None, values: Values) -> Where:
    return Where(name, values.get("layers"), values.get("heads"))


def _confined_maps(values: Values) -> set[str]:
    return {name for keyword in CONFINED for name in values.get(keyword) or ()}


# Edits on the same stage act in this order. `layers` and `heads` confine the options above them.
OPTIONS: dict[str, Option] = {
    each.keyword: each
    for each in (
        MaskOption("mask", "MASK", "such as 'causal & window(2)'", kind=edits.Masking),
        PerMap("temperature", "T", "divides the scores", float, kind=edits.Temperature),
        HardOption("hard", "MAP,…", "give each row of the main map to one key"),
        SeedOption("seed", "SEED", "draw hard attention's key instead of taking the largest", int),
        Confinement("layers", "N,…", "confine the above to these layers", flags.numbers),
        Confinement("heads", "N,…", "and to these heads", flags.numbers),
        MuteOption("mute", "[MAP:]LAYER.HEAD,…", "zero heads"),
        PaddingOption("padding", "A,…", "on: of keys, queries, pooling; or none", flags.names),
        ModeOption("mode", "MODE", "global, local-m or local-p, for luong-translator"),
        PositionsOption("positions", "", "no position vectors in a bundled encoder"),
    )
}
CONFINED = [keyword for keyword, option in OPTIONS.items() if option.confined]
