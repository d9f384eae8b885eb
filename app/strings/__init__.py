"""The interface's text. In the TOML files beside this one, each entry is [English, 中文]."""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from attn_core.drawings.wording import say
from attn_core.text.language import Language
from attn_core.trace import MAP_NAMES

LANGUAGES: dict[Language, str] = {"en": "EN", "zh": "中文"}

STRINGS: dict[str, list[str]] = {
    key: texts
    for path in sorted(Path(__file__).parent.glob("*.toml"))
    for key, texts in tomllib.loads(path.read_text(encoding="utf-8")).items()
}
# Saved figures carry these names too.
STRINGS |= {f"map.{name}": [say(f"map.{name}", each) for each in LANGUAGES] for name in MAP_NAMES}

_language: ContextVar[Language] = ContextVar("language", default="en")


@contextmanager
def speaking(chosen: Language) -> Iterator[None]:
    token = _language.set(chosen)
    try:
        yield
    finally:
        _language.reset(token)


def language() -> Language:
    return _language.get()


def t(key: str, /, **values: object) -> str:
    return STRINGS[key][language() == "zh"].format(**values)
