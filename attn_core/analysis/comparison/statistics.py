"""How much of a difference in accuracy could be chance."""

from collections.abc import Sequence

import numpy as np
from scipy import stats

LEVEL = 0.05  # an adjusted p below this is called more than chance


def wilson(share: float, texts: int) -> tuple[float, float]:
    """The 95 % interval. SciPy's takes a count, and a mean over seeds is none."""
    z2 = stats.norm.ppf(0.975) ** 2 / texts
    middle = (share + z2 / 2) / (1 + z2)
    half = np.sqrt(z2 * (share * (1 - share) + z2 / 4)) / (1 + z2)
    return 0.0 if share == 0 else float(middle - half), 1.0 if share == 1 else float(middle + half)


def paired(one: np.ndarray, other: np.ndarray) -> float:
    """McNemar's exact two-sided test. Each is (seeds, texts), True where the answer was right.

    Only the texts that one side gets right more often count. By chance, each would favour either
    side as a coin does. With several seeds, this is the sign test.
    """
    lead = one.mean(axis=0) - other.mean(axis=0)
    wins, losses = int((lead > 1e-9).sum()), int((lead < -1e-9).sum())
    # With seeds, many slight wins may stand against a few large losses. That shows no lead.
    if (wins - losses) * lead.sum() <= 1e-9:
        return 1.0
    return float(stats.binomtest(wins, wins + losses).pvalue)


def between_models(one: np.ndarray, other: np.ndarray) -> float:
    """With seeds on both sides, the difference must also stand out from theirs: Welch's test."""
    p, sides = paired(one, other), [each.mean(axis=1) for each in (one, other)]
    if min(map(len, sides)) < 2 or not any(np.ptp(each) for each in sides):
        return p
    summaries = [value for each in sides for value in (each.mean(), each.std(ddof=1), len(each))]
    return max(p, float(stats.ttest_ind_from_stats(*summaries, equal_var=False).pvalue))


def holm(p: Sequence[float] | np.ndarray) -> np.ndarray:
    """Each p, adjusted for how many there are (Holm 1979)."""
    order = np.argsort(p)
    scaled = np.asarray(p)[order] * np.arange(len(p), 0, -1)
    return np.maximum.accumulate(scaled).clip(max=1)[np.argsort(order)]
