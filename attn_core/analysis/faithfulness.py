"""Whether a ranking of words can be believed: delete words in its order, and watch the output.

A picture's patches are judged alike. They are hidden, which for them is the same as deleting.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from ..errors import InputError
from .importance import Decision, as_table
from .patches import PatchDecision

TOP_SHARES = (0.01, 0.05, 0.1, 0.2, 0.5)  # DeYoung et al. 2020
CURVE_SHARES = (0, *TOP_SHARES, 0.75, 1)
RANDOM_ORDERS = 5
MARGIN = 0.02  # smaller differences in comprehensiveness count as none

Finding = Literal["too_short", "other_class", "spread", "chance", "weaker", "faithful"]


@dataclass(frozen=True)
class Report:
    words: list[str]
    scores: pd.DataFrame  # a row for each word, a column for each method
    deleted: list[int]  # how many words each point of a curve has lost
    curves: dict[str, np.ndarray]  # by method
    random_curves: np.ndarray  # (orders, points)
    measures: pd.DataFrame  # comprehensiveness and sufficiency, by method and for "random"
    failed: dict[str, InputError]  # methods that gave no result
    predicted: bool  # whether it explains the class that the model chose
    tables: dict[str, pd.DataFrame]  # each method's scores, as `importance` gives them

    @property
    def agreement(self) -> pd.DataFrame:
        """Spearman's rank correlation between the methods."""
        return self.scores.rank().corr()

    @property
    def best(self) -> str:
        return str(self.measures["comprehensiveness"].drop("random").idxmax())

    @property
    def finding(self) -> Finding:
        """How attention did, by its gain in comprehensiveness over the random orders."""
        gains = self.measures["comprehensiveness"] - self.measures["comprehensiveness"]["random"]
        if len(self.scores) < 2:
            return "too_short"
        if not self.predicted:  # attention has no sign, so it cannot point to another class
            return "other_class"
        if gains[self.best] <= MARGIN:
            return "spread"
        if gains["attention"] <= MARGIN:
            return "chance"
        return "weaker" if gains["attention"] < 0.75 * gains[self.best] else "faithful"


def examine(
    decision: Decision | PatchDecision, progress: Callable[[float], object] = lambda _: None
) -> Report:
    scores, failed = {}, {}
    ranking = 0.6 if isinstance(decision, Decision) else 0.05  # its share of the time
    for done, method in enumerate(decision.methods, start=1):
        try:
            scores[method] = decision.scores(method)
        except InputError as error:
            failed[method] = error
        progress(ranking * done / len(decision.methods))

    count = len(decision.words)
    chance = np.random.default_rng(0)
    orders = [np.argsort(-each, kind="stable") for each in scores.values()]
    orders += [chance.permutation(count) for _ in range(RANDOM_ORDERS)]
    tops = [math.ceil(round(share * count, 6)) for share in TOP_SHARES]
    deleted = sorted({math.ceil(round(share * count, 6)) for share in CURVE_SHARES})
    # One request for all, so that texts of like length share a batch.
    decision.without(
        [order[:k] for order in orders for k in deleted]
        + [order[k:] for order in orders for k in tops],
        lambda done: progress(ranking + (1 - ranking) * done),
    )

    curves = np.array([decision.without([order[:k] for k in deleted]) for order in orders])
    top_deleted = [decision.without([order[:k] for k in tops]).mean() for order in orders]
    top_kept = [decision.without([order[k:] for k in tops]).mean() for order in orders]
    measures = decision.output - pd.DataFrame(
        {"comprehensiveness": top_deleted, "sufficiency": top_kept},
        index=[*scores, *["random"] * RANDOM_ORDERS],
    )
    return Report(
        [word.label for word in decision.words],
        pd.DataFrame(scores),
        deleted,
        dict(zip(scores, curves, strict=False)),
        curves[len(scores) :],
        measures.groupby(level=0, sort=False).mean(),
        failed,
        decision.label == decision.trace.prediction.label or decision.model.can_continue,
        {method: as_table(decision, method, each) for method, each in scores.items()},
    )
