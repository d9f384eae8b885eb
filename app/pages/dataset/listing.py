"""A table of the file's texts: its filter, its downloads, and the text that a click opens."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePath
from typing import Any, Self

import numpy as np

from attn_core.tables.sentences import one_line

from ...controls import fields, results
from ...controls.figures import downloads
from ...controls.layout import caption, row
from ...controls.nodes import Column, Parts, Table
from ...state import actions
from ...state.actions import Action
from ...state.models import Models
from ...state.request import Request
from ...state.run import Run
from ...state.upload import Upload
from ...strings import t
from .changes import Change

MOST_SHOWN, LONGEST_SHOWN = 5000, 500  # rows, and characters of a text
TABLE_HEIGHT = 520
_LEADING = ("correct", "prediction", "first", "second")
_NAMES_A_CLASS = ("prediction", "label", "first", "second")

Cell = Callable[[int], Any]  # a text's cell in one column, by the text's index


@dataclass(frozen=True, eq=False)
class Variant:
    """One way to run the file."""

    model: str
    change: Change
    title: str  # the change's, which no other change has
    options: Mapping[str, Any]


@dataclass(frozen=True)
class Listing:
    request: Request
    models: Models
    upload: Upload
    variants: Sequence[Variant]
    several_models: bool

    @property
    def pairs(self) -> list[str] | None:
        read = (self.upload.pairs_for(self.models[each.model]) for each in self.variants)
        return next(filter(None, read), None)

    def only(self, *variants: Variant) -> Self:
        return replace(self, variants=variants)

    def name_of(self, variant: Variant) -> str:
        return f"{self.models.title(variant.model)} · " * self.several_models + variant.title

    def runs(self, number: int) -> list[Run]:
        """One text in each variant."""

        def run(variant: Variant) -> Run:
            pairs = self.upload.pairs_for(self.models[variant.model])
            options = {"pair": (pairs and pairs[number].strip()) or None, **variant.options}
            return Run(self.models, variant.model, self.upload.texts[number], options)

        return list(map(run, self.variants))

    def table(self, name: str, cells: Mapping[str, Cell], rows: np.ndarray, *filters: Any) -> Parts:
        """Of the `rows` whose text holds what the visitor looks for. A download has them all."""
        texts, wanted = self.upload.texts, self.request.get("find").casefold()
        rows = (
            rows[[wanted in texts[at].casefold() for at in rows]] if wanted and len(rows) else rows
        )
        cells = {"pair": self.pairs.__getitem__, **cells} if self.pairs else cells
        saved = {"text": texts.__getitem__, **cells}
        saved |= {f"file_{n}" if n in saved else n: cell for n, cell in self._other_columns()}
        saving = downloads(
            f"{PurePath(self.upload.name).stem}-{name}",
            list(saved),
            lambda: ([cell(at) for cell in saved.values()] for at in rows),
            self.upload.fits_a_sheet,
        )
        yield "filters", row(fields.text_box("find", t("dataset.find")), filters, saving)

        def opening(number: int) -> Action:
            at = shown[number]
            pair = {"pair": one_line(self.pairs[at])} if self.pairs else {}
            return actions.new_text(one_line(texts[at]), row=at, **pair) | actions.reveal("opened")

        shown = rows[:MOST_SHOWN].tolist()
        beginnings = [texts[at][:LONGEST_SHOWN] for at in shown]
        columns = {each: _column(each, list(map(cell, shown))) for each, cell in cells.items()}
        # The answers lead, since a phone has room for little more than one column of texts.
        leading = {each: columns[each] for each in _LEADING if each in columns}
        columns = leading | {"text": Column(t("dataset.text"), beginnings, width=330)} | columns
        yield "table", Table(columns, opening, TABLE_HEIGHT)
        counted = "dataset.shown" if len(rows) > len(shown) else "dataset.rows"
        yield "count", caption(t(counted, shown=len(shown), count=len(rows)))

    def true_label(self, labels: Sequence[str], truths: np.ndarray) -> Cell:
        """In the model's words, or where it has none, in the file's."""
        matched, dataset = label_of(labels, truths), self.upload.dataset
        return lambda at: matched(at) or (dataset and dataset.labels[at])

    def _other_columns(self) -> Iterator[tuple[str, Cell]]:
        """As the file has them: an id, or its own labels, which the model may not know."""
        if found := self.upload.dataset:
            shown = found.text_column, self.pairs and found.table.pair_column
            for column, name in enumerate(found.table.columns):
                if name not in shown:
                    yield name, partial(found.cell, column)


def _column(name: str, cells: list[Any]) -> Column:
    title = t(f"dataset.column.{name}")
    if name.endswith("probability"):
        return Column(title, [100 * share for share in cells], "%.1f%%", bar=True, width=120)
    if name == "pair":
        return Column(title, [cell[:LONGEST_SHOWN] for cell in cells], width=260)
    if name in _NAMES_A_CLASS:
        names = {label: results.label_name(label) for label in set(cells) if label}
        return Column(title, list(map(names.get, cells)))
    return Column(
        title, list(map({True: "✓", False: "✗"}.get, cells)) if name == "correct" else cells
    )


def label_of(labels: Sequence[str], numbers: np.ndarray) -> Callable[[int], str | None]:
    return lambda at: labels[numbers[at]] if numbers[at] >= 0 else None


def share_of(shares: np.ndarray) -> Callable[[int], float]:
    return lambda at: round(float(shares[at]), 6)  # fine enough to be rounded again, to 0.1 %
