"""Where each token looks in a picture, in every layer and head, small enough for a viewer."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..text.language import Language
from ..text.tokens import visible
from ..text.words import group_words, merge
from ..trace import Floats, Trace
from ..trace.overlays import overlay_of, patches_in, usual_queries
from .overlay import looking
from .wording import say

MOST_CELLS = 6_000_000  # of the patches' rows. ViT-base just fits; of more, the heads are merged
LEVELS = 31  # more would not show, and would pack less well
MASKED = 255


class Rows(NamedTuple):
    """A weight is `largest · (level / LEVELS)²`. Most weights are small, hence the square."""

    titles: list[str]
    levels: NDArray[np.uint8]  # (layers, heads, rows, patches)
    largest: Floats  # (layers, heads, rows)


def named_rows(trace: Trace, language: Language) -> Rows:
    """First those that the prediction comes from. Then each word of an answer, or a register."""
    name, _, patches = patches_in(trace)
    attention, usual = trace[name], usual_queries(trace)
    axis = attention.query_axis
    if name == "decoder":  # row t writes token t + 1
        words = [each for each in group_words(axis) if each.start >= len(trace.source)]
        spans = [slice(each.start - 1, each.stop - 1) for each in words]
    else:
        others = range(len(axis)) if name == "cross" else range(1, patches.first)
        words = [range(at, at + 1) for at in others if name != "pooling"]
        spans = [slice(each.start, each.stop) for each in words]
    titles = [looking(overlay_of(trace, attention.layers[0], 0), language)]
    phrase = "viewer.writing" if name == "decoder" else "overlay.tokens_look"
    titles += [say(phrase, language, tokens=visible(each)) for each in merge(axis, words).labels]
    spans.insert(0, slice(usual[0], usual[-1] + 1))
    weights = np.stack([attention.weights[:, :, each].mean(axis=2) for each in spans], axis=2)
    allowed = np.stack([attention.allowed[:, :, each].any(axis=2) for each in spans], axis=2)
    keys = slice(patches.first, patches.positions.stop)
    return _coded(titles, weights[..., keys], allowed[..., keys])


def patch_rows(trace: Trace, language: Language) -> Rows | None:
    """None where the patches are only looked at."""
    name, _, patches = patches_in(trace)
    if name not in ("encoder", "decoder"):
        return None
    own = slice(patches.first, patches.positions.stop)
    weights = trace[name].weights[:, :, own][..., own]
    allowed = trace[name].allowed[:, :, own][..., own]
    if weights.size > MOST_CELLS:
        weights, allowed = weights.mean(axis=1, keepdims=True), allowed.max(axis=1, keepdims=True)
    titles = [
        say("overlay.patch_looks", language, row=row, column=column)
        for row, column in np.ndindex(patches.rows, patches.columns)
    ]
    return _coded(titles, weights, allowed)


def _coded(titles: list[str], weights: Floats, allowed: NDArray[np.bool_]) -> Rows:
    largest = weights.max(axis=-1)
    levels = LEVELS * np.sqrt(weights.clip(0) / largest[..., None].clip(1e-30))
    return Rows(titles, np.where(allowed, levels.round(), MASKED).astype(np.uint8), largest)
