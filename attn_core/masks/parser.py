"""Text to masks, with Python's precedence: `~` binds tightest, then `&`, then `|`."""

import difflib
import re
import unicodedata
from typing import Any, NoReturn

from ..errors import InputError, quoted
from .positions import Position, Region, Span, Word, checked
from .rules import DEFINITIONS, Mask, Near, Rule, as_mask, is_mask, own

MAX_LENGTH = 4000
MAX_DEPTH = 32
NAMES = ("own", *DEFINITIONS, "near")

# Chinese input methods and word processors make their own quotes, and not always in pairs.
_QUOTED = (r'"(?:[^"\\]|\\.)*"', r"'(?:[^'\\]|\\.)*'", "[“”「][^“”」]*[“”」]", "[‘’][^‘’]*[‘’]")
_WORD = re.compile("|".join(_QUOTED))
_SYMBOL = re.compile(rf"{_WORD.pattern}|[a-z_]+|-?[0-9]+(?:\.[0-9]+|\.(?!\.))*|\.\.|\.[0-9]+|\S")
_CONTEXT = 30  # characters shown on each side of an error


def parse(expression: Any) -> Mask:
    """Read a mask such as `causal & window(2)`, or a bool array. An error points at the place."""
    if is_mask(expression) and not isinstance(expression, str):
        return as_mask(expression)
    expression = str(expression) if isinstance(expression, Region) else expression  # for its advice
    if not isinstance(expression, str):
        raise InputError(
            "A mask is a text such as 'causal & window(2)', or a bool array or tensor, "
            f"not {quoted(expression)}.",
            f"掩码应是 'causal & window(2)' 这样的文本或 bool 数组，不能是 {quoted(expression)}。",
        )
    if len(expression) > MAX_LENGTH:
        raise InputError(
            f"The mask has {len(expression):,} characters. Shorten it to {MAX_LENGTH:,}.",
            f"掩码表达式有 {len(expression):,} 个字符，请缩短到 {MAX_LENGTH:,} 个以内。",
        )
    return _Parser(expression).whole()


def parse_positions(name: str, given: Any) -> tuple[Position, ...]:
    """Those of an argument: a number, a range, a list of them, or a text such as `0, 2..4, -1`."""
    if isinstance(given, str):
        parser = _Parser(given)
        given = parser.positions()
        if parser.symbol:
            parser.fail("Expected a comma between two positions.", "两个位置之间应有逗号。")
    return checked(name, given if type(given) in (list, tuple) else [given])


def _plain(character: str) -> str:
    """Chinese input methods type （2） and ～. One character for one, so that offsets hold."""
    folded = unicodedata.normalize("NFKC", character).lower()
    return folded if len(folded) == 1 else character


def _near(numbers: tuple[Any, ...]) -> Near:
    if len(numbers) != 1 or not isinstance(numbers[0], int):
        raise InputError(
            "near takes one number, as in near(2).", "near 需要一个数字，例如 near(2)。"
        )
    return Near(numbers[0])


