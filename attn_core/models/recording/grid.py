"""How a user's module cuts a picture into patches. Only its user can say."""

from __future__ import annotations

from numbers import Real
from typing import Any, NamedTuple

from ...errors import InputError, RunWarning, quoted, several, whole_number
from ...text.patches import CLASS, WHOLE, Patches
from ...text.tokens import Axis, Box, Token
from ...trace.future import warn_once


class Grid(NamedTuple):
    rows: int
    columns: int
    crop: Box

    def patches(self, keys: int) -> Patches:
        """They are the last of so many keys."""
        first, size = keys - self.rows * self.columns, f"{self.rows} × {self.columns}"
        if first < 0:
            raise InputError(
                f"A grid of {size} has more patches than the module's {keys} keys. grid counts "
                "patches, not pixels: 224 pixels in patches of 16 make grid=14.",
                f"{size} 的网格的图块数超过了模块的 {keys} 个键。grid 数的是图块而不是像素："
                "224 像素按 16 像素切分，就是 grid=14。",
            )
        if first > self.rows + self.columns:  # a larger grid would fit too
            warn_once(
                RunWarning(
                    f"With a grid of {size}, the first {first} of the module's {keys} keys count "
                    "as special tokens. If it has fewer, the grid is too small.",
                    f"按 {size} 的网格，模块的 {keys} 个键中前 {first} 个都算作特殊词元。"
                    "如果没有这么多，说明网格给小了。",
                )
            )
        return Patches(first, *self)

    def axis(self, keys: int) -> Axis:
        patches = self.patches(keys)
        others = (Token(f"[special {at}]", "special") for at in range(1, patches.first))
        return Axis("", (CLASS, *others)[: patches.first] + patches.tokens())


def checked_grid(grid: Any, crop: Any) -> Grid | None:
    if grid is None:
        if crop is not None:
            raise no_grid("crop")
        return None
    if len(sides := several(grid)) not in (1, 2):
        raise InputError(
            f"grid takes rows and columns, as in (14, 14), or one number, not {quoted(grid)}.",
            f"grid 应是行数和列数，例如 (14, 14)，或一个数字，不能是 {quoted(grid)}。",
        )
    rows, columns = (whole_number("grid", sides[at], 1, 1000) for at in (0, -1))
    return Grid(rows, columns, WHOLE if crop is None else _checked_crop(crop))


def no_grid(english: str, chinese: str = "") -> InputError:
    return InputError(
        f"{english} needs to know the module's patches. Give their rows and columns, as in "
        "grid=(14, 14).",
        f"{chinese or english} 需要知道模块的图块。请给出它们的行数和列数，例如 grid=(14, 14)。",
    )


def _checked_crop(crop: Any) -> Box:
    sides = several(crop)
    if len(sides) == 4 and all(isinstance(each, Real) for each in sides):
        box = Box(*map(float, sides))
        if 0 <= box.left < box.right <= 1 and 0 <= box.top < box.bottom <= 1:
            return box
    raise InputError(
        "crop takes left, top, right and bottom as fractions of the picture, from 0 to 1, not "
        f"{quoted(crop)}. The left half is (0, 0, 0.5, 1).",
        f"crop 需要左、上、右、下四个数，都是 0 到 1 之间的比例，不能是 {quoted(crop)}。"
        "左半边是 (0, 0, 0.5, 1)。",
    )
