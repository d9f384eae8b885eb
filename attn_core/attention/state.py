"""The state of one run: what it changes, what it saw, and how far it has read."""

import copy
from collections.abc import Sequence
from typing import Any, TypeVar

from torch import Tensor

from ..intervention import Intervention
from ..intervention.edits import Edit
from .effects import check_has_effect

Key = TypeVar("Key")


class RunState:
    """One intervention holds for the whole batch. Of several, each row has its own."""

    def __init__(self, *interventions: Intervention, detail: bool | frozenset[str] = False) -> None:
        self.interventions = interventions or (Intervention(),)
        self.mode = self.interventions[0].mode  # the rows of a batch share it
        self.detail = detail  # which values between the maps to keep: all, or these
        self.built_in: tuple[Edit, ...] = ()  # that the network was trained under. They act first
        self._edits: dict[str | None, list[tuple[slice, Edit]]] = {}
        for row, intervention in enumerate(interventions):
            rows = slice(row, row + 1) if len(interventions) > 1 else slice(None)
            for edit in intervention.edits:
                check_has_effect(edit.what)
                self._edits.setdefault(edit.what.stage, []).append((rows, edit))

        # Keyed by (map, layer). A site that runs again, as in decoding, replaces its record.
        self.weights: dict[tuple[str, int], Tensor] = {}
        self.allowed: dict[tuple[str, int], Tensor] = {}
        self.values: dict[tuple[str, int, str], Tensor] = {}
        self.centres: dict[str, Tensor] = {}  # local attention's p, by map
        # In place of weights and allowed, for a long text: what each pass scored.
        self.scorings: dict[tuple[str, int], list[Any]] | None = None

        # While a model writes, a pass reads only the tokens from `start` on. What its layers
        # need of the earlier ones, they keep in `cache`.
        self.start = 0
        self.cache: dict[Any, Any] | None = None
        # A language model's. Position -1 is the prompt's last token, whatever follows it.
        self.prompt_length: int | None = None

    def positions(self, count: int) -> slice:
        """Of the `count` tokens that this pass reads."""
        return slice(self.start, self.start + count)

    def further(self, rows: int) -> "RunState":
        """For a block of queries that begins so many rows down. Its records are its own."""
        block = copy.copy(self)
        block.start, block.detail, block.weights, block.allowed = self.start + rows, False, {}, {}
        return block

    def edits(self, name: str, layer: int, stage: str) -> list[tuple[slice, Edit]]:
        """Those that act on this value, each with its rows of the batch."""
        built_in = [(slice(None), edit) for edit in self.built_in if edit.what.stage == stage]
        edits = built_in + self._edits.get(stage, [])
        return [each for each in edits if each[1].where.reaches(name, layer)]

    def note(self, name: str, layer: int, **values: Tensor) -> None:
        for stage, value in values.items() if self.detail else ():
            if self.detail is True or stage in (self.detail or ()):
                self.values[name, layer, stage] = value

    def only(self, rows: Sequence[int]) -> "RunState":
        """To go on with these rows of the batch. They keep their records."""
        if len(rows) == len(self.interventions):
            return self

        def kept(records: dict[Key, Tensor]) -> dict[Key, Tensor]:
            return {key: each[rows] if len(each) > 1 else each for key, each in records.items()}

        part = RunState(*(self.interventions[row] for row in rows), detail=self.detail)
        part.weights, part.allowed = kept(self.weights), kept(self.allowed)
        part.values, part.centres = kept(self.values), kept(self.centres)
        part.prompt_length = self.prompt_length
        return part
