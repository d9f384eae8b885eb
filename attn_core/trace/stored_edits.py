"""An intervention as a trace file holds it: JSON, with the bytes of arrays set aside."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any

from .. import masks
from ..edits import (
    Edit,
    Hard,
    Local,
    Masking,
    Mute,
    PaddingOff,
    PositionsOff,
    Replace,
    Temperature,
    What,
    Where,
)
from ..errors import InputError
from ..intervention import MODES, PADDING_MASKS, Intervention
from ..masks.positions import Span
from ..masks.rules import All, Cells, Either, Not, Own, Rule
from .maps import MAP_NAMES

# These names, and those of their fields, are part of the format.
_KINDS: dict[str, Any] = {
    **{"nothing": What, "mask": Masking, "temperature": Temperature, "hard": Hard, "mute": Mute},
    **{
        "replace": Replace,
        "padding-off": PaddingOff,
        "positions-off": PositionsOff,
        "local": Local,
    },
    **{"own": Own, "rule": Rule, "cells": Cells, "not": Not, "all": All, "either": Either},
}
_NAMES = {kind: name for name, kind in _KINDS.items()}


def described(change: Intervention, set_aside: Callable[[bytes], str]) -> list[dict[str, Any]]:
    def plain(value: Any) -> Any:
        if type(value) in _NAMES:
            parts = {field.name: plain(getattr(value, field.name)) for field in fields(value)}
            return {"kind": _NAMES[type(value)], **parts}
        match value:
            case Span(first, last):
                return {"span": [first, last]}
            case bytes():
                return {"array": set_aside(value)}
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
                return _KINDS[kind](**{str(name): built(part) for name, part in parts.items()})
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
        confines = (None if listed is None else frozenset(map(int, listed)) for listed in numbers)
        edits.append(Edit(Where(name, *confines), built(each["what"])))
    return _sound(Intervention(edits=edits))


def from_version_1(stored: dict[str, Any]) -> Intervention:
    """It held the keywords of `run`."""
    return _sound(
        Intervention(
            masks={name: masks.parse(mask) for name, mask in stored["masks"].items()},
            hard=stored["hard"],
            seed=stored["seed"],
            temperatures={name: float(value) for name, value in stored["temperatures"].items()},
            layers=None if stored["layers"] is None else map(int, stored["layers"]),
            mute=[(name, int(layer), int(head)) for name, layer, head in stored["mute"]],
            padding=stored["padding"],
            mode=stored["mode"],
        )
    )


def _sound(change: Intervention) -> Intervention:
    for where, what in change.edits:
        if where.map not in (None, *MAP_NAMES) or not _is_sound(what):
            raise ValueError("an edit makes no sense")
    return change


def _is_sound(part: object) -> bool:
    match part:
        case Masking(mask) | Not(mask):
            return isinstance(mask, masks.Mask) and _is_sound(mask)
        case All(parts) | Either(parts):
            return len(parts) > 1 and all(_is_sound(Masking(each)) for each in parts)
        case Cells():
            return part.grid.ndim == 2
        case Replace():
            return part.outputs.ndim == 3
        case Temperature(value):
            return isinstance(value, float | int)
        case Hard(seed):
            return isinstance(seed, int | None)
        case PaddingOff(name):
            return name in PADDING_MASKS
        case Local(mode):
            return mode in MODES
    return type(part) in _NAMES
