"""Ready-made comparisons. A lesson only changes the defaults of Compare masks."""

import numpy as np
import streamlit as st

from attn_core import masks
from attn_core.text.words import group_words
from attn_core.trace.slices import map_slice

from .. import runs, settings
from ..runs import CLASSIFIER, TRANSLATOR
from ..strings import t

_UNMASKED = {f"mask{number}": "full" for number in (1, 2, 3, 4)}
LESSONS: dict[str, dict[str, object]] = {
    "masks": {},
    "hide": _UNMASKED | {"unpool3": 1},
    "padding": _UNMASKED | {"pad": 8, "keys2": 0, "keys3": 0, "queries3": 0, "pooling3": 0},
    "future": {"model": TRANSLATOR, "map": "decoder", "panels": 2, "mask2": "full"},
    "hard": _UNMASKED | {"temperature2": 0.25, "hard3": "argmax"},
}
_CANDIDATES = 4


def choose_lesson(text: str) -> str | None:
    """None once the visitor has picked a model or a map themselves."""
    own_choice = settings.get("model") or settings.get("map") or runs.own_model()
    lesson = settings.read_choice("lesson", [*LESSONS, None], None if own_choice else "masks")
    # Clicking the chosen pill reports None. It restarts that lesson.
    settings.pick(
        "lesson",
        t("lesson"),
        list(LESSONS),
        lesson,
        lambda name: settings.start_over(lesson=name or lesson),
        lambda name: t(f"lesson.{name}"),
        draw=st.pills,
        required=False,
        label_visibility="collapsed",
    )
    defaults = LESSONS.get(lesson or "", {})
    if lesson == "hide":
        hiding = masks.full & masks.hide(*_telling_word(text))
        defaults = defaults | {"mask2": hiding, "mask3": hiding}
    settings.suggest({"model": CLASSIFIER} | defaults if lesson else {})
    return lesson


def _telling_word(text: str) -> range:
    """Of the few words that draw most attention, the one that the class depends on most."""
    trace = runs.run(CLASSIFIER, text)
    words = map_slice(trace, "encoder", len(trace["encoder"].weights) - 1, words=True)
    pieces = group_words(trace.source)
    ranked = [
        pieces[index] for index in np.argsort(-words.received()) if words.keys.tokens[index].typed
    ]

    def confidence_without(word: range) -> float:
        hidden = dict.fromkeys(trace.maps, str(masks.hide(*word)))
        return runs.run(CLASSIFIER, text, mask=hidden).prediction.probabilities[
            str(trace.prediction.label)
        ]

    return min(ranked[:_CANDIDATES], key=confidence_without)
