"""A visitor's file, and what has been made of it."""

from __future__ import annotations

import sys
import threading
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any

from cachetools import LRUCache

from attn_core import InputError, Trace
from attn_core.analysis.corpus import MOST_GROUPS, Survey
from attn_core.picture import Picture, open_picture
from attn_core.tables.formats import Choices
from attn_core.tables.sentences import sentences_of
from attn_core.tables.spreadsheets import fits_a_sheet
from attn_core.tables.table import Dataset, Table, dataset_of, read_table
from attn_core.trace import TRACE_SUFFIX, trace_from

if TYPE_CHECKING:
    from attn_core.models.base import Model

KEPT_SURVEYS = 20  # of one file, by model and change. One that has words counts as five
_RESULTS = 400  # bytes for each text, in all of them


@dataclass(eq=False)
class Upload:
    name: str
    content: bytes = field(repr=False)
    choices: Choices | None = None  # how it was read. None: not yet
    table: Table | None = None
    dataset: Dataset | None = None
    trace: Trace | None = None
    problem: InputError | None = None
    surveys: LRUCache[Any, Survey] = field(
        default_factory=lambda: LRUCache(KEPT_SURVEYS, lambda each: 1 + 4 * each.has_words)
    )
    # Another tab's batch may be under way, or after a reconnect the old socket's.
    surveying: threading.Lock = field(default_factory=threading.Lock)

    def read(self, choices: Choices) -> Upload:
        """A new one, since another tab may still be showing this."""
        made = Upload(self.name, self.content, choices)
        try:
            if is_trace(self.name):
                made.trace = trace_from(self.content)
            else:
                made.table = read_table(self.content, self.name, choices)
                made.dataset = dataset_of(made.table)
        except InputError as error:
            made.problem = error.detached()
        # Another label column needs no new predictions.
        if (made.texts, made.pairs) == (self.texts, self.pairs):
            made.surveys, made.surveying = self.surveys, self.surveying
        return made

    @cached_property
    def picture(self) -> Picture | InputError:
        try:
            return open_picture(self.content)
        except InputError as error:
            return error.detached()

    @cached_property
    def size(self) -> int:
        """Bytes of memory, with the results that its texts will get."""
        rows = self.table.grid.rows if self.table else []
        cells = sum(map(sys.getsizeof, chain(rows, chain.from_iterable(rows))))
        maps = self.trace.nbytes if self.trace else 0
        return len(self.content) + cells + _RESULTS * len(rows) + maps

    @property
    def texts(self) -> list[str]:
        return self.dataset.texts if self.dataset else []

    @property
    def pairs(self) -> list[str] | None:
        return self.dataset.pairs if self.dataset else None

    def pairs_for(self, model: Model) -> list[str] | None:
        return self.pairs if model.can_judge_pairs else None

    @cached_property
    def sentences(self) -> list[str]:
        """Raises if there are too many."""
        return sentences_of(self.dataset) if self.dataset else []

    @cached_property
    def groupings(self) -> dict[int, str]:
        """The columns that could split the texts into a few groups, by their index."""
        if not (found := self.dataset):
            return {}
        return {
            at: name
            for at, name in enumerate(found.table.columns)
            if name != found.text_column and 1 < len(set(found.cells(at))) <= MOST_GROUPS
        }

    @cached_property
    def fits_a_sheet(self) -> bool:
        return fits_a_sheet(chain.from_iterable(self.dataset.rows if self.dataset else []))


def is_trace(name: str) -> bool:
    return name.lower().endswith(TRACE_SUFFIX)
