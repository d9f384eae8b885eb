"""The keywords of `run` that change the forward pass. OPTIONS, at the end, declares each once.

The keyword, its flag, its checks, its edits and its words in a caption all follow from there.
"""

from argparse import Namespace
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import starmap
from typing import Any

from .. import masks
from ..errors import InputError, one_of, quoted, several, true_or_false, whole_number
from ..text.language import Language
from . import edits, flags
from .edits import MODES, PADDING_MASKS, Edit, Head, Where
from .map_names import known_map, map_name_in
from .option import Option, PerMap, Shape, Switch, Values, confined_to, edits_of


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
        if "pooling" in rules:
            _check_for_pooling(rules["pooling"])
        return rules


class BoostOption(Option):
    """`{cells: factor}` for the main map, or `{map: {cells: factor}}`."""

    confined, kind = True, edits.Boost

    def add_flags(self, add: Callable[..., object]) -> None:
        add(self.flag, action="append", metavar=f"[MAP=]{self.metavar}", help=self.help)

    def from_flags(self, given: Namespace, main: str) -> Any:
        found: dict[str, dict[str, float]] = {}
        for text in given.boost or []:
            rest, _, factor = text.rpartition("=")
            name, cells = flags.with_map(rest, main)
            try:
                factors = found.setdefault(name, {})
                factors[cells] = factors.get(cells, 1) * float(factor if rest else "")
            except ValueError as error:
                example = """--boost 'keys("not")=4'"""
                raise InputError(
                    f"--boost takes cells and a factor, as in {example}, not {quoted(text)}.",
                    f"--boost 需要格子和倍数，例如 {example}，不能是 {quoted(text)}。",
                ) from error
        return found

    def checked(self, value: Any, shape: Shape, earlier: Values) -> Any:
        if not isinstance(value, Mapping | None):
            example = """{'keys("not")': 4}"""
            raise InputError(
                f"boost takes cells with their factors, such as {example}, not {quoted(value)}.",
                f"boost 应是格子及其倍数，例如 {example}，不能是 {quoted(value)}。",
            )
        found: dict[str, dict[masks.Mask, float]] = {}
        for key, given in (value or {}).items():
            by_map = isinstance(given, Mapping)
            name = known_map(key, shape.maps) if by_map else shape.main
            for boost in starmap(edits.Boost, given.items() if by_map else [(key, given)]):
                if name == "pooling":
                    _check_for_pooling(boost.mask)
                factors = found.setdefault(name, {})  # two spellings may name the same cells
                factors[boost.mask] = factors.get(boost.mask, 1) * boost.factor
        return found

    def edits(self, value: Any, values: Values) -> Iterable[Edit]:
        for name in sorted(value):
            for cells in sorted(value[name], key=str):
                yield Edit(confined_to(name, values), edits.Boost(cells, value[name][cells]))

    def read(self, made: Sequence[Edit]) -> Any:
        found: dict[str, dict[masks.Mask, float]] = {}
        for where, what in edits_of(edits.Boost, made):
            if where.map:
                found.setdefault(where.map, {})[what.mask] = what.factor
        return found

    def words(self, value: Any, language: Language) -> list[str]:
        return [
            self._worded(language, f"{cells} × {factor:g}", name)
            for name, factors in value.items()
            for cells, factor in factors.items()
        ]


class SeedOption(Option):
    def checked(self, value: Any, shape: Shape, earlier: Values) -> Any:
        if value is not None and not earlier["hard"]:
            raise InputError(
                "seed draws the key of hard attention, so it needs hard too. Add hard=True.",
                "seed 用于硬注意力的随机抽取，所以还需要 hard。请加上 hard=True。",
            )
        return value

    def read(self, made: Sequence[Edit]) -> Any:
        return next((what.seed for _, what in edits_of(edits.Hard, made)), None)


class BudgetOption(Option):
    def edits(self, value: Any, values: Values) -> Iterable[Edit]:
        return [Edit(Where("decoder"), edits.Evict(value, values.get("keep") or edits.KEEPS[0]))]

    def read(self, made: Sequence[Edit]) -> Any:
        return next((what.budget for _, what in edits_of(edits.Evict, made)), None)


