"""The interface's text. It stands in TOML files, beside the code that shows it."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from attn_core import InputError, RunWarning
from attn_core.drawings.wording import say
from attn_core.text.language import Language
from attn_core.text.phrases import Phrases
from attn_core.trace import MAP_NAMES

LANGUAGES: dict[Language, str] = {"en": "EN", "zh": "中文"}

STRINGS = Phrases(*sorted(Path(__file__).parent.rglob("*.toml")))
# Saved figures carry these names too.
STRINGS |= {f"map.{name}": [say(f"map.{name}", each) for each in LANGUAGES] for name in MAP_NAMES}

_language: ContextVar[Language] = ContextVar("language", default="en")


@contextmanager
def in_language(chosen: Language) -> Iterator[None]:
    token = _language.set(chosen)
    try:
        yield
    finally:
        _language.reset(token)


def language() -> Language:
    return _language.get()


def worded(message: InputError | RunWarning) -> str:
    return message.zh if language() == "zh" else str(message)


def t(key: str, /, **values: object) -> str:
    return STRINGS.say(key, language(), **values)


def joined(*sentences: str) -> str:
    """Chinese has no space between them."""
    return (" " * (language() == "en")).join(filter(None, sentences))
