"""The texts whose class changes from one mask to another."""

from collections.abc import Sequence

import numpy as np
import streamlit as st

from attn_core.analysis.corpus import Survey

from ...strings import t
from .. import notices, results
from . import listing
from .source import Desk


def show(
    desk: Desk, found: Sequence[Survey], truths: np.ndarray | None, model: str, masks: Sequence[str]
) -> None:
    first, second = found
    both = (first.predictions >= 0) & (second.predictions >= 0)
    flipped = np.flatnonzero(both & (first.predictions != second.predictions))
    sureness = np.minimum(first.probabilities, second.probabilities)[flipped]
    columns: dict[str, listing.Cell] = {}
    for name, survey in (("first", first), ("second", second)):
        columns[name] = listing.label_of(survey.labels, survey.predictions)
        columns[f"{name}_probability"] = listing.share_of(survey.probabilities)
    if truths is not None:
        columns["label"] = listing.label_of(first.labels, truths)

    left, right = st.columns([2, 1], gap="medium")
    with left:
        with st.container(horizontal=True, vertical_alignment="center"):
            rows = listing.search(desk, flipped[np.argsort(-sureness, kind="stable")])
            listing.save(desk, "flips", columns, rows)
        listing.table(desk, columns, rows, listing.compare_with(model, masks))
    with right:
        with st.container(border=True):
            results.figure_of_merit(f"{len(flipped):,}", t("dataset.flipped", count=both.sum()))
            if truths is not None and (scored := both & (truths >= 0)).any():
                for survey, mask in zip(found, masks, strict=True):
                    share = (survey.predictions == truths)[scored].mean()
                    notices.line(t("dataset.accuracy_under", share=share, mask=mask))
            notices.line(t("dataset.flipped.about"), quiet=True)
        listing.opened(desk, model, masks)
