"""What the prediction loses with a connection: in a window of layers, and word by word."""

from __future__ import annotations

from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .. import masks
from ..errors import InputError, whole_number
from ..intervention.edits import Edit, Head, Masking, What, Where
from ..masks.positions import as_spans
from ..text.words import group_words
from .sweep import MAX_COST, Budget, Progress, Trial

if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from ..models.base import Model


def knockout(
    model: Model,
    text: str,
    *,
    queries: Any = None,
    keys: Any,
    window: int = 1,
    metric: Any = None,
    map: str | None = None,
    progress: Progress | None = None,
    max_cost: int = MAX_COST,
    **options: Any,
) -> pd.DataFrame:
    """Cut `queries` from `keys` in `window` layers at a time (Geva et al. 2023).

    A row for each position of the window: first_layer, last_layer, value, effect.
    """
    trial = Trial(model, text, metric, **options)
    name = trial.map_name(map)
    rows = None if queries is None else trial.positions("queries", queries, name, 0)
    mask = cut(None if name == "pooling" else rows, trial.positions("keys", keys, name, 1))
    frame = over_layers(trial, name, [Masking(mask)], window, None, progress, max_cost)
    frame.attrs["taken"] = [trial.taken]
    return frame


def over_layers(
    trial: Trial,
    name: str,
    whats: Sequence[What],
    window: int,
    heads: Iterable[Head] | None = None,
    progress: Progress | None = None,
    max_cost: int = MAX_COST,
) -> pd.DataFrame:
    """The same for any edits, such as a mask together with hard attention."""
    layers, confined = trial.model.maps[name].layers, None if heads is None else frozenset(heads)
    firsts = np.arange(layers - whole_number("window", window, 1, layers) + 1)
    attending = trial.model.layers_of(name)
    firsts = firsts[[any(first <= at < first + window for at in attending) for first in firsts]]
    windows = (Where(name, frozenset(range(at, at + window)), confined) for at in firsts.tolist())
    changes = [[Edit(where, what) for what in whats] for where in windows]
    budget = Budget(len(changes), len(changes) * trial.tokens, progress, max_cost)
    before, effects = budget.effects(trial, changes)
    columns = {"first_layer": firsts, "last_layer": firsts + window - 1, "value": before + effects}
    frame = trial.described(pd.DataFrame(columns | {"effect": effects}), name, before)
    if mask := ", ".join(str(what.mask) for what in whats if isinstance(what, Masking)):
        frame.attrs["mask"] = mask
    frame.attrs |= {} if confined is None else {"heads": sorted(confined)}
    return frame


def link_effects(
    model: Model,
    text: str,
    *,
    metric: Any = None,
    map: str | None = None,
    progress: Progress | None = None,
    max_cost: int = MAX_COST,
    **options: Any,
) -> pd.DataFrame:
    """Cut each word from each word in turn, in all layers and heads.

    A row for each link: query_position, query, key_position, key, weight, effect. Positions count
    words, and the weight is the mean over layers and heads.
    """
    trial = Trial(model, text, metric, **options)
    return each_link(trial, trial.map_name(map), progress, max_cost)


def each_link(
    trial: Trial, name: str, progress: Progress | None = None, max_cost: int = MAX_COST
) -> pd.DataFrame:
    pieces = trial.trace[name]
    words = pieces.by_word()
    rows, columns = np.nonzero(words.allowed.any(axis=(0, 1)))
    cost = len(rows) * trial.tokens
    if trial.trace.picture and isinstance(max_cost, Real) and cost > max_cost:
        raise InputError(
            f"With this picture there are {len(rows):,} links, too many to cut one by one. Cut "
            'regions instead, as with ac.knockout(model, picture, keys="box(0, 0, 0.5, 1)").',
            f"带上这张图片共有 {len(rows):,} 条连接，太多了，无法逐条切断。请改为切断整块区域，"
            '例如 ac.knockout(model, picture, keys="box(0, 0, 0.5, 1)")。',
        )
    budget = Budget(len(rows), cost, progress, max_cost)
    down, across = group_words(pieces.query_axis), group_words(pieces.key_axis)
    changes = [
        [Edit(Where(name), Masking(cut(None if name == "pooling" else down[q], across[k])))]
        for q, k in zip(rows, columns, strict=True)
    ]
    before, effects = budget.effects(trial, changes)
    frame = pd.DataFrame(
        {
            "query_position": rows,
            "query": [words.queries[at] for at in rows],
            "key_position": columns,
            "key": [words.keys[at] for at in columns],
            "weight": words.weights[words.layers].mean(axis=(0, 1))[rows, columns],
            "effect": effects,
        }
    )
    return trial.described(frame, name, before)


def agreement(links: pd.DataFrame) -> float:
    """Spearman's ρ of the links' weights and the sizes of their effects. NaN if either is flat."""
    ranks = pd.DataFrame({"weight": links["weight"], "size": links["effect"].abs()}).rank()
    return float(ranks.corr().to_numpy()[0, 1])


def cut(queries: Iterable[int] | None, keys: Iterable[int]) -> masks.Mask:
    """The model's own rule, without the links from these queries, or from all, to these keys."""
    if queries is None:
        return masks.own & masks.hide(*as_spans(keys))
    return masks.own & ~(masks.queries(*as_spans(queries)) & masks.keys(*as_spans(keys)))
