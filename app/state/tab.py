"""What one tab's socket hands to its Streamlit session."""

from __future__ import annotations

import secrets
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakValueDictionary

_tabs: WeakValueDictionary[str, Tab] = WeakValueDictionary()  # Streamlit's sessions hold them


@dataclass(frozen=True)
class Handed:
    """The parts of the last answer that Streamlit draws."""

    page: str = ""
    parts: Mapping[str, Any] = field(default_factory=dict)

    def on(self, page: str) -> Handed:
        return self if page == self.page else Handed(page)

    def stamp(self, language: str) -> int:
        """Streamlit and the socket each tell the browser theirs. If they differ, it redraws."""
        return zlib.crc32(ascii((self.page, language, sorted(self.parts.items()))).encode())


@dataclass(eq=False)
class Tab:
    name: str = field(default_factory=secrets.token_urlsafe)
    handed: Handed = field(default_factory=Handed)

    def __post_init__(self) -> None:
        _tabs[self.name] = self

    @staticmethod
    def named(name: str) -> Tab | None:
        return _tabs.get(name)
