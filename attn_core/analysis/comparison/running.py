"""`ac.compare`: check all that was asked, run it, and score it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ...errors import InputError, RunWarning, listed, one_of, quoted, several, some_texts
from ...intervention import Intervention
from ...models.base import Model
from ...tables.labels import match_labels
from ...text.language import Language
from ...trace.future import warn_once
from ..corpus import Survey, as_classifier
from ..sweep import Progress, checked_progress
from .report import described
from .table import Entry, checked_groups, table

MOST_RUNS = 200  # over the whole file: models, with each of their seeds, × changes


def compare(
    models: Mapping[str, Model | Sequence[Model]],
    changes: Mapping[str, Mapping[str, Any]],
    texts: Iterable[str],
    labels: Iterable[object],
    *,
    by: Iterable[object] | None = None,
    pairs: Iterable[str] | None = None,
    language: Language = "en",
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Score each model under each change. docs/compare.md explains the columns.

    `changes` holds keywords of `run`, and the first is the baseline. A list of models is one
    training with several seeds. `by` splits the texts into groups, and `pairs` are their second
    sentences. The table's `attrs["summary"]` says in a sentence what the texts show.
    """
    one_of("language", language, ("en", "zh"))
    plans = planned(models, changes)
    texts = some_texts("texts", texts)
    names = _one_for_each("labels", labels, texts)
    groups = None if by is None else _one_for_each("by", by, texts)
    seconds = None if pairs is None else _one_for_each("pairs", pairs, texts)
    if groups is not None:
        checked_groups(groups)
    truths = {name: _truths(name, seeds[0], names) for name, (seeds, _) in plans.items()}
    for name in (name for name, (seeds, _) in plans.items() if not seeds[0].can_judge_pairs):
        if seconds and any(seconds):
            english = f"{name} takes no second sentence, so it reads only the first."
            warn_once(RunWarning(english, f"{name} 不接受第二句，所以只读了第一句。"))
    return described(table(predicted(plans, truths, texts, seconds, progress), groups), language)


Plan = tuple[Sequence[Model], Mapping[str, Intervention]]  # a model's seeds, and its changes


def planned(models: Any, changes: Any) -> dict[str, Plan]:
    """Refuses whatever does not fit, before any of it runs."""
    seeds = {str(name): several(each) for name, each in _named("models", models).items()}
    asked = {str(name): each for name, each in _named("changes", changes).items()}
    check_size(sum(map(len, seeds.values())), len(asked))
    plans: dict[str, Plan] = {}
    for name, group in seeds.items():
        if not group or not all(isinstance(each, Model) for each in group):
            raise InputError(
                f"The model {quoted(name)} must come from ac.load, or be a list of such models.",
                f"模型 {quoted(name)} 应是 ac.load 返回的模型，或这类模型的列表。",
            )
        kinds = {(as_classifier(it).labels, it.trained_under, *it.maps.items()) for it in group}
        if len(kinds) > 1:
            raise InputError(
                f"The seeds of {quoted(name)} differ in their labels, size or own rule, so they "
                "are not one training. Give each its own name.",
                f"{quoted(name)} 的各个种子在标签、大小或自带规则上不同，不属于同一次训练。"
                "请分别给它们命名。",
            )
        plans[name] = group, {key: _checked(name, group[0], key, it) for key, it in asked.items()}
    return plans


def check_size(models: int, changes: int) -> None:
    if models * changes > MOST_RUNS:
        raise InputError(
            f"{models:,} models × {changes:,} changes would run the texts {models * changes:,} "
            f"times, and the limit is {MOST_RUNS}. Compare fewer at a time.",
            f"{models:,} 个模型 × {changes:,} 种改动要把这些文本运行 {models * changes:,} 遍，"
            f"而上限是 {MOST_RUNS} 遍。请减少一次比较的数量。",
        )


