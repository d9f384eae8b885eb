"""Each model under each change: the table, its chart, and the flips of one row."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import PurePath

import numpy as np

from attn_core.analysis.corpus import Survey
from attn_core.drawings.intervals import intervals

from ...controls import fields
from ...controls.figures import download_buttons, figure
from ...controls.layout import caption, card, heading, line, row
from ...controls.nodes import Field, Node, Parts, el
from ...state import actions
from ...state.request import Request
from ...state.upload import Upload
from ...strings import language, t
from . import flips
from .listing import Listing, Variant

NONE = "none"


def split_by(request: Request, upload: Upload) -> Field[list[str] | None]:
    """Each text's group, by one of the file's columns that has a few values."""
    columns = upload.groupings
    names = {NONE: t("dataset.by.none")} | {
        str(at): t("dataset.by.column", name=name) for at, name in columns.items()
    }
    chosen = fields.choice(
        request,
        "by",
        t("dataset.by"),
        list(names),
        NONE,
        names.__getitem__,
        actions.forget("group"),
    )
    groups = (
        upload.dataset.cells(int(chosen.value)) if upload.dataset and chosen.value != NONE else None
    )
    return Field(groups, chosen.node if columns else None)


def parts(
    listing: Listing,
    surveys: Sequence[Survey],
    truths: Mapping[str, np.ndarray | None],
    groups: list[str] | None,
) -> Parts:
    """There is a survey for each of the listing's variants, and there are truths for each model."""
    from attn_core.analysis.comparison import report  # imports SciPy
    from attn_core.analysis.comparison.table import ALL, Entry, flipped, table

    request, found = listing.request, dict(zip(listing.variants, surveys, strict=True))
    entries = {
        model: Entry({it.title: [found[it]] for it in found if it.model == model}, labels)
        for model, labels in truths.items()
    }
    titled = {listing.models.title(model): entry for model, entry in entries.items()}
    frame, variants = report.described(table(titled, groups), language()), list(listing.variants)
    groups_shown = list(dict.fromkeys(frame["group"])) if groups else [ALL]
    opened = request.number("flips", 1, len(variants) - 1, 1)
    group = request.number("group", 0, len(groups_shown) - 1, 0)

    header, rows = report.readable(frame, language())
    saving = download_buttons(
        f"{PurePath(listing.upload.name).stem}-comparison",
        report.SUFFIXES,
        partial(report.table_bytes, frame, language=language()),
    )
    scored = "accuracy" in frame and frame["accuracy"].notna().any()
    chart = scored and intervals(*report.charted(frame, language()), language())
    yield (
        "comparison",
        card(
            "comparison",
            el("div.summary", line(frame.attrs["summary"])),
            _table(header, rows, len(variants), (group, opened)),
            len(variants) > 1 and caption(t("dataset.flips.open")),
            row(caption(report.notes(frame, language())), saving),
            chart and heading(t("dataset.intervals")),
            chart and figure("intervals", chart, t("dataset.intervals")),
        ),
    )

    if len(variants) < 2:
        return
    ours = variants[opened]
    theirs = _baseline(variants, ours)
    changed = flipped(entries[ours.model], ours.title, entries[theirs.model])[0]
    counted = np.min([each.predictions for each in surveys], axis=0) >= 0
    if groups and group:
        counted &= np.array(groups) == groups_shown[group]
    two = listing.only(theirs, ours)
    named = groups_shown[group] if group else None
    yield from flips.parts(
        two, (found[theirs], found[ours]), changed, counted, truths[theirs.model], named
    )


def _baseline(variants: Sequence[Variant], variant: Variant) -> Variant:
    """Its model's first, or if it is that, the first model's."""
    first = next(each for each in variants if each.model == variant.model)
    return variants[0] if first is variant else first


def _table(header: list[str], rows: list[list[str]], size: int, opened: tuple[int, int]) -> Node:
    """It has `size` rows for each group."""
    several = len({model for model, *_ in rows}) > 1

    def shown(at: int, cells: list[str]) -> Node:
        group, number = divmod(at, size)
        action = actions.put({"flips": number, "group": group or None, "row": None})
        is_open, (model, change, *others) = str((group, number) == opened).lower(), cells
        opening = action | actions.reveal("flips")
        name = fields.button(change, opening, "plain", aria_pressed=is_open) if number else change
        names = several and el("td.name", model), el("td.name", name)
        return el("tr", names, [el("td", cell) for cell in others], data_open=is_open)

    titles = [el("th.name" if at < 2 else "th", it, scope="col") for at, it in enumerate(header)]
    head = el("thead", el("tr", titles if several else titles[1:]))
    body = el("tbody", [shown(at, cells) for at, cells in enumerate(rows)])
    return el("div.scores", el("table", head, body), key="scores")
