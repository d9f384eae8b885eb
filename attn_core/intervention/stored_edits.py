"""An intervention as a trace file holds it: JSON, which names its arrays."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any

from .. import masks
from ..errors import InputError, quoted
from ..masks.positions import Region, Span, Word
from ..masks.rules import All, Cells, Either, Near, Not, Own, Rule
from .edits import KINDS, Edit, Head, OnCells, What, Where
from .intervention import Intervention
from .map_names import MAP_NAMES

# These names, and those of their fields, are part of the format.
_MASKS: dict[str, type] = {"own": Own, "rule": Rule, "word": Word, "cells": Cells}
_MASKS |= {"not": Not, "all": All, "either": Either, "region": Region, "near": Near}


class UnknownKind(InputError):
    """So that a new kind of edit needs no new version of the format."""

    def __init__(self, kind: str) -> None:
        super().__init__(
            f"The trace has an edit of the kind {quoted(kind)}, which this Attention Lab does not "
            "know. Upgrade Attention Lab.",
            f"这份记录中有 {quoted(kind)} 类型的修改，当前版本不认识。请升级 Attention Lab。",
        )


def described(change: Intervention, keep_array: Callable[[bytes], str]) -> list[dict[str, Any]]:
    names = {kind: name for name, kind in (KINDS | _MASKS).items()}

    def plain(value: Any) -> Any:
        if type(value) in names:
            parts = {field.name: plain(getattr(value, field.name)) for field in fields(value)}
            return {"kind": names[type(value)], **parts}
        match value:
            case Span(first, last):
                return {"span": [first, last]}
            case bytes():
                return {"array": keep_array(value)}
            case float():
                return {"number": str(value)}  # JSON has no infinity
            case tuple() | frozenset():
                return list(map(plain, sorted(value) if isinstance(value, frozenset) else value))
            case str() | int() | None:
                return value
        raise InputError(
            "A trace file cannot hold a kind of edit that you added. Save a run without it.",
            "记录文件无法保存自定义的 edit。请去掉它再运行并保存。",
        )

    return [{"where": plain(where), "what": plain(what)} for where, what in change.edits]


def restored(stored: list[dict[str, Any]], fetch: Callable[[str], bytes]) -> Intervention:
    """Raises some exception if it makes no sense."""

    def built(value: Any) -> Any:
        match value:
            case {"kind": kind, **parts}:
                if (made := (KINDS | _MASKS).get(kind)) is None:
                    raise UnknownKind(kind)
                return made(**{str(name): built(part) for name, part in parts.items()})
            case {"span": ends}:
                return Span(*ends)
            case {"array": name}:
                return fetch(name)
            case {"number": number}:
                return float(number)
            case list():
                return tuple(map(built, value))
        return value

    edits = []
    for each in stored:
        name, *numbers = each["where"]
        confines: list[Any] = [None if it is None else frozenset(map(_place, it)) for it in numbers]
        edits.append(Edit(Where(name, *confines), built(each["what"])))
    return _sound(Intervention(edits=edits))


def from_version_1(stored: dict[str, Any]) -> Intervention:
    """It held the keywords of `run`."""
    return _sound(
        Intervention(
            mask={name: masks.parse(mask) for name, mask in stored["masks"].items()},
            hard=stored["hard"],
            seed=stored["seed"],
            temperature={name: float(value) for name, value in stored["temperatures"].items()},
            layers=None if stored["layers"] is None else frozenset(map(int, stored["layers"])),
            mute=[(name, int(layer), int(head)) for name, layer, head in stored["mute"]],
            padding=stored["padding"],
            mode=stored["mode"],
        )
    )


def _place(stored: Any) -> Head:
    """A layer, a position or a head, which may be a (layer, head)."""
    if not isinstance(stored, list):
        return int(stored)
    layer, head = map(int, stored)
    return layer, head


def _sound(change: Intervention) -> Intervention:
    for where, what in change.edits:
        known = where.map in (None, *MAP_NAMES) and isinstance(what, What)
        if not known or (isinstance(what, OnCells) and not _is_a_mask(what.mask)):
            raise ValueError("an edit makes no sense")
    return change


def _is_a_mask(part: object) -> bool:
    match part:
        case Not(mask):
            return _is_a_mask(mask)
        case All(parts) | Either(parts):
            return len(parts) > 1 and all(map(_is_a_mask, parts))
        case Cells():
            return part.grid.ndim == 2
        case Rule() | Near():
            return part.cells(1, 1).ndim == 2  # which fails on a word without its positions
    return isinstance(part, masks.Mask)
