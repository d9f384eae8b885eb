"""What each head does, and what it does for the prediction."""

from __future__ import annotations

from collections.abc import Callable, Collection
from statistics import mean
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..trace import AttentionMap, Prediction

if TYPE_CHECKING:
    from ..models.base import Model

# Unrelated words, twice: the second half can be predicted only by looking at the first.
REPEATED = 2 * (
    " river paper seven green horse money window music doctor table winter bread street glass"
    " king phone garden letter fish school train"
)


def repetition(maps: Collection[str], name: str) -> dict[str, str]:
    """What to run so that this map reads REPEATED. Ordinary text seldom shows induction."""
    written = name == "decoder" and "cross" in maps
    return {"text": REPEATED} | ({"target": REPEATED} if written else {})


def head_table(attention: AttentionMap, repeated: AttentionMap | None = None) -> pd.DataFrame:
    """A row for each head. Shares are mean weights over the text's own rows.

    `duplicate` and `induction` are measured on `repeated`. A cross map has no positions in common
    between queries and keys, so it gets only `special` and `entropy`.
    """
    layers, heads, queries, keys = attention.weights.shape
    rows = _typed_rows(attention)
    special = np.array([token.kind == "special" for token in attention.key_axis.tokens])
    columns = {"layer": np.arange(layers).repeat(heads), "head": np.tile(np.arange(heads), layers)}
    self_attention = attention.name in ("encoder", "decoder")
    offset = np.arange(keys) - np.arange(queries)[:, None]
    if self_attention:
        for name, step in (("previous", -1), ("next", 1), ("self", 0)):
            columns[name] = _share(attention, rows & (offset == step))
    columns["special"] = _share(attention, rows & special)
    if self_attention and repeated is not None:
        labels = np.array(repeated.keys)
        earlier_copy = np.tril((labels[:, None] == labels) & _typed_rows(repeated), -1)
        columns["duplicate"] = _share(repeated, earlier_copy)
        columns["induction"] = _share(repeated, np.roll(earlier_copy, 1, axis=1))
    bits = [-(w * np.log2(np.maximum(w, 1e-30))).sum(axis=-1) for w in attention.weights]
    columns["entropy"] = np.array(bits)[..., rows[:, 0]].mean(axis=-1).ravel()
    if self_attention:
        columns["distance"] = _share(attention, rows * np.abs(offset))
    return pd.DataFrame(columns)


def _typed_rows(attention: AttentionMap) -> np.ndarray:
    """(queries, 1): the rows of typed tokens, or all where there is none."""
    typed = np.array([[token.typed] for token in attention.query_axis.tokens])
    return typed | ~typed.any()


def _share(attention: AttentionMap, cells: np.ndarray) -> np.ndarray:
    """For each head, the weight on these cells, averaged over the rows that have any."""
    layers, heads = attention.weights.shape[:2]
    total = attention.weights.reshape(layers * heads, -1) @ cells.astype(np.float32).ravel()
    return total / max(1, cells.any(axis=1).sum())


def support(prediction: Prediction, reference: Prediction) -> float | None:
    """What a prediction gives the reference's answer: a probability, or its single score."""
    if prediction.distribution is not None and reference.distribution is not None:
        return float(prediction.distribution[reference.distribution.argmax()])
    if reference.label is not None:
        return prediction.probabilities[reference.label]
    if prediction.steps:  # on the same target
        return mean(step.probability for step in prediction.steps)
    return prediction.score


def head_effects(
    model: Model, text: str, name: str, progress: Callable[[float], object], **options: Any
) -> np.ndarray:
    """(layers, heads): how far `support` moves when that head is muted too. One pass a head."""
    reference = model.run(text, **options).prediction
    before = support(reference, reference) or 0.0
    muted = list(options.pop("mute", ()))
    effects = np.zeros(model.maps[name], dtype=np.float32)
    for done, (layer, head) in enumerate(np.ndindex(effects.shape), start=1):
        without = model.run(text, mute=[*muted, (name, layer, head)], **options).prediction
        effects[layer, head] = (support(without, reference) or 0.0) - before
        progress(done / effects.size)
    return effects
