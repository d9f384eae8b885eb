"""What each head looks at, in one text or on average over many."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..text.patches import patches_of
from ..text.tokens import Axis
from ..trace import AttentionMap, main_map
from .sweep import MAX_COST, Budget, Progress, some_inputs

if TYPE_CHECKING:
    from ..models.base import Model

# Unrelated words, twice: the second half can be predicted only by looking at the first.
REPEATED = 2 * (
    " river paper seven green horse money window music doctor table winter bread street glass"
    " king phone garden letter fish school train"
)


def repetition(
    maps: Collection[str], name: str, options: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """What to run so that this map reads REPEATED. Ordinary text seldom shows induction.

    Of a run's `options`, only its muted heads mean the same in another text.
    """
    muted = {"mute": options["mute"]} if options and options.get("mute") is not None else {}
    written = name == "decoder" and "cross" in maps
    return {"text": REPEATED} | ({"target": REPEATED} if written else {}) | muted


def head_statistics(
    model: Model,
    texts: str | Iterable[str],
    *,
    map: str | None = None,
    progress: Progress | None = None,
    max_cost: int = MAX_COST,
    **options: Any,
) -> pd.DataFrame:
    """`head_table`, averaged over the texts (Clark et al. 2019). Each text counts once."""
    listed = some_inputs(model, "texts", texts)
    name = main_map(model.maps) if map is None else map
    tokens = sum(len(model.read(text).ids) for text in listed)
    budget, repeated = Budget(len(listed), tokens, progress, max_cost), None
    if name in ("encoder", "decoder") and model.can_read_text:
        repeated = model.run(**repetition(model.maps, name, options))[name]
    tables = []
    for text in listed:
        # It is the same for every text, so once is enough: the mean skips the gaps.
        tables.append(head_table(model.run_each(text, [options])[0][name], repeated))
        repeated = None
        budget.spend(1)
    return pd.concat(tables).groupby(["layer", "head"], as_index=False).mean()


def head_table(attention: AttentionMap, repeated: AttentionMap | None = None) -> pd.DataFrame:
    """A row for each head. Shares are mean weights over the text's own rows.

    `duplicate` and `induction` are measured on `repeated`. A cross map has no positions in common
    between queries and keys, so it gets only the shares of fixed keys and `entropy`.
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
    real = np.flatnonzero([token.kind != "padding" for token in attention.key_axis.tokens])
    for name, key in (("first", real[0]), ("last", real[-1])):
        columns[name] = _share(attention, rows & (np.arange(keys) == key))
    if self_attention and repeated is not None:
        labels = np.array(repeated.keys)
        earlier_copy = np.tril((labels[:, None] == labels) & _typed_rows(repeated), -1)
        columns["duplicate"] = _share(repeated, earlier_copy)
        columns["induction"] = _share(repeated, np.roll(earlier_copy, 1, axis=1))
    bits = [-(w * np.log2(np.maximum(w, 1e-30))).sum(axis=-1) for w in attention.weights]
    columns["entropy"] = np.array(bits)[..., rows[:, 0]].mean(axis=-1).ravel()
    if self_attention:
        columns["distance"] = _share(attention, rows * _distances(attention.key_axis, offset))
    table = pd.DataFrame(columns)
    return table[table["layer"].isin(attention.layers)].reset_index(drop=True)


def _distances(axis: Axis, offset: np.ndarray) -> np.ndarray:
    """In tokens, or in a picture as the crow flies, in patches. Its other tokens count as 0."""
    if axis.text or not (patches := patches_of(axis)):
        return np.abs(offset)
    rows, columns = np.divmod(np.arange(len(axis)) - patches.first, patches.columns)
    apart = np.hypot(rows[:, None] - rows, columns[:, None] - columns)
    return apart * np.outer(rows >= 0, rows >= 0)


def _typed_rows(attention: AttentionMap) -> np.ndarray:
    """(queries, 1): the rows of typed tokens or else of patches, or all where there is none."""
    axis = attention.query_axis
    typed = np.array([[token.typed if axis.text else token.is_input] for token in axis.tokens])
    return typed | ~typed.any()


def _share(attention: AttentionMap, cells: np.ndarray) -> np.ndarray:
    """For each head, the weight on these cells, averaged over the rows that have any."""
    layers, heads = attention.weights.shape[:2]
    total = attention.weights.reshape(layers * heads, -1) @ cells.astype(np.float32).ravel()
    return total / max(1, cells.any(axis=1).sum())
