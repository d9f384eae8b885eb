"""A text with the number of its class."""

import unicodedata
from typing import NamedTuple


class Labelled(NamedTuple):
    text: str
    label: int


def key(text: str) -> str:
    """Texts with the same key count as the same text."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).lower()))
