"""What a visitor has that their address cannot hold: their files, and the work done on them."""

from __future__ import annotations

import secrets
import sys
import threading
import zlib
from collections.abc import Mapping
from dataclasses import InitVar, dataclass, field
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

from cachetools import LRUCache

from attn_core import InputError, Trace
from attn_core.analysis.corpus import Survey
from attn_core.tables.formats import Choices
from attn_core.tables.sentences import sentences_of
from attn_core.tables.spreadsheets import fits_a_sheet
from attn_core.tables.table import Dataset, Table, dataset_of, read_table
from attn_core.trace import trace_from

from .. import turns
from . import room
from .actions import Action, new_text
from .watching import Watching

if TYPE_CHECKING:
    from attn_core.models.base import Model

KEPT_SURVEYS = 4  # of one file, by model and mask
_RESULTS = 400  # bytes for each text, in all of them

_desks: WeakValueDictionary[str, Desk] = WeakValueDictionary()  # Streamlit's sessions hold them


@dataclass(eq=False)
class Upload:
    name: str
    content: bytes = field(repr=False)
    choices: Choices = field(default_factory=Choices)
    table: Table | None = None
    dataset: Dataset | None = None
    problem: InputError | None = None
    surveys: LRUCache[Any, Survey] = field(default_factory=lambda: LRUCache(KEPT_SURVEYS))
    cancelled: bool = False
    # After a reconnect, the old socket's batch may still be under way.
    surveying: threading.Lock = field(default_factory=threading.Lock)
    replaces: InitVar[Upload | None] = None

    def __post_init__(self, replaces: Upload | None) -> None:
        content, self.content = self.content, b""  # kept only if there is room
        try:
            room.claim(self, len(content), replaces)
            self.content = content
            with turns.holding(room.reading), turns.aside():
                table = read_table(content, self.name, self.choices)
                room.claim(self, len(content) + _memory_for(table), replaces)
                self.table = table
                self.dataset = dataset_of(table)
        except InputError as error:
            self.problem = error.detached()

    @property
    def texts(self) -> list[str]:
        return self.dataset.texts if self.dataset else []

    @property
    def pairs(self) -> list[str] | None:
        return self.dataset.pairs if self.dataset else None

    def pairs_for(self, model: Model) -> list[str] | None:
        return self.pairs if model.can_judge_pairs else None

    @cached_property
    def fits_a_sheet(self) -> bool:
        return fits_a_sheet(chain.from_iterable(self.dataset.rows if self.dataset else []))

    def read_again(self, **choices: Any) -> Upload:
        if not self.content:
            return self
        again = Upload(self.name, self.content, self.choices._replace(**choices), replaces=self)
        # Another label column needs no new predictions.
        if (again.texts, again.pairs) == (self.texts, self.pairs):
            again.surveys, again.surveying = self.surveys, self.surveying
        return again


def _memory_for(table: Table) -> int:
    cells = sum(map(sys.getsizeof, chain.from_iterable(table.grid.rows)))
    return cells + sum(map(sys.getsizeof, table.grid.rows)) + _RESULTS * len(table.grid.rows)


@dataclass(frozen=True)
class Handed:
    """The parts of the last answer that Streamlit draws."""

    page: str = ""
    parts: Mapping[str, Any] = field(default_factory=dict)

    def on(self, page: str) -> Handed:
        return self if page == self.page else Handed(page)

    def stamp(self, language: str) -> int:
        """Streamlit and the socket each tell the browser theirs. If they differ, it redraws."""
        return zlib.crc32(ascii((self.page, language, sorted(self.parts.items()))).encode())


@dataclass(eq=False)
class Desk:
    name: str = field(default_factory=secrets.token_urlsafe)
    dataset: Upload | None = None
    example: Upload | None = None
    stepped: Upload | None = None  # the File menu's
    sentences: list[str] = field(default_factory=list)
    sentence: int = 1  # which of them is open
    trace: tuple[str, Trace] | None = None  # with its file's name
    problem: InputError | None = None  # with the File menu's last file
    refused: tuple[object, InputError] | None = None  # a model that could not be opened
    drafts: dict[str, str] = field(default_factory=dict)
    watching: Watching | None = None
    handed: Handed = field(default_factory=Handed)

    def __post_init__(self) -> None:
        _desks[self.name] = self

    @staticmethod
    def named(name: str) -> Desk | None:
        return _desks.get(name)

    @property
    def open_file(self) -> Upload | None:
        files = (self.dataset, self.example, self.stepped)
        return next((file for file in files if file and file.texts), None)

    def open_trace(self, name: str, content: bytes) -> bool:
        try:
            with turns.holding(room.reading):
                trace = trace_from(content)
            room.claim(self, trace.nbytes)
            self.trace, self.problem = (name, trace), None
        except InputError as error:
            self.problem = error.detached()
        return self.problem is None

    def step_through(self, file: Upload) -> Action:
        """The sentences of an earlier file stay until this one has been read."""
        self.stepped, self.problem = file, file.problem
        if file.dataset:
            try:
                self.sentences = sentences_of(file.dataset)
            except InputError as error:
                self.problem = error.detached()
        return {} if self.problem else self.go_to(1)

    def go_to(self, sentence: int) -> Action:
        if not self.sentences:
            return {}
        self.sentence = min(max(sentence, 1), len(self.sentences))
        return new_text(self.sentences[self.sentence - 1])