class KeepOption(Option):
    @property
    def flag(self) -> str:
        return "--cache-keeps"  # batch has --keep, for columns

    def from_flags(self, given: Namespace, main: str) -> Any:
        return given.cache_keeps

    def checked(self, value: Any, shape: Shape, earlier: Values) -> Any:
        if value is not None and earlier["budget"] is None:
            raise InputError(
                "keep says which keys stay in a full cache, so it needs a size. Add budget=16.",
                "keep 决定缓存满了以后留下哪些键，所以还需要缓存的大小。请加上 budget=16。",
            )
        return value if value is None else one_of("keep", value, edits.KEEPS)

    def read(self, made: Sequence[Edit]) -> Any:
        return next((what.keep for _, what in edits_of(edits.Evict, made)), None)

    def words(self, value: Any, language: Language) -> list[str]:
        chinese = {"newest": "最新的", "first": "最早的和最新的", "attended": "最受关注的"}
        return [self._worded(language, chinese[value] if language == "zh" else value)]


class Confinement(Option):
    """`layers` or `heads`."""

    def checked(self, value: Any, shape: Shape, earlier: Values) -> Any:
        if value is None:
            return None
        sizes = [shape.maps[name] for name in _confined_maps(earlier) or shape.maps]
        layers, heads = map(max, zip(*sizes, strict=True))
        if self.keyword == "layers":
            return frozenset(whole_number("layers", each, 0, layers - 1) for each in several(value))
        return checked_heads(several(value), layers, heads, earlier["layers"])

    def words(self, value: Any, language: Language) -> list[str]:
        pairs = [f"{each[0]}.{each[1]}" for each in sorted(value) if isinstance(each, tuple)]
        return [self._worded(language, ", ".join(pairs) or sorted(value))]

    def edits(self, value: Any, values: Values) -> Iterable[Edit]:
        return (
            [] if _confined_maps(values) else [Edit(confined_to(None, values), edits.Unchanged())]
        )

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
            for where, _ in edits_of(edits.Mute, made)
            if where.map
            for layer in where.layers or ()
            for head in where.heads or ()
        )

    def words(self, value: Any, language: Language) -> list[str]:
        heads = (f"{map_name_in(language, name)}:{a}.{b}" for name, a, b in sorted(value))
        return [self._worded(language, ", ".join(heads))]

    @staticmethod
    def _head(value: Any, shape: Shape) -> tuple[str, int, int]:
        if not isinstance(value, tuple | list) or len(value) != 3:
            example, found = f"[({shape.main!r}, 0, 0)]", quoted(value)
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
        return frozenset(PADDING_MASKS) - {
            what.name for _, what in edits_of(edits.PaddingOff, made)
        }


class ModeOption(Option):
    def checked(self, value: Any, shape: Shape, earlier: Values) -> Any:
        return shape.modes[0] if value is None else one_of("mode", value, shape.modes)

    def edits(self, value: Any, values: Values) -> Iterable[Edit]:
        return [] if value == MODES[0] else [Edit(Where("cross"), edits.Local(value))]

    def read(self, made: Sequence[Edit]) -> Any:
        return next((what.mode for _, what in edits_of(edits.Local, made)), MODES[0])


class PositionsOption(Option):
    default = True

    def add_flags(self, add: Callable[..., object]) -> None:
        add("--no-positions", dest="positions", action="store_false", help=self.help)

    def checked(self, value: Any, shape: Shape, earlier: Values) -> Any:
        return true_or_false("positions", value)

    def words(self, value: Any, language: Language) -> list[str]:
        return [self._worded(language, "无" if language == "zh" else value)]

    def edits(self, value: Any, values: Values) -> Iterable[Edit]:
        return [] if value else [Edit(Where("encoder"), edits.PositionsOff())]

    def read(self, made: Sequence[Edit]) -> Any:
        return not any(edits_of(edits.PositionsOff, made))


