"""Token positions as users give them: numbers, spans such as 1..3 or 7.., words and boxes."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError, quoted
from ..text.patches import Patches
from ..text.tokens import Box

MAX_NUMBER = 1_000_000


class Span(NamedTuple):
    """With both ends. Without `last`, it runs on however far the map grows."""

    first: int
    last: int | None

    def __str__(self) -> str:
        return f"{self.first}..{'' if self.last is None else self.last}"


@dataclass(frozen=True)
class Word:
    """Stands for its tokens, wherever a text has it."""

    text: str
    # Among one run's queries, and among its keys. The mask is the same in whichever text.
    found: tuple[tuple[int, ...], ...] | None = field(default=None, compare=False)

    def positions(self, side: int) -> tuple[int, ...]:
        if self.found is None:
            raise InputError(
                f"The mask names the word {self}, but there is no text here to find it in. "
                "Give its position instead.",
                f"掩码中有词 {self}，但这里没有可供查找的文本。请改用它的位置。",
            )
        return self.found[side]

    def __str__(self) -> str:
        return '"{}"'.format(re.sub(r'[\\"＼＂]', r"\\\g<0>", self.text))


@dataclass(frozen=True)
class Region:
    """Stands for the patches whose centre lies in this box, whatever the model's grid."""

    box: Box
    found: tuple[tuple[int, ...], ...] | None = field(default=None, compare=False)  # as a word's

    def __post_init__(self) -> None:
        sides: tuple[Any, ...] = tuple(self.box)
        numbers = all(isinstance(it, Real) and not isinstance(it, bool) for it in sides)
        if not (numbers and len(sides) == 4 and all(0 <= it <= 1 for it in sides)):
            raise InputError(
                "box takes left, top, right and bottom as fractions of the picture, from 0 to 1, "
                f"not {quoted(sides)}. The left half is box(0, 0, 0.5, 1).",
                f"box 需要左、上、右、下四个数，都是 0 到 1 之间的比例，不能是 {quoted(sides)}。"
                "左半边是 box(0, 0, 0.5, 1)。",
            )
        object.__setattr__(self, "box", box := Box(*(abs(round(float(it), 6)) for it in sides)))
        if box.left >= box.right or box.top >= box.bottom:
            raise InputError(
                f"{self} is empty. Its numbers are left, top, right and bottom, not a size.",
                f"{self} 是空的。四个数依次是左、上、右、下，而不是宽和高。",
            )

    def positions(self, side: int) -> tuple[int, ...]:
        if self.found is None:
            raise no_picture(str(self))
        return self.found[side]

    def __str__(self) -> str:
        return f"box({', '.join(np.format_float_positional(it, trim='-') for it in self.box)})"


Sought = Word | Region  # found anew in each input
Position = int | Span | Sought


def no_picture(where: str) -> InputError:
    return InputError(
        f"{where} is about the patches of a picture, and there is no picture here. Use positions.",
        f"{where} 针对的是图片的图块，而这里没有图片。请改用位置。",
    )


class Line(NamedTuple):
    """The positions along one axis of a grid."""

    at: NDArray[np.int64]
    length: int | NDArray[np.int64]  # -1 is `length - 1`. In a batch, each text has its own
    side: int  # 0 for the queries, 1 for the keys

    def among(self, positions: Iterable[Position]) -> NDArray[np.bool_]:
        numbers = [each for each in positions if isinstance(each, int)]
        for sought in (each for each in positions if isinstance(each, Sought)):
            numbers += sought.positions(self.side)
        found = np.isin(self.at, [each for each in numbers if each >= 0])
        if from_the_end := [each for each in numbers if each < 0]:
            found = found | np.isin(self.at - self.length, from_the_end)
        for span in (each for each in positions if isinstance(each, Span)):
            ends = span.first, MAX_NUMBER if span.last is None else span.last
            first, last = (end + self.length if end < 0 else end for end in ends)
            found = found | ((first <= self.at) & (self.at <= last))
        return found


