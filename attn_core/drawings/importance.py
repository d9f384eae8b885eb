"""The table of `ac.importance` over its picture, and what any figure of that table says."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ..text.language import Language
from ..trace.overlays import Overlay
from . import theme, ticks
from .drawing import Drawing
from .overlay import overlay
from .wording import label_name, run_of_table, say

if TYPE_CHECKING:
    import pandas as pd

_LONGEST_ANSWER = 120  # ems


def over_picture(frame: pd.DataFrame, language: Language = "en") -> Drawing:
    """Its rows may be sorted, and some may be missing."""
    patches = frame.attrs["patches"]
    scores = np.full(patches.positions.stop, np.nan)
    scores[frame["token"].to_numpy(int)] = frame["score"].to_numpy(float)
    shown = Overlay(frame.attrs["picture"], patches, patches.as_grid(scores))
    drawn = overlay(shown, language, weights=False, signed=is_signed(frame))
    return described(drawn, frame, language)


def is_signed(frame: pd.DataFrame) -> bool:
    by_method = frame.attrs.get("method") in ("leave-one-out", "integrated-gradients")
    return by_method or bool((frame["score"].to_numpy(float) < 0).any())


def described(drawn: Drawing, frame: pd.DataFrame, language: Language) -> Drawing:
    """With the table's method, its run, and the output that it explains."""
    attrs, title = frame.attrs, say("importance.title", language)
    if method := attrs.get("method"):
        of_patches = method == "leave-one-out" and "patches" in attrs
        title += f" · {say(method + '.patches' * of_patches, language)}"
    signs = (theme.BLUE, "supports"), (theme.ORANGE, "opposes")
    keys = [theme.key("■", colour, say(f"importance.{key}", language)) for colour, key in signs]
    return replace(
        drawn,
        numbers=lambda: frame.to_dict("list"),
        title=title,
        subtitle=_explained(frame, language),
        run=run_of_table(attrs, language),
        remark=attrs.get("remark", {}).get(language, ""),
        keys=(*keys * is_signed(frame), *drawn.keys),
    )


def _explained(frame: pd.DataFrame, language: Language) -> str:
    attrs = frame.attrs
    if "answer" in attrs:
        what = f"“{ticks.fitted(attrs['answer'], _LONGEST_ANSWER)}”"
    elif attrs.get("label") is not None:
        what = f"{label_name(attrs['label'], language)} {attrs['output']:.1%}"
    elif "output" in attrs:
        what = f"{say('metric.score', language)} {attrs['output']:.3f}"
    else:
        return ""
    return say("importance.explained", language, what=what)
