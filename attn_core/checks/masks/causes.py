"""From the cells that one attention call used, to the likely mistake."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from ...models.recording.attending import Attending, GivenMask
from ...models.recording.filing import Spot
from ..running import family
from .trials import Trial


class Evidence(NamedTuple):
    """One call. Its tensors are (B, H, Tq, Tk)."""

    spot: Spot
    weights: Tensor
    seen: Tensor
    masks: list[GivenMask]
    over_keys: bool
    values: float  # a checksum, which tells whether a disturbance reached this call

    @classmethod
    def of(cls, spot: Spot, step: Attending) -> "Evidence":
        masks = [GivenMask(kind, marks.cpu().expand(step.shape)) for kind, marks in step.masks()]
        seen = step.seen.cpu().expand(step.shape)
        return cls(spot, step.weights().float().cpu(), seen, masks, step.over_keys, checksum(step))


def numbered(calls: Sequence[Evidence]) -> list[Evidence]:
    """A faulty mask misleads the guess at a map, so layers count among paths that look alike."""
    counts, found = Counter[str](), []
    for call in calls:
        stack = family(call.spot.name)
        found.append(call._replace(spot=call.spot._replace(layer=counts[stack])))
        counts[stack] += 1
    return found


def checksum(step: Attending) -> float:
    return float(step.values.detach().cpu().double().nan_to_num(0, 0, 0).abs().sum())


def cause_of_leak(call: Evidence, trial: Trial) -> str | None:
    """A cause in strings.toml, or None if this call keeps the forbidden cells out."""
    if (forbidden := trial.forbidden(call.weights.shape)) is None:
        return None
    forbidden, weights = forbidden.expand_as(call.weights), call.weights.nan_to_num(1.0)
    if not call.over_keys:
        return "wrong_axis"
    if not weights[forbidden].any():
        short = (weights.sum(dim=-1) < 0.98) & (call.seen & forbidden).any(dim=-1)
        return "after_softmax" if short.any() else None
    if (spilled := (forbidden & ~call.seen & (call.weights > 0)).any(dim=-1)).any():
        filled = (marks for given, marks in call.masks if given == "blocks")
        whole_rows = any(marks.all(dim=-1)[spilled].all() for marks in filled)
        return "masked_row" if whole_rows else "finite_fill"
    rows = forbidden.any(dim=-1, keepdim=True)
    for given, marks in (each for each in call.masks if each.kind != "finite"):
        covers = marks[forbidden].all()
        spares = not marks[forbidden].any() and marks[rows.expand_as(marks)].any()
        if given == "blocks" and covers and call.seen[forbidden].all():
            return "result_unused"
        if given != "blocks" and (covers or (given == "zero_one" and spares)):
            return given
    if trial.kind == "documents":
        return "documents"
    if trial.kind == "future":
        return _of_the_future(call, forbidden, rows)
    return _of_padding(call, forbidden)


def _of_the_future(call: Evidence, forbidden: Tensor, rows: Tensor) -> str:
    seen, positions = call.seen, torch.arange(forbidden.shape[-1])
    ahead = positions - positions[:, None]
    past = (ahead < 0) & rows
    if past.any() and not (seen & past).any():
        return "flipped" if (seen & (ahead == 0)).any() else "inverted"
    visible = seen.any(dim=-2, keepdim=True)  # the other keys are padding
    if seen[forbidden & visible].all():
        return "missing_causal"
    return "partly_causal" if (seen & forbidden & (ahead > 1)).any() else "off_by_one"


def _of_padding(call: Evidence, forbidden: Tensor) -> str:
    padding = forbidden.any(dim=-2)  # (B, H, Tk)
    hidden, padded = ~call.seen.any(dim=-2), padding.any(dim=-1)
    if hidden[padded][~padding[padded]].all():
        return "inverted"
    if not hidden.any():
        empty = ~call.seen.any(dim=-1)
        if empty.shape == padding.shape and torch.equal(empty, padding):
            return "queries_masked"
        return "missing_cross" if call.spot.map == "cross" else "missing_padding"
    return "wrong_item" if (hidden != hidden[:, :1]).any() else "partly_padding"