def _columns(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = re.sub(r"\s", " ", text)
        found = _SYMBOL.finditer("".join(map(_plain, self.text)))
        self.symbols = [(match.group(), match.start()) for match in found] + [("", len(text))]
        self.index = 0

    def whole(self) -> Mask:
        mask = self.either(depth=0)
        if self.symbol:
            self.fail("Expected & or | between two masks.", "两个掩码之间应有 & 或 |。")
        return mask

    def either(self, depth: int) -> Mask:
        mask = self.both(depth)
        while self.take("|"):
            mask |= self.both(depth)
        return mask

    def both(self, depth: int) -> Mask:
        mask = self.single(depth)
        while self.take("&"):
            mask &= self.single(depth)
        return mask

    def single(self, depth: int) -> Mask:
        if depth > MAX_DEPTH:
            self.fail(
                f"The mask is nested more than {MAX_DEPTH} deep. Simplify it.",
                f"掩码嵌套超过了 {MAX_DEPTH} 层，请简化。",
            )
        if self.take("~"):
            return ~self.single(depth + 1)
        if self.take("("):
            mask = self.either(depth + 1)
            self.close()
            return mask
        return self.rule()

    def rule(self) -> Mask:
        name, start = self.symbol, self.index
        if name not in NAMES:
            self.unknown(name)
        self.index += 1
        if name == "own":
            return own
        numbers: tuple[Position, ...] = ()
        if self.take("("):
            numbers = self.positions()
            self.close()
        try:
            return _near(numbers) if name == "near" else Rule(name, numbers)
        except InputError as error:
            self.index = start
            self.fail(str(error), error.zh)

    def positions(self) -> tuple[Position, ...]:
        found: list[Position] = []
        while not found or self.take(","):
            if self.symbol == "box":
                found.append(self.region())
            else:
                found.append(self.word() if _WORD.fullmatch(self.symbol) else self.span())
        return tuple(found)

    def region(self) -> Region:
        start, self.index = self.index, self.index + 1
        sides: Any = []
        while self.take("," if sides else "("):
            if not re.fullmatch(r"-?([0-9]+\.?[0-9]*|\.[0-9]+)", self.symbol):
                self.fail("Expected a number from 0 to 1.", "这里应是 0 到 1 之间的数。")
            sides.append(float(self.symbol))
            self.index += 1
        if sides:
            self.close()
        try:
            return Region(sides)
        except InputError as error:
            self.index = start
            self.fail(str(error), error.zh)

    def span(self) -> Position:
        first = self.number()
        if not self.take(".."):
            return first
        return Span(first, None if self.symbol in (",", ")", "") else self.number())

    def word(self) -> Word:
        symbol, start = self.symbols[self.index]
        self.index += 1
        typed = self.text[start + 1 : start + len(symbol) - 1]
        return Word(" ".join(re.sub(r"\\(.)", r"\1", typed).split()))

    def number(self) -> int:
        if self.symbol[:1].isalpha() or self.symbol in tuple("\"'“”‘’「"):
            self.fail(
                'Expected a position, or a word between two quotes, as in hide("not").',
                '这里应是位置，或者前后都有引号的词，例如 hide("不")。',
            )
        if not re.fullmatch(r"-?[0-9]{1,9}", number := self.symbol):
            self.fail(
                "Expected a whole number up to 1,000,000.", "这里应是不超过 1,000,000 的整数。"
            )
        self.index += 1
        return int(number)

    def close(self) -> None:
        if not self.take(")"):
            self.fail("Expected a closing bracket.", "这里缺少右括号。")

    def unknown(self, name: str) -> NoReturn:
        if name == "box":
            self.fail(
                "A box names patches. Say what to do with them, as in hide(box(0, 0, 0.5, 1)).",
                "box 只是指出一些图块。请写明对它们做什么，例如 hide(box(0, 0, 0.5, 1))。",
            )
        if close := difflib.get_close_matches(name, NAMES, n=1):
            self.fail(
                f"Unknown mask {quoted(name)}. Did you mean {close[0]}?",
                f"没有名为 {quoted(name)} 的掩码。是不是 {close[0]}？",
            )
        names = ", ".join(NAMES)
        self.fail(f"Expected a mask: one of {names}.", f"这里应是一个掩码：{names}。")

    @property
    def symbol(self) -> str:
        return self.symbols[self.index][0]

    def take(self, symbol: str) -> bool:
        found = self.symbol == symbol
        self.index += found
        return found

    def fail(self, message: str, zh: str) -> NoReturn:
        at = self.symbols[self.index][1]
        before = self.text[max(0, at - _CONTEXT) : at]
        pointer = f"{before}{self.text[at : at + _CONTEXT]}\n{' ' * _columns(before)}^"
        raise InputError(
            f"{message} At character {at + 1}:\n{pointer}",
            f"{zh}位置在第 {at + 1} 个字符：\n{pointer}",
        ) from None
