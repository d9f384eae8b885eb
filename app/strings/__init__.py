"""The interface's text. In the TOML files beside this one, each entry is [English, 中文]."""

import tomllib
from pathlib import Path

import streamlit as st

from attn_core.drawings.wording import say
from attn_core.text.language import Language
from attn_core.trace import MAP_NAMES

from .. import settings

LANGUAGES: dict[Language, str] = {"en": "EN", "zh": "中文"}

STRINGS: dict[str, list[str]] = {
    key: texts
    for path in sorted(Path(__file__).parent.glob("*.toml"))
    for key, texts in tomllib.loads(path.read_text(encoding="utf-8")).items()
}
# Saved figures carry these names too.
STRINGS |= {f"map.{name}": [say(f"map.{name}", each) for each in LANGUAGES] for name in MAP_NAMES}


def language() -> Language:
    return settings.read_choice("lang", list(LANGUAGES), _browser_language())


def choose_language() -> None:
    settings.segments(
        "lang",
        "Language / 语言",
        list(LANGUAGES),
        _browser_language(),
        LANGUAGES.__getitem__,
        label_visibility="collapsed",
    )


def t(key: str, /, **values: object) -> str:
    return STRINGS[key][language() == "zh"].format(**values)


def _browser_language() -> Language:
    return "zh" if (st.context.locale or "").lower().startswith("zh") else "en"
