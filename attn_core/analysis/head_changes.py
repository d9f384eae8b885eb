"""How far each head of one model is from the same head of another, such as its fine-tuned self."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..errors import InputError, RunWarning, quoted
from ..intervention.map_names import known_map
from ..trace import AttentionMap, Trace, main_map
from ..trace.future import warn_once
from ..trace.slices import read_as
from .sweep import MAX_COST, Budget, Progress, some_inputs

if TYPE_CHECKING:
    from ..models.base import Model

Run = Callable[..., Trace]  # a model's `run`


def head_changes(
    before: Model,
    after: Model,
    texts: str | Iterable[str],
    *,
    map: str | None = None,
    progress: Progress | None = None,
    max_cost: int = MAX_COST,
) -> pd.DataFrame:
    """A row for each head, the most changed first: layer, head, change.

    A row's change is the share of its weight that must move to make it the other model's row:
    their total variation distance. It is averaged over a text's rows, and then over the texts.
    """
    name = shared_map(before, after, map)
    listed, tokens = some_inputs(before, "texts", texts), 0
    for text in listed:
        tokens += 2 * _shared_tokens(before, after, text)
    budget, total = Budget(2 * len(listed), tokens, progress, max_cost), 0
    for text in listed:
        total += _distances(
            *(trace[name] for trace in both_runs(before.run, after.run, text, name))
        )
        budget.spend(2)
    layers, heads = before.layers_of(name), before.maps[name].heads
    columns = {"layer": np.repeat(layers, heads), "head": np.tile(np.arange(heads), len(layers))}
    frame = pd.DataFrame(columns | {"change": np.ravel(total) / len(listed)})
    frame = frame.sort_values("change", ascending=False, kind="stable", ignore_index=True)
    frame.attrs = {"model": after.name, "baseline": before.name, "map": name, "texts": len(listed)}
    for key, model in (("intervention", after), ("baseline_intervention", before)):
        frame.attrs[key] = {
            "en": model.trained_under.changes(),
            "zh": model.trained_under.changes("zh"),
        }
    return frame


def shared_map(before: Any, after: Any, name: str | None = None) -> str:
    """The map's name, if both models have it in the same size."""
    if not all(hasattr(each, "layers_of") for each in (before, after)):
        raise InputError(
            f"This takes two models from ac.load, not {quoted(before)} and {quoted(after)}.",
            f"这里需要 ac.load 返回的两个模型，不能是 {quoted(before)} 和 {quoted(after)}。",
        )
    name = known_map(main_map(before.maps) if name is None else name, before.maps)
    if name not in after.maps:
        raise _unlike(f"{after.name} has no {name} map.", f"{after.name} 没有 {name} 图。")
    sizes = [(each.layers_of(name), each.maps[name].heads) for each in (before, after)]
    if sizes[0] != sizes[1]:
        ours, theirs = (f"{len(layers)} × {heads}" for layers, heads in sizes)
        raise _unlike(
            f"In the {name} map, {before.name} has {ours} layers and heads, and {after.name} has "
            f"{theirs}.",
            f"在 {name} 图中，{before.name} 的层数和头数是 {ours}，而 {after.name} 的是 {theirs}。",
        )
    return name


def both_runs(before: Run, after: Run, text: str, name: str) -> tuple[Trace, Trace]:
    """Two models that write both read the first one's output, so that their rows line up."""
    first, read = before(text), text
    if name != "encoder" and "cross" in first and (written := first.prediction.text) is not None:
        first, second, read = before(text, target=written), after(text, target=written), written
    else:
        second = after(text)
    if first.source.labels != second.source.labels:
        raise _other_tokens(first.model, second.model, text)
    if first[name].queries != second[name].queries:
        raise _other_tokens(first.model, second.model, read)
    return first, read_as(second, first)


def _shared_tokens(before: Model, after: Model, text: str) -> int:
    ours, theirs = (each.read(text).axis for each in (before, after))
    if ours.cut:
        english = f"Of some texts, only the first {len(ours)} tokens are read."
        warn_once(RunWarning(english, f"有些文本只读了前 {len(ours)} 个词元。"))
    if [(it.label, it.box) for it in ours.tokens] != [(it.label, it.box) for it in theirs.tokens]:
        raise _other_tokens(before.name, after.name, text)
    return len(ours)


def _distances(one: AttentionMap, other: AttentionMap) -> np.ndarray:
    """(layers, heads). A text that runs alone has no padding, so all its rows count."""

    def moved(layer: int) -> np.ndarray:
        blocks = zip(one.blocks(layer), other.blocks(layer), strict=True)
        return np.sum([np.abs(a - b).sum(axis=(1, 2), dtype=float) for (a, _), (b, _) in blocks], 0)

    return np.array(list(map(moved, one.layers))) / 2 / len(one.query_axis)


def _other_tokens(before: str, after: str, text: str) -> InputError:
    return _unlike(
        f"{before} and {after} read {quoted(text)} as different tokens.",
        f"{before} 和 {after} 把 {quoted(text)} 切成了不同的词元。",
    )


def _unlike(english: str, chinese: str) -> InputError:
    return InputError(
        f"{english} So their heads cannot be set against each other. Compare their predictions "
        "instead: on the Dataset page, with attn-lab compare, or with ac.compare.",
        f"{chinese}所以无法逐头比较。请改为比较它们的预测：可用“数据集”页、attn-lab compare "
        "或 ac.compare。",
    )
