"""The texts whose class changes from one mask to another."""

from collections.abc import Sequence

import numpy as np

from attn_core.analysis.corpus import Survey

from ...controls import results
from ...controls.layout import caption, card, line, stack
from ...controls.nodes import Parts
from ...strings import t
from .listing import Cell, Listing, label_of, share_of
from .opened import opened


def parts(listing: Listing, found: Sequence[Survey], truths: np.ndarray | None) -> Parts:
    first, second = found
    both = (first.predictions >= 0) & (second.predictions >= 0)
    flipped = np.flatnonzero(both & (first.predictions != second.predictions))
    sureness = np.minimum(first.probabilities, second.probabilities)[flipped]
    cells: dict[str, Cell] = {
        "first": label_of(first.labels, first.predictions),
        "first_probability": share_of(first.probabilities),
        "second": label_of(second.labels, second.predictions),
        "second_probability": share_of(second.probabilities),
    }
    if truths is not None:
        cells["label"] = listing.true_label(first.labels, truths)
    yield from listing.table("flips", cells, flipped[np.argsort(-sureness, kind="stable")])

    said = [results.headline(f"{len(flipped):,}", t("dataset.flipped", count=both.sum()))]
    if truths is not None and (scored := both & (truths >= 0)).any():
        for survey, mask in zip(found, listing.masks, strict=True):
            share = (survey.predictions == truths)[scored].mean()
            said.append(line(t("dataset.accuracy_under", share=share, mask=mask)))
    summary = card("summary", said, caption(t("dataset.flipped.about")))
    yield "summary", stack(summary, opened(listing))