class Extent(NamedTuple):
    """What is known of an axis before a run."""

    real: int | None  # that negative positions count from. None: the model has yet to write them
    most: int  # with padding, and with what the model may write
    grows: bool = False
    find: Callable[[str], Sequence[int]] | None = None  # a word's tokens, if the text is known
    patches: Patches | None = None

    def resolved(self, positions: Iterable[Position], where: str) -> list[int]:
        """Counted from 0. Refuses those that the axis lacks, in the name of `where`."""
        found: set[int] = set()
        for position in positions:
            if isinstance(position, Sought):
                found.update(self.positions_of(position, where))
                continue
            start, end = position if isinstance(position, Span) else (position, position)
            first = self._from_the_start(start, where)
            last = self.most - 1 if end is None else self._from_the_start(end, where)
            if first > last:
                raise InputError(
                    f"{where} is empty here: it runs from {first} back to {last}. Swap its ends.",
                    f"{where} 在这里是空的：它从 {first} 倒退到 {last}。请交换两端。",
                )
            found.update(range(first, last + 1))
        return sorted(found)

    def positions_of(self, sought: Sought, where: str) -> tuple[int, ...]:
        if isinstance(sought, Region):
            if self.patches is None:
                raise no_picture(where)
            return tuple(self.patches.within(sought.box))
        if self.find is None:
            raise InputError(
                f"{where} looks for a word in an output that is not written yet. "
                "Give a target, or use positions.",
                f"{where} 要在输出中找词，但输出还没有写出。请给定译文，或改用位置。",
            )
        return tuple(self.find(sought.text))

    def _from_the_start(self, number: int, where: str) -> int:
        if number < 0 and self.real is None:
            raise InputError(
                f"{where} counts from the end of an output that is not written yet. "
                "Give a target, or count from 0.",
                f"{where} 要从输出的末尾数起，但输出还没有写出。请给定译文，或从 0 数起。",
            )
        real, last = self.real or 0, self.most - 1
        if not -real <= number <= last:
            raise InputError(
                f"{where} has no token at position {number}. Use 0 to {last}"
                + (f", or -1 to -{real} from the end." if real else "."),
                f"{where} 的位置 {number} 上没有词元。请使用 0 到 {last}"
                + (f"，或从末尾数起的 -1 到 -{real}。" if real else "。"),
            )
        return number + real if number < 0 else number


def checked(name: str, values: Iterable[Any]) -> tuple[Position, ...]:
    """Python's numbers, ranges and strings as positions. `slice(7, None)` is `7..`."""
    found: list[Position] = []
    for value in values:
        if isinstance(value, range) and value[1:] and value.step == 1:  # len() may overflow
            value = Span(value[0], value[-1])
        if isinstance(value, slice) and value.stop is value.step is None:
            value = Span(value.start, None)
        if isinstance(value, str | Word):
            found.append(_word(name, value))
        elif isinstance(value, Region | Box):
            found.append(Region(value) if isinstance(value, Box) else value)
        elif isinstance(value, Span) and value.last is None:
            found.append(Span(_number(name, value.first), None))
        elif isinstance(value, Span):
            first, last = (_number(name, end) for end in value)
            if first > last and (first < 0) == (last < 0):
                raise InputError(
                    f"{value} runs backwards. Write {last}..{first}.",
                    f"{value} 的方向反了，请写成 {last}..{first}。",
                )
            found.append(Span(first, last))
        elif isinstance(value, range | list | tuple):
            for each in value:
                is_sought = isinstance(each, str | Region | Box)
                found += checked(name, [each]) if is_sought else [_number(name, each)]
        else:
            found.append(_number(name, value))
    if not found:
        raise InputError(
            f"{name} takes one or more positions, as in {name}(1, 3).",
            f"{name} 需要至少一个位置，例如 {name}(1, 3)。",
        )
    return tuple(found)


def as_spans(numbers: Iterable[int]) -> list[Position]:
    """In order, with each run of three or more as a span."""
    runs: list[list[int]] = []
    for number in sorted(numbers):
        if runs and runs[-1][-1] == number - 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    return [each for run in runs for each in (run if len(run) < 3 else [Span(run[0], run[-1])])]


def _word(name: str, value: Any) -> Word:
    word = value if isinstance(value, Word) else Word(" ".join(value.split()))
    if not word.text.strip():
        raise InputError(
            f'{name} has an empty word. Write one between the quotes, as in {name}("not").',
            f'{name} 中有一个空的词。请把词写在引号之间，例如 {name}("不")。',
        )
    return word


def _number(name: str, value: Any) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or abs(int(value)) > MAX_NUMBER:
        raise InputError(
            f"{name} takes whole numbers from -{MAX_NUMBER:,} to {MAX_NUMBER:,}, and ranges of "
            f"them, not {quoted(value)}.",
            f"{name} 需要 -{MAX_NUMBER:,} 到 {MAX_NUMBER:,} 的整数或范围，不能是 {quoted(value)}。",
        )
    return int(value)
