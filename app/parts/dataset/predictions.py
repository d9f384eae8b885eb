"""Each text's class, and with labels, how often it is right."""

from collections.abc import Sequence

import numpy as np
import streamlit as st

from attn_core.analysis.corpus import Survey, class_scores, confusion
from attn_core.drawings.bars import probability_bars
from attn_core.drawings.dataset import confusion_matrix

from ... import settings
from ...components import figure
from ...strings import language, t
from .. import notices, results
from . import listing
from .source import Desk

MATRIX_HEIGHT = 270
MOST_CLASSES_DRAWN = 40


def show(
    desk: Desk, survey: Survey, truths: np.ndarray | None, model: str, masks: Sequence[str]
) -> None:
    predicted, labels = survey.predictions, survey.labels
    names = [results.label_name(label) for label in labels]
    columns: dict[str, listing.Cell] = {
        "prediction": listing.label_of(labels, predicted),
        "probability": listing.share_of(survey.probabilities),
        "top_words": survey.top_words.__getitem__,
    }
    rows = np.flatnonzero(predicted >= 0)
    left, right = st.columns([2, 1], gap="medium")
    with left:
        with st.container(horizontal=True, vertical_alignment="center"):
            rows = listing.search(desk, rows)
            chosen = [-1, _class_filter("class", names)]
            rows = rows if chosen[1] < 0 else rows[predicted[rows] == chosen[1]]
            if truths is not None:
                chosen[0] = _class_filter("label", names)
                rows = rows if chosen[0] < 0 else rows[truths[rows] == chosen[0]]
                if settings.switch("mistakes_first", t("dataset.mistakes_first"), True):
                    wrong = (truths[rows] >= 0) & (truths[rows] != predicted[rows])
                    rows = rows[np.argsort(-survey.probabilities[rows] * wrong, kind="stable")]
                columns["label"] = listing.label_of(labels, truths)
                columns["correct"] = lambda row: (
                    bool(truths[row] == predicted[row]) if truths[row] >= 0 else None
                )
            listing.save(desk, "predictions", columns, rows)
        listing.table(desk, columns, rows, listing.compare_with(model, masks))
    with right:
        with st.container(border=True):
            if truths is None:
                _shares(predicted[predicted >= 0], names)
            else:
                _scores(confusion(truths, predicted, len(labels)), names, (chosen[0], chosen[1]))
        listing.opened(desk, model, masks)


def _class_filter(name: str, names: Sequence[str]) -> int:
    return settings.choice(
        name,
        t(f"dataset.any_{name}"),
        range(-1, len(names)),
        -1,
        lambda index: t(f"dataset.any_{name}") if index < 0 else names[index],
        label_visibility="collapsed",
        width=150,
    )


def _shares(predicted: np.ndarray, names: Sequence[str]) -> None:
    notices.heading(t("dataset.shares"))
    shares = np.bincount(predicted, minlength=len(names)) / len(predicted)
    best = sorted(np.argsort(-shares)[:MOST_CLASSES_DRAWN])
    drawn = probability_bars([names[index] for index in best], shares[best].tolist())
    figure.show("shares", drawn, description=t("dataset.shares"))
    notices.line(t("dataset.no_labels"), quiet=True)


def _scores(counts: np.ndarray, names: Sequence[str], chosen: tuple[int, int]) -> None:
    right, count = int(np.trace(counts)), int(counts.sum())
    if not count:
        return notices.line(t("dataset.no_labels"), quiet=True)
    most = class_scores(counts)["texts"].max() / count
    results.figure_of_merit(f"{right / count:.1%}", t("dataset.accuracy", right=right, count=count))
    notices.line(t("dataset.majority", share=most), quiet=True)

    def filter_by(*cell: int) -> None:
        label, predicted = (None, None) if cell == chosen else cell
        settings.put(**{"label": label, "class": predicted})

    if len(names) <= MOST_CLASSES_DRAWN:
        figure.show(
            "confusion",
            confusion_matrix(counts, names, language(), chosen if min(chosen) >= 0 else None),
            height=MATRIX_HEIGHT if len(names) <= 4 else 2 * MATRIX_HEIGHT,
            description=t("dataset.confusion"),
            clicked=filter_by,
        )
        notices.line(t("dataset.confusion"), quiet=True)
    return None
