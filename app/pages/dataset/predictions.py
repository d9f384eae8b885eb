"""Each text's class, and with labels, how often it is right."""

from collections.abc import Sequence

import numpy as np

from attn_core.analysis.corpus import Survey, class_scores, confusion
from attn_core.drawings.bars import probability_bars
from attn_core.drawings.dataset import confusion_matrix

from ...controls import fields, results
from ...controls.figures import figure
from ...controls.layout import caption, card, heading, stack
from ...controls.nodes import Field, Node, Parts
from ...state import actions
from ...state.actions import Action
from ...state.request import Request
from ...strings import language, t
from .listing import Cell, Listing, label_of, share_of
from .opened import opened
from .surveys import run_of

MATRIX_HEIGHT = 270
MOST_CLASSES_DRAWN = 40


def parts(listing: Listing, survey: Survey, truths: np.ndarray | None) -> Parts:
    request, predicted, labels = listing.request, survey.predictions, survey.labels
    names = [results.label_name(label) for label in labels]
    cells: dict[str, Cell] = {
        "prediction": label_of(labels, predicted),
        "probability": share_of(survey.probabilities),
        "top_words": survey.top_words.__getitem__,
    }
    of_class, of_label = (_filter(request, name, names) for name in ("class", "label"))
    rows = np.flatnonzero(predicted >= 0 if of_class.value < 0 else predicted == of_class.value)
    if truths is None:
        yield from listing.table("predictions", cells, rows, of_class)
        summary = _shares(predicted[predicted >= 0], names, run_of(survey))
    else:
        rows = rows if of_label.value < 0 else rows[truths[rows] == of_label.value]
        mistakes = fields.switch(request, "mistakes_first", t("dataset.mistakes_first"), True)
        if mistakes.value:
            wrong = (truths[rows] >= 0) & (truths[rows] != predicted[rows])
            rows = rows[np.argsort(-survey.probabilities[rows] * wrong, kind="stable")]
        cells["label"] = listing.true_label(labels, truths)
        cells["correct"] = lambda at: bool(truths[at] == predicted[at]) if truths[at] >= 0 else None
        yield from listing.table("predictions", cells, rows, of_class, of_label, mistakes)
        counts = confusion(truths, predicted, len(labels))
        summary = _scores(counts, names, (of_label.value, of_class.value), run_of(survey))
    yield "summary", stack(card("summary", summary), opened(listing))


def _filter(request: Request, name: str, names: Sequence[str]) -> Field[int]:
    titles = {-1: t(f"dataset.any_{name}")} | dict(enumerate(names))
    return fields.choice(request, name, titles[-1], list(titles), -1, titles.__getitem__)


def _shares(predicted: np.ndarray, names: Sequence[str], run: str) -> list[Node]:
    shares = np.bincount(predicted, minlength=len(names)) / len(predicted)
    best = sorted(np.argsort(-shares)[:MOST_CLASSES_DRAWN])
    drawn = probability_bars([names[index] for index in best], shares[best].tolist())
    title = t("dataset.shares")
    return [heading(title), figure("shares", drawn, title, of=run), caption(t("dataset.no_labels"))]


def _scores(
    counts: np.ndarray, names: Sequence[str], chosen: tuple[int, int], run: str
) -> list[Node]:
    right, count = int(np.trace(counts)), int(counts.sum())
    if not count:
        return [caption(t("dataset.no_labels"))]
    most = class_scores(counts)["texts"].max() / count
    shown = [
        results.headline(f"{right / count:.1%}", t("dataset.accuracy", right=right, count=count)),
        caption(t("dataset.majority", share=most)),
    ]

    def filtering(*cell: int) -> Action:
        label, predicted = (None, None) if cell == chosen else cell
        return actions.put({"label": label, "class": predicted})

    if len(names) <= MOST_CLASSES_DRAWN:
        drawn = confusion_matrix(counts, names, language(), chosen if min(chosen) >= 0 else None)
        height, about = MATRIX_HEIGHT * (1 + (len(names) > 4)), t("dataset.confusion")
        shown += [
            figure("confusion", drawn, about, height=height, clicked=filtering, of=run),
            caption(about),
        ]
    return shown
