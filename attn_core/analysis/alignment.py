"""Which words of the source a translator looks at while it writes each word."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..errors import InputError, whole_number

if TYPE_CHECKING:
    from ..models.base import Model

_COLUMNS = ["target_position", "target", "source_position", "source", "weight"]


def alignment(
    model: Model,
    text: str,
    target: str | None = None,
    *,
    top: int | None = 1,
    layer: int | None = None,
    head: int | str | None = None,
    **options: Any,
) -> pd.DataFrame:
    """For each word of the target, its `top` words of the source. Positions count words from 0."""
    if not model.can_rewrite:
        raise InputError(
            f"{model.name} writes no second text to align. Use a translator.",
            f"{model.name} 不会写出第二段文本，无从对齐。请使用翻译模型。",
        )
    size, (best_layer, best_head) = model.maps["cross"], model.focus.get("cross", (0, None))
    if layer is not None:  # the best head is another layer's
        best_layer = whole_number("layer", layer, -size.layers, size.layers - 1)
    if head is not None or layer is not None:
        best_head = (
            None if head in (None, "mean") else whole_number("head", head, 0, size.heads - 1)
        )
    top = None if top is None else whole_number("top", top, 1, model.max_tokens)

    cross = model.run_each(text, [{**options, "target": target}])[0]["cross"]
    heads = cross.weights[best_layer]
    table = heads.mean(axis=0) if best_head is None else heads[best_head]
    # The row that reads a token chooses the next one, so each token takes the row before its own.
    shifted = np.roll(table, 1, axis=0)[None, None]
    words = replace(cross, weights=shifted, allowed=shifted > 0).by_word()
    rows, columns = (
        [at for at, token in enumerate(axis.tokens) if token.typed]
        for axis in (words.query_axis, words.key_axis)
    )
    pairs = [
        (row, words.queries[rows[row]], column, words.keys[columns[column]], weights[column])
        for row, weights in enumerate(words.weights[0, 0][np.ix_(rows, columns)])
        for column in np.argsort(-weights, kind="stable")[:top].tolist()
    ]
    return pd.DataFrame(pairs, columns=_COLUMNS)
