"""Check the arguments of `run` against a model, and turn them into an Intervention."""

import math
from collections.abc import Iterable, Mapping
from itertools import islice
from numbers import Real
from typing import Any

from .. import masks
from ..edits import Edit
from ..errors import InputError, one_of, quoted, whole_number
from ..intervention import PADDING_MASKS, Intervention
from ..trace import main_map, no_such_map
from .networks.interfaces import MapSize

MIN_TEMPERATURE = 1e-6  # below this, scores overflow
_MOST_ITEMS = 1_000_000  # of one argument: range(10**12) as a list would use up the memory

Maps = Mapping[str, MapSize]


def build_intervention(
    maps: Maps,
    modes: tuple[str, ...],
    *,
    mask: Any = None,
    hard: Any = False,
    seed: Any = None,
    temperature: Any = None,
    layers: Any = None,
    heads: Any = None,
    mute: Any = None,
    padding: Any = None,
    mode: Any = None,
    positions: Any = True,
    edits: Any = None,
) -> Intervention:
    rules = {name: _mask(name, value) for name, value in _by_map(mask, maps).items()}
    hardened = _hard(hard, maps)
    if seed is not None and not hardened:
        raise InputError(
            "seed draws the key of hard attention, so it needs hard too. Add hard=True.",
            "seed 用于硬注意力的随机抽取，所以还需要 hard。请加上 hard=True。",
        )
    temperatures = {name: _temperature(t) for name, t in _by_map(temperature, maps).items()}
    changed = {*rules, *hardened, *temperatures} or maps
    depth, width = map(max, zip(*(maps[name] for name in changed), strict=True))
    return Intervention(
        masks=rules,
        hard=hardened,
        seed=None if seed is None else whole_number("seed", seed, 0, 2**63 - 1),
        temperatures=temperatures,
        layers=_among("layers", layers, depth),
        heads=_among("heads", heads, width),
        mute=frozenset(_head(head, maps) for head in several(mute)),
        padding=frozenset(
            one_of("padding", name, PADDING_MASKS)
            for name in (PADDING_MASKS if padding is None else several(padding))
        ),
        mode=modes[0] if mode is None else one_of("mode", mode, modes),
        positions=_switch("positions", positions),
        edits=[_edit(edit, maps) for edit in several(edits)],
    )


def several(value: Any) -> list[Any]:
    if value is None:
        return []
    if isinstance(value, str) or not isinstance(value, Iterable):
        return [value]
    if len(items := list(islice(value, _MOST_ITEMS + 1))) > _MOST_ITEMS:
        raise InputError(
            f"{quoted(value)} has more than {_MOST_ITEMS:,} items. Give only those that you need.",
            f"{quoted(value)} 超过了 {_MOST_ITEMS:,} 项。请只给出需要的那些。",
        )
    return items


def _switch(name: str, value: Any) -> bool:
    if not isinstance(value, bool):
        raise InputError(
            f"{name} must be True or False, not {quoted(value)}.",
            f"{name} 应是 True 或 False，不能是 {quoted(value)}。",
        )
    return value


def _among(name: str, values: Any, count: int) -> frozenset[int] | None:
    if values is None:
        return None
    return frozenset(whole_number(name, value, 0, count - 1) for value in several(values))


def _known(name: Any, maps: Maps) -> str:
    if not isinstance(name, str) or name not in maps:
        raise no_such_map(name, maps)
    return name


def _by_map(value: Any, maps: Maps) -> dict[str, Any]:
    if isinstance(value, Mapping):
        return {_known(name, maps): each for name, each in value.items()}
    return {} if value is None else {main_map(maps): value}


def _hard(value: Any, maps: Maps) -> frozenset[str]:
    if isinstance(value, bool):
        return frozenset([main_map(maps)] if value else [])
    return frozenset(_known(name, maps) for name in several(value))


def _mask(name: str, value: Any) -> masks.Mask:
    mask = masks.parse(value)
    if name == "pooling" and mask.uses_query:
        raise InputError(
            f"The mask {quoted(str(mask))} compares a query's position with a key's, but pooling "
            "makes one vector for the whole sentence, so its query has no position. "
            "Use hide(…) to leave tokens out.",
            f"掩码 {quoted(str(mask))} 要比较查询和键的位置，但池化只为整句话生成一个向量，"
            "它的查询没有位置。请用 hide(…) 去掉词元。",
        )
    return mask


def _temperature(value: Any) -> float:
    try:
        number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else 0.0
    except OverflowError:  # as float("1e400") reads it
        number = math.inf if value > 0 else -math.inf
    if not number >= MIN_TEMPERATURE:
        raise InputError(
            f"temperature must be a number from {MIN_TEMPERATURE:f} up, not {quoted(value)}. "
            "For its limit at 0, use hard=True.",
            f"温度应是不小于 {MIN_TEMPERATURE:f} 的数，不能是 {quoted(value)}。"
            "温度趋于 0 的情形请用硬注意力。",
        )
    return number


def _edit(value: Any, maps: Maps) -> Edit:
    if not isinstance(value, Edit):
        raise InputError(
            f"edits takes a list of Edit(where, what); found {quoted(value)}.",
            f"edits 应是 Edit(where, what) 的列表；收到的是 {quoted(value)}。",
        )
    where = value.where
    sizes = maps.values() if where.map is None else [maps[_known(where.map, maps)]]
    for layer in where.layers or ():
        whole_number("layers", layer, 0, max(size.layers for size in sizes) - 1)
    for head in where.heads or ():
        whole_number("heads", head, 0, max(size.heads for size in sizes) - 1)
    return value


def _head(value: Any, maps: Maps) -> tuple[str, int, int]:
    if not isinstance(value, tuple | list) or len(value) != 3:
        example = f"[({main_map(maps)!r}, 0, 0)]"
        raise InputError(
            f"mute takes a list of (map, layer, head), such as {example}; found {quoted(value)}.",
            f"mute 应是 (图, 层, 头) 的列表，例如 {example}；收到的是 {quoted(value)}。",
        )
    name = _known(value[0], maps)
    return (
        name,
        whole_number("mute's layer", value[1], 0, maps[name].layers - 1),
        whole_number("mute's head", value[2], 0, maps[name].heads - 1),
    )
