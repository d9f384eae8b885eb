"""Ready-made comparisons, `lesson` in links. Each only changes the page's defaults."""

import numpy as np

from attn_core import masks
from attn_core.trace.slices import map_slice

from ...controls import fields
from ...controls.nodes import Field
from ...controls.sentence import text_of
from ...shared.store import CLASSIFIER, TRANSLATOR
from ...state import actions
from ...state.models import Models
from ...state.request import Request
from ...strings import t
from .hidden_words import Word, words_of
from .settings import write_alike

_UNMASKED = {f"mask{number}": "full" for number in (1, 2, 3, 4)}
COMPARISONS: dict[str, dict[str, object]] = {
    "masks": {},
    "paint": _UNMASKED | {"panels": 2},
    "hide": _UNMASKED | {"unpool3": 1},
    "padding": _UNMASKED | {"pad": 8, "keys2": 0, "keys3": 0, "queries3": 0, "pooling3": 0},
    "future": {"model": TRANSLATOR, "map": "decoder", "panels": 2, "mask2": "full"},
    "hard": _UNMASKED | {"temperature2": 0.25, "hard3": "argmax"},
    "models": {"model": "own", "model2": "other", "panels": 2}
    | {f"mask{number}": "own" for number in (1, 2, 3, 4)},
}
_CANDIDATES = 4


def comparison(request: Request, models: Models) -> Field[str]:
    """It is "none" once the visitor has picked a model or a map. A click starts one afresh."""
    picked = request.get("model") or request.get("map")
    yours = models.yours()
    two = len(yours) > 1 and write_alike(*(models[name] for name in yours))
    default = "models" if two else "none" if yours else "masks"
    return fields.segments(
        request,
        "lesson",
        t("comparison"),
        [name for name in COMPARISONS if two or name != "models"],
        "none" if picked or request.get("lesson") == "None" else default,
        lambda name: t(f"comparison.{name}"),
        actions.START_OVER,
        "pills",
    )


def with_comparison(request: Request, models: Models, name: str) -> Request:
    if name not in COMPARISONS:
        return request
    defaults = {"model": CLASSIFIER} | COMPARISONS[name]
    if name == "hide":
        word = _telling_word(models, text_of(request)).item
        defaults |= {"hide2": word, "hide3": word}
    return request.with_defaults(defaults)


def leaving(address: Request, request: Request) -> dict[str, object]:
    """What an action puts in order to end the comparison, and keep what that had set up."""
    given = {name: value for name, value in request.values.items() if name not in address.values}
    return {**given, "lesson": None, "experiment": None}


def _telling_word(models: Models, text: str) -> Word:
    """Of the few words that draw most attention, the one that the class depends on most."""
    trace = models.run(CLASSIFIER, text)
    received = map_slice(trace, "encoder", len(trace["encoder"].weights) - 1, words=True).received()
    words = words_of(trace.source)
    ranked = [words[at] for at in np.argsort(-received) if words[at].token.typed][:_CANDIDATES]
    hidings = [{"mask": dict.fromkeys(trace.maps, str(masks.hide(*w.positions)))} for w in ranked]
    left = [
        without.prediction.probabilities[str(trace.prediction.label)]
        for without in models.run_each(CLASSIFIER, text, hidings)
    ]
    return ranked[int(np.argmin(left))]
