"""The address of a page, as a frozen value.

Its values are the strings that the address holds. Each is checked as it is read, so one that makes
no sense gives the default.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeVar

from attn_core.text.language import Language

# Which file is open, and how it is read.
OPEN_FILE = (
    *("file", "example", "file_encoding", "file_separator", "file_sheet", "file_header"),
    *("file_text", "file_label", "file_pair"),
)
# The models that a visitor can bring, by their names in the address. Each has three values there:
# its id or folder, its tokenizer and its labels.
OWN_MODELS = {
    "own": ("own", "tokenizer", "labels"),
    "other": ("other", "other_tokenizer", "other_labels"),
}
OWN_VALUES = tuple(value for values in OWN_MODELS.values() for value in values)
# These go along to other pages. The rest belong to one page.
SHARED = (
    *("text", "lang", "unit", "neutral", "pair", "picture", "learn", "guess"),
    *OWN_VALUES,
    *OPEN_FILE,
    "file_sentence",
)
MATCHES = tuple(f"match{number}" for number in range(24))  # for a file's commonest labels
# These lose their meaning when the file changes.
ABOUT_ONE_FILE = ("row", "class", "label", "find", "paused", "by", "group", *MATCHES)
# These lose their meaning when the text changes.
ABOUT_ONE_TEXT = (
    *("target", "step", "row", "column", "from", "to", "follow"),
    *("class", "edit", "explain", "effects", "links", "experiment"),
)
TYPED_BESIDE = ("target", "edit")  # but these are the visitor's work, and outlive a small edit
WITH_A_PICTURE = ("pictures", "ask")  # pages
# These lose their meaning on those pages when the picture changes.
ABOUT_ONE_PICTURE = ("patch", "hide", "boost", "class", "explain", "asked", "new", "pick", "region")
# Another model outdates a page's values, but not what the visitor wrote.
FOR_ANY_MODEL = ("passage", "question", "system", "answer", "about")
MAX_LINKED = 2_000  # characters of a value in the address bar: less than a server refuses
MAX_VALUE = 100_000  # characters of a value that the page takes

T = TypeVar("T")


@dataclass(frozen=True)
class Request:
    page: str
    values: Mapping[str, str] = field(default_factory=dict)
    locale: str = "en"  # the browser's

    @property
    def language(self) -> Language:
        languages: tuple[Language, ...] = ("en", "zh")
        return self.choice("lang", languages, languages[self.locale.lower().startswith("zh")])

    def get(self, name: str, default: str = "") -> str:
        return self.values.get(name, default)

    def choice(self, name: str, options: Iterable[T], default: T) -> T:
        return next((each for each in options if str(each) == self.values.get(name)), default)

    def number(self, name: str, least: int, most: int, default: int) -> int:
        try:
            value = int(self.get(name))
            return min(most, max(least, value)) if math.isfinite(value) else default
        except (ValueError, OverflowError):
            return default

    def numbers(self, name: str, count: int) -> list[int]:
        """Those below `count` in a list with commas."""
        listed = set(self.get(name).split(","))
        return [number for number in range(count) if str(number) in listed]

    def flag(self, name: str, default: bool = False) -> bool:
        return bool(self.choice(name, (0, 1), int(default)))

    def with_values(self, values: Mapping[str, str | None]) -> Request:
        """As the browser will make it. None removes a value."""
        changed = {**self.values, **values}.items()
        return replace(self, values={name: each for name, each in changed if each is not None})

    def with_defaults(self, defaults: Mapping[str, object]) -> Request:
        """The visitor's own values still come first, and the address stays as it is."""
        values = {name: str(value) for name, value in defaults.items()}
        return replace(self, values=values | dict(self.values))
