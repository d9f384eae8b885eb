"""The texts whose class changes from one run of the file to another."""

from collections.abc import Sequence

import numpy as np

from attn_core.analysis.corpus import Survey

from ...controls import results
from ...controls.layout import caption, card, line, stack
from ...controls.nodes import Parts
from ...strings import t
from .listing import Cell, Listing, label_of, share_of
from .opened import opened


def parts(
    listing: Listing,
    found: Sequence[Survey],
    changed: np.ndarray,
    counted: np.ndarray,
    truths: np.ndarray | None,
    group: str | None,
) -> Parts:
    """Of the texts that are `counted`, which may be one `group` of the file."""
    (first, second), flipped = found, np.flatnonzero(changed & counted)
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

    before, after = map(listing.name_of, listing.variants)
    summary = card(
        "summary",
        results.headline(f"{len(flipped):,}", t("dataset.flipped", count=counted.sum())),
        line(t("dataset.flipped.between", before=before, after=after)),
        group is not None and line(t("dataset.flipped.group", group=group)),
        caption(t("dataset.flipped.about")),
    )
    yield "summary", stack(stack(summary, key="flips"), opened(listing))