def checked_heads(
    given: Collection[Any], layers: int, heads: int, within: Collection[int] | None = None
) -> frozenset[Head]:
    """Numbers, or else pairs. A pair's layer must be `within` those that were chosen."""
    given = [each.tolist() if hasattr(each, "tolist") else each for each in given]
    if not any(isinstance(each, tuple | list) for each in given):
        return frozenset(whole_number("heads", each, 0, heads - 1) for each in given)
    found: set[Head] = set()
    for each in given:
        if not isinstance(each, tuple | list) or len(each) != 2:
            raise InputError(
                f"heads takes numbers such as [0, 3], or (layer, head) pairs such as "
                f"[(0, 1), (1, 3)], but not both. Found {quoted(each)}.",
                f"heads 应是 [0, 3] 这样的数字，或 [(0, 1), (1, 3)] 这样的 (层, 头)，不能混用。"
                f"收到的是 {quoted(each)}。",
            )
        layer = whole_number("A head's layer", each[0], 0, layers - 1, zh="头所在的层")
        head = whole_number("A head's number", each[1], 0, heads - 1, zh="头的编号")
        if within is not None and layer not in within:
            raise InputError(
                f"Head {layer}.{head} is in none of the chosen layers. Leave layers out.",
                f"头 {layer}.{head} 不在所选的层里。请去掉对层的限定。",
            )
        found.add((layer, head))
    return frozenset(found)


def _check_for_pooling(mask: masks.Mask) -> None:
    if mask.uses_query:
        raise InputError(
            f"The mask {quoted(str(mask))} compares a query's position with a key's, but "
            "pooling makes one vector for the whole sentence, so its query has no position. "
            "Use hide(…) to leave tokens out.",
            f"掩码 {quoted(str(mask))} 要比较查询和键的位置，但池化只为整句话生成一个向量，"
            "它的查询没有位置。请用 hide(…) 去掉词元。",
        )


def _confined_maps(values: Values) -> set[str]:
    return {name for keyword in CONFINED for name in values.get(keyword) or ()}


# Edits on the same stage act in this order. Keep `layers` and `heads` below what they confine.
OPTIONS: dict[str, Option] = {
    each.keyword: each
    for each in (
        MaskOption("mask", "掩码", "MASK", "such as 'causal & window(2)'", kind=edits.Masking),
        PerMap("temperature", "温度", "T", "divides the scores", float, kind=edits.Temperature),
        Switch("even", "均匀权重", "MAP,…", "give every key the same score", kind=edits.Even),
        BoostOption("boost", "增强", "CELLS=FACTOR", """such as 'keys("not")=4'"""),
        PerMap("top_k", " top-k", "K", "keep each row's K best keys", int, kind=edits.TopK),
        Switch("sparsemax", "sparsemax", "MAP,…", "in place of the softmax", kind=edits.Sparsemax),
        Switch("hard", "硬注意力", "MAP,…", "give each row to one key", kind=edits.Hard),
        SeedOption("seed", "随机种子", "SEED", "draw that key instead of taking the largest", int),
        PerMap("stretch", "位置倍数", "X", "multiply rotary positions", float, kind=edits.Stretch),
        PerMap("shift", "位置平移", "N", "add to rotary positions", int, kind=edits.Shift),
        Confinement("layers", "层", "N,…", "confine the above to these layers", flags.numbers),
        Confinement("heads", "头", "N,…", "and to heads: 0,3 or 4.1,5.3", flags.numbers_or_pairs),
        MuteOption("mute", "屏蔽的头", "[MAP:]LAYER.HEAD,…", "zero heads"),
        BudgetOption(
            "budget", "缓存上限", "N", "how many keys a language model's cache holds", int
        ),
        KeepOption("keep", "保留的键", "WHICH", "in that cache: newest, first or attended"),
        PaddingOption(
            "padding", "填充掩码", "A,…", "on: keys,queries,pooling, or none", flags.names
        ),
        ModeOption("mode", "模式", "MODE", "global, local-m or local-p, for luong-translator"),
        PositionsOption(
            "positions", "位置向量", "", "none, in a bundled encoder or a rotary model"
        ),
    )
}
CONFINED = [keyword for keyword, option in OPTIONS.items() if option.confined]
