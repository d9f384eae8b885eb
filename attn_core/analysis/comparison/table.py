"""From each model's predictions under each change to a row of scores."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...errors import InputError
from ...tables.labels import match_labels
from ..corpus import MOST_GROUPS, Survey, confusion, macro_f1
from . import statistics

ALL = "(all)"  # the group of every text


class Entry(NamedTuple):
    """One model, which may have been trained with several seeds."""

    surveys: Mapping[str, Sequence[Survey]]  # by change, one for each seed. The baseline is first
    truths: np.ndarray | None  # each text's label as an index of the model's, or -1

    @property
    def labels(self) -> tuple[str, ...]:
        return next(iter(self.surveys.values()))[0].labels

    def predictions(self, change: str | None = None) -> np.ndarray:
        """(seeds, texts), by default the baseline's."""
        surveys = self.surveys[next(iter(self.surveys)) if change is None else change]
        return np.stack([each.predictions for each in surveys])


def table(entries: Mapping[str, Entry], groups: Sequence[str] | None = None) -> pd.DataFrame:
    """Only the texts that every run has reached count, so that all rows are about the same ones."""
    runs = [each.predictions(change) for each in entries.values() for change in each.surveys]
    reached = np.concatenate(runs).min(axis=0) >= 0
    parts = {ALL: reached}
    if groups is not None:
        named = np.array(groups, dtype=object)
        parts |= {name: reached & (named == name) for name in checked_groups(groups)}
    rows = [
        {"model": model, "change": change, "group": group} | _row(entries, model, change, chosen)
        for group, chosen in parts.items()
        for model, entry in entries.items()
        for change in entry.surveys
    ]
    frame = pd.DataFrame(rows)
    if "p" in frame:
        # The groups are further looks at the same texts, and do not weaken the tests of them all.
        for family in (frame["group"] == ALL, frame["group"] != ALL):
            tests = frame.loc[family, "tested"].dropna()
            frame.loc[tests.index, "p_adjusted"] = statistics.holm(tests.to_numpy(float))
    unused = ["tested", *["group"] * (groups is None)]
    unused += ["seeds", "spread"] * bool(frame["seeds"].max() == 1)
    unused += ["without_words"] * (not frame["without_words"].any())
    return frame.drop(columns=unused, errors="ignore")


def checked_groups(groups: Sequence[str]) -> list[str]:
    if ALL in groups:
        english = f"A group is called {ALL}, which is the name of all texts together. Rename it."
        raise InputError(english, f"有一个分组名为 {ALL}，而这是全部文本的名字。请给它改名。")
    if len(names := sorted(set(groups))) > MOST_GROUPS:
        raise InputError(
            f"That column has {len(names):,} different values, and the limit is {MOST_GROUPS}. "
            "Split by one with a few, such as a language.",
            f"这一列有 {len(names):,} 个不同的值，而上限是 {MOST_GROUPS} 个。"
            "请改用取值较少的列，例如语言。",
        )
    return names


def flipped(one: Entry, change: str | None, other: Entry) -> np.ndarray:
    """(seeds, texts): where a change's class is not that of the `other` model's baseline."""
    ours, theirs = one.predictions(change), other.predictions()
    if one is other:
        return ours != theirs
    matched = match_labels(one.labels, other.labels)  # POSITIVE, pos and 1 are one class
    same = [other.labels.index(it) if it else -2 for it in map(matched.get, one.labels)]
    # The seeds of two trainings do not belong together, so each meets each.
    return np.concatenate(np.array(same)[ours][:, None] != theirs)


def _row(entries: Mapping[str, Entry], model: str, change: str, chosen: np.ndarray) -> Any:
    entry, first = entries[model], next(iter(entries.values()))
    predicted, is_baseline = entry.predictions(change), change == next(iter(entry.surveys))
    between = is_baseline and entry is not first
    row: dict[str, Any] = {"seeds": len(predicted)}
    after = {"flips": _mean(flipped(entry, change, entry)[:, chosen].sum(axis=1))}
    if between:
        after["model_flips"] = _mean(flipped(entry, None, first)[:, chosen].sum(axis=1))
    after["without_words"] = int(entry.surveys[change][0].lacks_words[chosen].sum())
    labelled = [each.truths >= 0 for each in entries.values() if each.truths is not None]
    scored = np.logical_and.reduce([chosen, *labelled])
    if len(labelled) < len(entries) or entry.truths is None or not scored.any():
        return row | {"texts": 0} | after

    def right(one: Entry, name: str | None = None) -> np.ndarray:
        return np.asarray(one.predictions(name) == one.truths)[:, scored]

    ours, texts, truths = right(entry, change), int(scored.sum()), entry.truths[scored]
    low, high = statistics.wilson(accuracy := float(ours.mean()), texts)
    matrices = (confusion(truths, each[scored], len(entry.labels)) for each in predicted)
    row |= {"texts": texts, "right": _mean(ours.sum(axis=1)), "accuracy": accuracy}
    row["spread"] = float(ours.mean(axis=1).std(ddof=1)) if len(ours) > 1 else np.nan
    # Every row averages over the same classes, or one stray prediction would reverse a ranking.
    scores = [macro_f1(each, predicted_too=False) for each in matrices]
    row |= {"low": low, "high": high, "macro_f1": float(np.mean(scores))}
    row["p"] = statistics.paired(ours, right(entry))
    row["tested"], row["p_adjusted"] = np.nan if is_baseline else row["p"], np.nan
    if between:
        row["tested"] = after["model_p"] = statistics.between_models(ours, right(first))
    return row | after


def _mean(counts: np.ndarray) -> float:
    """Over the seeds. One seed's count stays a whole number."""
    return int(counts[0]) if len(counts) == 1 else float(counts.mean())
