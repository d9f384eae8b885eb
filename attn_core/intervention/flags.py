"""How the values of options are written on the command line."""

import re
from argparse import ArgumentTypeError
from collections.abc import Callable

import numpy as np

from .. import masks
from ..errors import InputError, quoted


def between(least: int, most: int, what: str = "allowed") -> Callable[[str], int]:
    def number(value: str) -> int:
        if not value.isdecimal() or not least <= int(value) <= most:
            raise ArgumentTypeError(f"{value!r} is not {what}: use a number from {least} to {most}")
        return int(value)

    return number


def names(value: str) -> list[str]:
    return [] if value == "none" else [name.strip() for name in re.split("[,，]", value)]


def numbers(value: str) -> list[int]:
    return list(map(between(0, 9999, "a layer or a head"), names(value)))


def numbers_or_pairs(value: str) -> list[int] | list[tuple[int, int]]:
    """`0,3`, or `4.1,5.3` for single heads."""
    if not re.search("[.:]", value):
        return numbers(value)
    found = [re.fullmatch(r"(\d{1,4})[.:](\d{1,4})", each) for each in names(value)]
    if not all(found):
        raise ArgumentTypeError(f"{value!r} is not a list of heads such as 0,3 or 4.1,5.3")
    return [(int(match[1]), int(match[2])) for match in found if match]


def heads(value: str) -> list[tuple[str | None, int, int]]:
    found = [re.fullmatch(r"(?:(\w+):)?(\d{1,4})[.:](\d{1,4})", each) for each in names(value)]
    if not all(found):
        raise ArgumentTypeError(f"{value!r} is not a list of heads such as 0.3,cross:2.1")
    return [(match[1], int(match[2]), int(match[3])) for match in found if match]


def with_map(value: str, main: str) -> tuple[str, str]:
    """VALUE is for the `main` map, and MAP=VALUE for that one."""
    name, _, rest = value.partition("=")
    return (name.strip(), rest) if rest and name.strip().isalpha() else (main, value)


def by_map(values: list[str] | None, main: str) -> dict[str, str]:
    found = {}
    for name, value in (with_map(each, main) for each in values or []):
        if name in found:
            raise InputError(
                f"The {name} map is set twice. Join masks with &, or name a map: MAP=…",
                f"{name} 图被设置了两次。请用 & 连接掩码，或指明是哪张图：MAP=…",
            )
        found[name] = value
    return found


def mask_file(path: str) -> masks.Mask:
    try:
        values = np.lib.format.open_memmap(path, mode="r")
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot read {quoted(path)} as a mask: {error}. Save a bool array with numpy.save.",
            f"无法把 {quoted(path)} 读作掩码：{error}。请用 numpy.save 保存一个 bool 数组。",
        ) from error
    return masks.parse(values)
