"""The page's file: getting it, and matching its labels with the model's."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from attn_core.tables import account
from attn_core.tables.labels import match_labels
from attn_core.tables.table import Dataset

from ...controls import fields, files, results
from ...controls.layout import caption, card, columns, heading, line, notice, row, stack
from ...controls.nodes import Node, el
from ...state import actions
from ...state.request import MATCHES, Request
from ...state.session import Session
from ...state.upload import Upload
from ...strings import language, t

UNSCORED = "-"


def top(request: Request, session: Session, upload: Upload | None) -> Node:
    """The title, and the way to a file: wide open while there is none."""
    title = heading(t("dataset.title"), t("dataset.subtitle"))
    chooser = files.chooser(session, t("dataset.upload"), folders=True)
    if upload:
        another = fields.menu("another", t("dataset.another"), chooser)
        close = fields.button(t("file.close"), files.CLOSE, "plain")
        return row(title, el("div.row.end", another, close))
    trying = actions.put(files.CLOSE["put"] | {"example": 1})
    example = card(
        "example",
        heading(t("dataset.example.title")),
        line(t("dataset.example.about")),
        el("div", fields.button(t("dataset.example"), trying, "primary")),
        caption(t("dataset.train")),
        el("pre.command", "attn-lab train reviews.csv --out my-model"),
    )
    yours = card("yours", heading(t("dataset.yours")), line(t("dataset.forms")), chooser)
    missing = request.get("file") and files.gone(request.get("file"))
    return stack(title, missing, columns(yours, example))


class Matching:
    """`truths` holds each text's true label as an index of the model's, -1 where it has none."""

    def __init__(
        self, request: Request, dataset: Dataset, known: Sequence[str], model: str = ""
    ) -> None:
        """The account begins with the `model`'s title, where there are two."""
        counts = Counter(filter(None, dataset.labels))
        matched, menus = match_labels(counts, known, doubt=dataset.labels_in_doubt), []
        names = {label: results.label_name(label) for label in known}
        names[UNSCORED] = t("dataset.unscored")
        commonest = sorted(counts.most_common(len(MATCHES)))
        for name, (ours, count) in zip(MATCHES, commonest, strict=False):
            found, title = matched[ours] or UNSCORED, f"{ours} ({count:,}) →"
            if chosen := request.get(name):  # perhaps in another model's spelling
                found = match_labels([chosen], known)[chosen] or found
            menu = fields.choice(request, name, title, list(names), found, names.__getitem__)
            matched[ours] = None if menu.value == UNSCORED else menu.value
            menus.append(fields.labelled(title, menu))
        self.menu = fields.menu("labels", t("dataset.labels"), stack(menus)) if menus else None

        said = " ".join(account.matching(dataset, matched, language())) if counts else ""
        said = f"{model}{t('dataset.colon')}{said}" if model else said
        self.account: Node | None = None
        if None in matched.values():
            self.account = notice(f"{said} {t('dataset.labels.cure')}", "warning")
        elif counts:
            self.account = caption(said + f" {t('dataset.example.made')}" * request.flag("example"))
        numbers = {ours: known.index(theirs) for ours, theirs in matched.items() if theirs}
        truths = np.array([numbers.get(label or "", -1) for label in dataset.labels])
        self.truths = truths if numbers else None