def predicted(
    plans: Mapping[str, Plan],
    truths: Mapping[str, np.ndarray],
    texts: Sequence[str],
    pairs: Sequence[str] | None,
    progress: Progress | None,
) -> dict[str, Entry]:
    if not np.logical_and.reduce([each >= 0 for each in truths.values()]).any():
        raise InputError(
            "No text has a label that all the models know. Compare models of the same classes.",
            "没有一条文本的标签是所有模型都认识的。请比较类别相同的模型。",
        )
    entries = {}
    for name, (seeds, changes) in plans.items():
        read = pairs if seeds[0].can_judge_pairs else None
        surveys = {
            key: [Survey(model, texts, change, read, words=False) for model in seeds]
            for key, change in changes.items()
        }
        entries[name] = Entry(surveys, truths[name])
    waiting = [it for entry in entries.values() for each in entry.surveys.values() for it in each]
    report = checked_progress(progress) or (lambda *_: None)
    report(0, total := len(waiting) * len(texts))
    for before, survey in enumerate(waiting):
        while not survey.finished:
            survey.advance()
            report(before * len(texts) + survey.done, total)
    for name, entry in entries.items():
        if cut := next(iter(entry.surveys.values()))[0].cut:
            english = f"Texts of which {name} read only the start: {cut:,}."
            warn_once(RunWarning(english, f"有 {cut:,} 条文本太长，{name} 只读了开头。"))
    return entries


def _named(argument: str, value: Any) -> Mapping[Any, Any]:
    if not isinstance(value, Mapping) or not value:
        example = (
            '{"ours": model}' if argument == "models" else '{"own": {}, "hard": {"hard": True}}'
        )
        raise InputError(
            f"{argument} takes a dict by name, such as {example}, not {quoted(value)}.",
            f"{argument} 应是以名字为键的字典，例如 {example}，不能是 {quoted(value)}。",
        )
    return value


def _checked(name: str, model: Model, change: str, keywords: Any) -> Intervention:
    if not isinstance(keywords, Mapping):
        raise InputError(
            f"The change {quoted(change)} must be a dict of run's keywords, such as "
            f"{{'mask': 'own & causal'}}, not {quoted(keywords)}.",
            f"改动 {quoted(change)} 应是由 run 的参数组成的字典，"
            f"例如 {{'mask': 'own & causal'}}，不能是 {quoted(keywords)}。",
        )
    try:
        return model.intervention(**keywords)
    except InputError as error:
        raise InputError(
            f"{quoted(change)} does not fit {name}. {error}",
            f"{quoted(change)} 不适用于 {name}。{error.zh}",
        ) from None


def _one_for_each(argument: str, values: Any, texts: Sequence[str]) -> list[str]:
    """As text. A gap, be it None or NaN, is empty."""
    if len(found := several(values)) != len(texts):
        raise InputError(
            f"There are {len(texts):,} texts, and {argument} has {len(found):,} values. "
            "Give one for each text.",
            f"文本有 {len(texts):,} 条，而 {argument} 有 {len(found):,} 个值。每条文本应各有一个。",
        )
    plain = (each.item() if getattr(each, "ndim", None) == 0 else each for each in found)
    return ["" if pd.isna(each) is True else str(each) for each in plain]


def _truths(name: str, model: Model, labels: Sequence[str]) -> np.ndarray:
    known, counts = as_classifier(model).labels, Counter(filter(None, labels))
    matched = match_labels(counts, known)
    ours, theirs = listed([each for each in counts if not matched[each]]), listed(known)
    if not any(matched.values()):
        raise InputError(
            f"None of the labels fits {name}. Yours are {ours or 'empty'}, and it has {theirs}. "
            "Rename them, or train a model on them.",
            f"没有一个标签适用于 {name}。你的标签是 {ours or '空的'}，而它的是 {theirs}。"
            "请修改标签，或用它们训练一个模型。",
        )
    if left := sum(count for each, count in counts.items() if not matched[each]):
        english = f"{name} has no class for {ours}, so {left:,} texts are not scored."
        warn_once(RunWarning(english, f"{name} 没有与 {ours} 对应的类别，{left:,} 条文本不计分。"))
    numbers = {label: known.index(found) for label, found in matched.items() if found}
    return np.array([numbers.get(label, -1) for label in labels])
