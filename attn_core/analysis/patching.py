"""Each head's effect on the prediction: its output is replaced, and a metric read."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..errors import InputError, one_of, quoted
from ..intervention.edits import Edit, Mute, Replace, What, Where
from ..intervention.map_names import known_map
from ..text.chat import is_chat
from ..text.tokens import visible
from ..trace import Trace, main_map
from .metric import is_pair
from .sweep import MAX_COST, Budget, Progress, Trial, some_inputs

if TYPE_CHECKING:
    from ..models.base import Model

METHODS = ("zero", "mean", "patch")


def head_effects(
    model: Model,
    text: str | Iterable[str],
    *,
    method: str = "zero",
    against: str | Iterable[str] | None = None,
    metric: Any = None,
    at: Any = None,
    map: str | None = None,
    progress: Progress | None = None,
    max_cost: int = MAX_COST,
    **options: Any,
) -> pd.DataFrame:
    """A row for each head: layer, head, effect. docs/experiments.md explains."""
    texts = some_inputs(model, "text", text)
    name = main_map(model.maps) if map is None else map
    known_map(name, model.maps)
    others = _others(model, one_of("method", method, METHODS), against, texts)
    alone = isinstance(text, str) or is_chat(text) or not isinstance(text, Iterable)
    one_metric = alone or not isinstance(metric, list)
    metrics = _for_each("metric", [metric] if one_metric else metric, texts)
    targets = options.pop("target", None)
    targets = _for_each("target", targets if isinstance(targets, list) else [targets], texts)

    heads = list(product(model.layers_of(name), range(model.maps[name].heads)))
    plain = {"pair": options.get("pair")}
    tokens = sum(
        model.tokens_read(model.checked(each, target=target, **plain)[0])
        for each, target in zip(texts, targets, strict=True)
    )
    budget = Budget(len(heads) * len(texts), len(heads) * tokens, progress, max_cost)
    means, befores, effects, taken = None, [], [], []
    for index, each in enumerate(texts):
        trial = Trial(model, each, metrics[index], target=targets[index], **options)
        rows = None if at is None else frozenset(trial.positions("at", at, name, 0))
        if method == "mean":
            # A target is this text's. Only a lone text lends it to those that it is set against.
            lent = {"target": targets[0]} if len(texts) == 1 else {}
            means = _means(model, others, name, options | lent) if means is None else means
        outputs = _patches(trial, others[index], name) if method == "patch" else means
        changes = [
            [Edit(Where(name, frozenset([a]), frozenset([b]), rows), _replacement(outputs, a, b))]
            for a, b in heads
        ]
        before, found = budget.effects(trial, changes)
        befores.append(before)
        effects.append(found)
        taken.append(trial.taken)

    frame = pd.DataFrame(heads, columns=["layer", "head"]).assign(effect=np.mean(effects, axis=0))
    frame = trial.described(frame, name, float(np.mean(befores)))
    frame.attrs |= {"method": method, "taken": taken} | ({"names": ()} if len(texts) > 1 else {})
    return frame


def _replacement(outputs: np.ndarray | None, layer: int, head: int) -> What:
    return Mute() if outputs is None else Replace.by(outputs[layer, head, None])


def _others(model: Model, method: str, against: Any, texts: list[str]) -> list[str]:
    if method == "zero" and against is not None:
        raise InputError(
            "against is for the methods mean and patch. Choose one, or leave against out.",
            "against 只用于 mean 和 patch 方法。请选其中一种，或去掉 against。",
        )
    if method == "patch" and against is None:
        raise InputError(
            "Patching takes each head's output from a second text. Give one as against.",
            "替换（patch）要从第二段文本取每个头的输出，请用 against 给出。",
        )
    others = texts if against is None else some_inputs(model, "against", against)
    return _for_each("against", others, texts) if method == "patch" else others


def _for_each(argument: str, values: Sequence[Any], texts: Sequence[str]) -> list[Any]:
    if len(values) not in (1, len(texts)):
        meant_as_one = argument == "metric" and is_pair(values)
        raise InputError(
            f"There are {len(texts)} texts, and {argument} has {len(values)} entries. "
            "Give one for all, or one for each."
            + " A pair of labels or tokens is a tuple."
            * meant_as_one,
            f"文本有 {len(texts)} 段，而 {argument} 有 {len(values)} 项。"
            "请只给一项，或每段各给一项。" + "一对标签或词元要写成元组。" * meant_as_one,
        )
    return list(values) * (len(texts) // len(values))


def _outputs(trace: Trace, name: str) -> np.ndarray:
    """(layers, heads, queries, the width of a head)"""
    outputs = {at: trace.detail[name, at, "mixed"] for at in trace[name].layers}
    nothing = np.zeros_like(outputs[max(outputs)])
    return np.stack([outputs.get(at, nothing) for at in range(len(trace[name].weights))])


def _recorded(model: Model, text: str, options: Mapping[str, Any]) -> Trace:
    return model.run_each(text, [{**options, "detail": ["mixed"]}])[0]


def _patches(trial: Trial, other: str, name: str) -> np.ndarray:
    trace = _recorded(trial.model, other, trial.options)
    check_alike(trial.trace, trace, name)
    return _outputs(trace, name)


def check_alike(patched: Trace, other: Trace, name: str) -> None:
    """Raises unless each row of the one's map has its counterpart in the other's."""
    ours, theirs = (
        [visible(token.label) for token in each[name].query_axis.tokens if token.kind != "padding"]
        for each in (patched, other)
    )
    if len(ours) != len(theirs):
        both = "".join(f"\n{len(each):>3}: {' | '.join(each)}" for each in (ours, theirs))
        raise InputError(
            f"Patching needs two texts of equally many tokens, but {quoted(patched.text)} has "
            f"{len(ours)} and {quoted(other.text)} has {len(theirs)}. Reword one to match.{both}",
            f"替换要求两段文本的词元数相同，但它们分别有 {len(ours)} 个和 {len(theirs)} 个。"
            f"请改写其中一段，使数量一致。{both}",
        )


def _means(model: Model, texts: Sequence[str], name: str, options: Mapping[str, Any]) -> np.ndarray:
    """(layers, heads, 1, the width of a head): over the real tokens of all the texts."""
    total, count = np.zeros(()), 0
    for text in texts:
        trace = _recorded(model, text, options)
        real = [token.kind != "padding" for token in trace[name].query_axis.tokens]
        total = total + _outputs(trace, name)[:, :, real].sum(axis=2, keepdims=True)
        count += sum(real)
    return total / count
