"""What a restriction costs on the test data, quoted from the file that the docs' table shows."""

from collections.abc import Mapping
from typing import Any

from attn_core.assets import measured

from ..strings import t
from . import notices


def quote(model: str, options: Mapping[str, Any]) -> None:
    """Says nothing of options that were not measured."""
    asked = {
        name: value
        for name, value in options.items()
        if name not in ("direction", "target", "pad_to")
    }
    for row in measured().get(model, {}).get("costs", {}).values():
        if row["options"] == asked:
            scores = row["scores"]
            if "en" in scores:
                notices.line(t("cost.accuracy", **scores), quiet=True)
            else:
                notices.line(
                    t("cost.bleu", to_en=scores["zh-en"], to_zh=scores["en-zh"]), quiet=True
                )
