"""From soft to hard: what temperature, top-k, sparsemax and ALiBi make of one row."""

import numpy as np

from attn_core.drawings.rows import weight_bars

from ...controls import fields
from ...controls.layout import caption, card, columns, heading, line, row, stack
from ...controls.softness import TEMPERATURES
from ...state.request import Request
from ...strings import t
from .view import View, among, fixed, pictured, table

SCORES = np.array([2.0, 0.3, 1.4, -0.9, 0.1, 0.8])  # no slope makes two of them equal
DISTANCES = np.arange(len(SCORES))[::-1]  # the query is the last token
RULES = ("soft", "top_k", "sparsemax")
SLOPES = (0, 0.125, 0.25, 0.5, 1, 2)


def adjusted(slope: float, temperature: float) -> np.ndarray:
    return (SCORES - slope * DISTANCES) / temperature


def weigh(scores: np.ndarray, rule: str, top: int) -> np.ndarray:
    import torch

    from attn_core.attention.sparse import keep_best, sparsemax

    given = torch.from_numpy(scores)
    if rule == "sparsemax":
        return sparsemax(given).numpy().round(12)  # a score that is just τ must give 0
    soft = given.softmax(dim=-1)
    return (keep_best(soft, top) if rule == "top_k" else soft).numpy()


def view(request: Request) -> View:
    rule = fields.segments(
        request, "hard", t("hard"), RULES, "soft", lambda it: t(f"sharpness.rule.{it}")
    )
    top = fields.number(request, "top", t("top_k"), range(1, len(SCORES) + 1), 3)
    temperature = among(request, "temperature", t("sharpness.temperature"), TEMPERATURES, 1)
    slope = among(request, "slope", t("sharpness.slope"), SLOPES, 0)
    scores, tokens = adjusted(slope.value, temperature.value), t("hand.longer").split()
    weights = weigh(scores, rule.value, top.value)
    shares, best, zeros = _shares(weights), weights.argmax(), int((weights == 0).sum())

    result = t("sharpness.result", token=tokens[best], share=shares[best])
    result += t("sharpness.zeros", zeros=zeros, keys=len(SCORES)) if zeros else t("sharpness.dense")
    bars = weight_bars(tokens, weights, weigh(SCORES, "soft", 0), shares)
    steps = SCORES, -slope.value * DISTANCES, scores
    rows = zip(tokens, map(str, DISTANCES), *(map(fixed, it) for it in steps), shares, strict=True)
    titles = [
        t(f"sharpness.column.{it}") for it in ("distance", "score", "bias", "final", "weight")
    ]
    threshold = fixed(scores[best] - weights[best])  # sparsemax's τ
    working = card(
        "row",
        heading(t("sharpness.working")),
        table(["", *titles], rows, [int(best)]),
        line(t(f"sharpness.how.{rule.value}", top=top.value, threshold=threshold)),
        caption(t("sharpness.alibi")),
    )
    cards = columns(pictured("bars", t("hand.weights"), bars, t("sharpness.bars")), working)
    facts = {
        "rule": rule.value,
        "temperature": temperature.value,
        "slope": slope.value,
        "zeros": zeros,
        "kept": len(SCORES) - zeros,
        "top_share": 100 * weights[best],
        "top_word": tokens[best],
        "top_distance": int(DISTANCES[best]),
    }
    controls = stack(row(rule, rule.value == "top_k" and top), row(temperature, slope))
    return View(controls, result, [cards], facts)


def _shares(weights: np.ndarray) -> list[str]:
    """Rounding must not look like an exact 0, or like the whole row."""

    def share(weight: float) -> str:
        if weight < 0.001:
            return "<0.1%" if weight else "0"
        return ">99.9%" if weight > 0.999 and np.count_nonzero(weights) > 1 else f"{weight:.1%}"

    return [share(each) for each in weights]
