"""Experiments that take many runs: they show their progress, can be cancelled, and are kept."""

from __future__ import annotations

from collections.abc import Callable, Generator
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from attn_core import InputError, Trace
from attn_core.analysis.metric import support

from .. import turns
from ..models import Models
from ..nodes import Node, Part
from ..state.actions import Action
from ..strings import t
from . import fields
from .layout import progress, refusal, row, stack

if TYPE_CHECKING:
    from attn_core.models.base import Model

T = TypeVar("T")


def can_measure(model: Model, trace: Trace) -> bool:
    return model.can_intervene and support(trace.prediction, trace.prediction) is not None


def report(done: int, runs: int) -> None:
    turns.report(done / runs)


class Subject(NamedTuple):
    """What an experiment is about. `options` are for `run`."""

    models: Models
    model: str
    text: str
    map_name: str
    options: dict[str, Any]

    def job(
        self,
        slot: str,
        what: object,
        work: Callable[[Model, dict[str, Any]], T],
        top: Node,
        cancel: Action | None,
    ) -> Generator[tuple[str, Part], None, T | None]:
        """Returns its result. Meanwhile, and if it is refused, it fills the slot below `top`.

        `what` tells it from other jobs. One without `cancel` is too short to show its progress.
        """
        key, asked = [slot, self.map_name, self.options, what], self.models.inputs(self.model)
        if cancel and not self.models.studied(self.model, self.text, key):
            stop = fields.button(t("dataset.cancel"), cancel)
            yield slot, stack(top, row(progress(t("job.working")), stop))
        try:
            return self.models.study(
                self.model, self.text, key, lambda model: work(model, asked | self.options)
            )
        except InputError as error:
            yield slot, stack(top, refusal(error))
            return None
