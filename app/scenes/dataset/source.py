"""The page's file: getting it, and matching its labels with the model's."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from attn_core.assets import ASSETS
from attn_core.tables import account
from attn_core.tables.labels import match_labels
from attn_core.tables.table import Dataset

from ...controls import fields, files, results
from ...controls.layout import aside, heading, line, notice, stack
from ...nodes import Node, Parts, el
from ...state import actions
from ...state.actions import Action
from ...state.desk import Desk, Upload
from ...state.request import Request
from ...strings import language, t

MOST_LABELS_BY_HAND = 24
UNSCORED = "-"
_EXAMPLE = ASSETS / "example-reviews.csv"
_ABOUT_ONE_FILE = ("row", "class", "label", *(f"match{n}" for n in range(MOST_LABELS_BY_HAND)))


def current(request: Request, desk: Desk) -> Upload | None:
    if not request.flag("example"):
        return desk.dataset
    desk.example = desk.example or Upload(_EXAMPLE.name, _EXAMPLE.read_bytes())
    return desk.example


def other_file(example: bool = False) -> Action:
    return actions.put(dict.fromkeys(_ABOUT_ONE_FILE) | {"example": 1 if example else None})


def invitation() -> Parts:
    yield "uploader", "open"
    yield (
        "forms",
        stack(line(t("dataset.forms")), aside(f"{files.limits()} {t('dataset.private')}")),
    )
    example = stack(
        heading(t("dataset.example.title")),
        line(t("dataset.example.about")),
        el("div", fields.button(t("dataset.example"), other_file(example=True), "primary")),
        aside(t("dataset.train")),
        el("pre.command", "attn-lab train reviews.csv --out my-model"),
    )
    yield "example", example


class Matching:
    """`truths` holds each text's true label as an index of the model's, -1 where it has none."""

    def __init__(self, request: Request, dataset: Dataset, known: Sequence[str]) -> None:
        counts = Counter(filter(None, dataset.labels))
        matched, menus = match_labels(counts, known), []
        names = {label: results.label_name(label) for label in known}
        names[UNSCORED] = t("dataset.unscored")
        for number, (ours, count) in enumerate(sorted(counts.most_common(MOST_LABELS_BY_HAND))):
            found, title = matched[ours] or UNSCORED, f"{ours} ({count:,}) →"
            menu = fields.choice(
                request, f"match{number}", title, list(names), found, names.__getitem__
            )
            matched[ours] = None if menu.value == UNSCORED else menu.value
            menus.append(fields.labelled(title, menu))
        self.menu = fields.menu("labels", t("dataset.labels"), stack(menus)) if menus else None

        said = " ".join(account.matching(dataset, matched, language())) if counts else ""
        self.account: Node | None = None
        if None in matched.values():
            self.account = notice(f"{said} {t('dataset.labels.cure')}", "warning")
        elif counts:
            self.account = aside(said + f" {t('dataset.example.made')}" * request.flag("example"))
        numbers = {ours: known.index(theirs) for ours, theirs in matched.items() if theirs}
        truths = np.array([numbers.get(label or "", -1) for label in dataset.labels])
        self.truths = truths if numbers else None
