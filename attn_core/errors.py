"""The one exception for whatever a user can get wrong, and the checks that many places need."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from numbers import Integral
from typing import Any

_MOST_ITEMS = 1_000_000  # of one argument: range(10**12) as a list would use up the memory


class InputError(ValueError):
    """Names the cause and the cure. `str(error)` is English; `zh` says the same in Chinese."""

    def __init__(self, message: str, zh: str | None = None) -> None:
        super().__init__(message)
        self.zh = zh or message

    def detached(self) -> "InputError":
        """A copy to keep. Its traceback would hold a file or a half-loaded model in memory."""
        return InputError(str(self), self.zh)


class RunWarning(UserWarning):
    """A result may not mean what it seems to. `step` is the written token that it is about."""

    def __init__(self, message: str, zh: str | None = None, step: int = -1) -> None:
        super().__init__(message)
        self.zh, self.step = zh or message, step


class SeesFutureWarning(RunWarning):
    """A mask lets a decoder see later tokens. The run is made as asked."""


def quoted(value: object, limit: int = 60) -> str:
    """A user's value as it should appear inside a message: in quotes, and never overlong."""
    try:
        text = repr(value)
    except (ValueError, RecursionError):  # thousands of digits, or of brackets
        text = f"<a huge {type(value).__name__}>"
    return text if len(text) <= limit else text[: limit - 1] + "…"


def listed(values: Sequence[str], most: int = 12) -> str:
    return ", ".join(map(quoted, values[:most])) + (", …" if len(values) > most else "")


def whole_number(name: str, value: Any, least: int, most: int, *, zh: str = "") -> int:
    """`zh` stands for a `name` that is English words, and no keyword."""
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) <= most
    ):
        raise InputError(
            f"{name} takes whole numbers from {least} to {most} here, not {quoted(value)}.",
            f"{zh or name} 在这里应是 {least} 到 {most} 的整数，不能是 {quoted(value)}。",
        )
    return int(value)


def true_or_false(name: str, value: Any) -> bool:
    if not isinstance(value, bool):
        raise InputError(
            f"{name} must be True or False, not {quoted(value)}.",
            f"{name} 应是 True 或 False，不能是 {quoted(value)}。",
        )
    return value


def several(value: Any) -> list[Any]:
    """None, one value or many, as a list."""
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


def some_texts(name: str, value: Any) -> list[Any]:
    """One text, or several. A chat, which is a list of dicts, counts as one."""

    def is_one(each: Any) -> bool:
        listed = isinstance(each, list | tuple) and bool(each)
        return isinstance(each, str) or (listed and isinstance(each[0], Mapping))

    if hasattr(value, "columns"):  # it would give its columns' names
        raise InputError(
            f'{name} takes one column of a table, such as table["text"].',
            f'{name} 应是表格中的一列，例如 table["text"]。',
        )
    found = []
    for each in value if isinstance(value, Iterable) and not is_one(value) else [value]:
        found.append(each)
        if not is_one(each):  # at once, since a range may have no end in sight
            break
    if len(found) > 1 and not is_one(found[-1]):
        raise InputError(
            f"Item {len(found) - 1} of {name} is {quoted(found[-1])}, and no text. Leave it out.",
            f"{name} 的第 {len(found) - 1} 项是 {quoted(found[-1])}，不是文本。请去掉它。",
        )
    if not found or not is_one(found[-1]):
        raise InputError(
            f"{name} takes a text or a list of texts, not {quoted(value)}.",
            f"{name} 应是一段文本或文本的列表，不能是 {quoted(value)}。",
        )
    return found


def one_of(name: str, value: Any, choices: tuple[str, ...], *, zh: str = "") -> str:
    if not isinstance(value, str) or value not in choices:
        raise InputError(
            f"{name} cannot be {quoted(value)} for this model. Use: {', '.join(choices)}.",
            f"这个模型的 {zh or name} 不能是 {quoted(value)}。请使用：{'、'.join(choices)}。",
        )
    return value
