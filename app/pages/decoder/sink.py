"""Whether a run rests its spare attention on the first token."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from attn_core import Trace

from ...controls import your_model
from ...controls.layout import card, heading, line, row
from ...controls.nodes import Node
from ...state import actions
from ...state.models import is_yours
from ...state.run import Run
from ...strings import joined, t
from .pieces import labels_of

LARGER = "HuggingFaceTB/SmolLM2-135M-Instruct"
LEAST_SHARE, LEAST_TIMES = 0.25, 3  # of a sink: its weight, and that over an even share
LEAST_TOKENS = 8  # in a shorter text, an even share is large already


class FirstToken(NamedTuple):
    label: str
    tokens: int
    share: float  # the mean over layers, heads and the later half of the rows
    even: float  # what it would get if each row spread its weight evenly

    @property
    def is_sink(self) -> bool:
        least = max(LEAST_SHARE, LEAST_TIMES * self.even)
        return self.tokens >= LEAST_TOKENS and self.share >= least


def measure(trace: Trace) -> FirstToken:
    """The early rows are left out, since they have little else to look at."""
    labels = labels_of(trace)
    rows = np.arange(len(labels) // 2, len(labels))
    share = trace["decoder"].weights[:, :, rows, 0].mean()
    return FirstToken(labels[0], len(labels), float(share), float((1 / (rows + 1)).mean()))


def shown(run: Run, first: FirstToken, settings: Mapping[str, object]) -> Node:
    """The `settings` outlive the change to a larger model."""
    verdict = "short" if first.tokens < LEAST_TOKENS else "found" if first.is_sink else "none"
    said = [t("sink.share", token=first.label, share=first.share, even=first.even)]
    said.append(t(f"sink.{verdict}", share=LEAST_SHARE, times=LEAST_TIMES))
    offer = None
    if verdict == "none" and not is_yours(run.model):
        said.append(t("sink.small"))
        if offer := your_model.offer(LARGER, t("sink.larger")):
            action = offer.attributes["action"]
            action = action | actions.put({**action.get("put", {}), **settings})
            offer = replace(offer, attributes={**offer.attributes, "action": action})
    about = line(t("sink.about"))
    return card("sink", heading(t("sink.title")), about, line(joined(*said)), offer and row(offer))
