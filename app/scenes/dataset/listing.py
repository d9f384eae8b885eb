"""A table of the file's texts: its filter, its downloads, and the text that a click opens."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import PurePath
from typing import Any

import numpy as np

from attn_core.tables.sentences import one_line
from attn_core.trace.slices import received_by_words

from ...controls import fields, results
from ...controls.figures import downloads
from ...controls.layout import aside, card, notice, row
from ...models import Models
from ...nodes import Column, Node, Parts, Table
from ...state import actions
from ...state.actions import Action
from ...state.desk import Upload
from ...state.request import Request
from ...strings import t

MOST_SHOWN, LONGEST_SHOWN = 5000, 500  # rows, and characters of a text
TABLE_HEIGHT = 520
_PAGES = ("overview", "compare", "steps", "classify", "heads")
_NAMES_A_CLASS = ("prediction", "label", "first", "second")

Cell = Callable[[int], Any]  # a text's cell in one column, by the text's index


@dataclass(frozen=True)
class Listing:
    request: Request
    models: Models
    model: str
    upload: Upload
    masks: Sequence[str]

    @property
    def pairs(self) -> list[str] | None:
        return self.upload.pairs_for(self.models[self.model])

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
            return actions.new_text(one_line(texts[at]), row=at, **pair)

        shown = rows[:MOST_SHOWN].tolist()
        beginnings = [texts[at][:LONGEST_SHOWN] for at in shown]
        columns = {"text": Column(t("dataset.text"), beginnings, width=330)}
        columns |= {each: _column(each, list(map(cell, shown))) for each, cell in cells.items()}
        yield "table", Table(columns, opening, TABLE_HEIGHT)
        counted = "dataset.shown" if len(rows) > len(shown) else "dataset.rows"
        yield "count", aside(t(counted, shown=len(shown), count=len(rows)))

    def _other_columns(self) -> Iterator[tuple[str, Cell]]:
        """Such as an id, by which a download can be joined to the file."""
        if found := self.upload.dataset:
            shown = found.text_column, found.label_column, self.pairs and found.table.pair_column
            for column, name in enumerate(found.table.columns):
                if name not in shown:
                    yield name, partial(found.cell, column)

    def opened(self) -> Node:
        """The clicked text under each mask, and the way to the other pages."""
        texts = self.upload.texts
        if (number := self.request.number("row", -1, len(texts) - 1, -1)) < 0:
            return notice(t("dataset.click"))
        pair = (self.pairs and self.pairs[number].strip()) or None
        changes = [{"pair": pair} | ({} if m == "own" else {"mask": m}) for m in self.masks]
        traces, parts = self.models.run_each(self.model, texts[number], changes), []
        for index, (trace, mask) in enumerate(zip(traces, self.masks, strict=True)):
            parts += [aside(mask)] * (len(traces) > 1)
            parts.append(results.outcome(trace.prediction, traces[0].prediction if index else None))
            parts.append(results.tinted_words(*received_by_words(trace)))
        links = [fields.button(t(f"page.{page}"), self._going(page), "plain") for page in _PAGES]
        return card("opened", parts, row(t("dataset.open_in"), links))

    def _going(self, page: str) -> Action:
        if page != "compare":
            return actions.go(page)
        chosen: dict[str, object] = {f"mask{n}": mask for n, mask in enumerate(self.masks, start=1)}
        chosen |= {"model": self.model, "panels": 2} if len(chosen) > 1 else {"model": self.model}
        return actions.go(page) | actions.START_OVER | actions.put(chosen)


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
    return lambda at: round(float(shares[at]), 4)
