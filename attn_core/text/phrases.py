"""Text in both languages. It stands in TOML files, each entry as `"key" = [English, 中文]`."""

import tomllib
from pathlib import Path

from .language import Language


class Phrases(dict[str, list[str]]):
    def __init__(self, *paths: Path) -> None:
        for path in paths:
            entries = tomllib.loads(path.read_text(encoding="utf-8"))
            if twice := self.keys() & entries.keys():
                raise ValueError(f"{path} has {twice}, which another file has too.")
            self.update(entries)

    def say(self, key: str, language: Language, /, **values: object) -> str:
        """The values fill its {fields}. Without any, braces stay, as Plotly's templates need."""
        text = self[key][language == "zh"]
        return text.format(**values) if values else text
