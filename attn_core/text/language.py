"""Whether a text is mainly Chinese or mainly English."""

from typing import Literal

import regex

Language = Literal["zh", "en"]
DIRECTIONS = ("zh-en", "en-zh")

_SAMPLE = 4000  # characters
_CHINESE = regex.compile(r"\p{Han}")
_ENGLISH = regex.compile(r"\p{Latin}+")


def detect_language(text: str) -> Language:
    """Chinese characters against English words. A text with neither counts as English."""
    sample = text.lstrip()[:_SAMPLE]
    characters = len(_CHINESE.findall(sample))
    return "zh" if characters and characters >= len(_ENGLISH.findall(sample)) else "en"


def detect_direction(text: str) -> str:
    return "zh-en" if detect_language(text) == "zh" else "en-zh"
