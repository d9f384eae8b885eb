"""The text box, with its examples."""

import json

from attn_core.assets import ASSETS
from attn_core.text.folding import fold

from ..state import actions
from ..state.request import Request
from ..strings import language, t
from . import fields
from .layout import row
from .nodes import Node

EXAMPLES: dict[str, list[str]] = json.loads((ASSETS / "examples.json").read_text(encoding="utf-8"))


def text_of(request: Request) -> str:
    return request.get("text", EXAMPLES[request.language][0])


def is_blank(text: str) -> bool:
    return not fold(text.strip()[:1000]).text


def sentence_box() -> Node:
    ours_first = sorted(EXAMPLES, key=lambda code: code != language())
    examples = [
        fields.button(example, actions.new_text(example), "item")
        for code in ours_first
        for example in EXAMPLES[code]
    ]
    box = fields.text_box("text", t("sentence.label"), EXAMPLES[language()][0], style="sentence")
    return row(box, fields.menu("examples", t("sentence.examples"), examples), key="sentence")
