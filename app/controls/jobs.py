"""Experiments that take many runs: they show their progress, can be cancelled, and are kept."""

from __future__ import annotations

from collections.abc import Callable, Generator
from typing import TYPE_CHECKING, Any, TypeVar

from attn_core import InputError, Trace
from attn_core.analysis.metric import support

from .. import turns
from ..nodes import Node, Part
from ..runs import Run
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


def job(
    run: Run,
    slot: str,
    what: object,
    work: Callable[[Model, dict[str, Any]], T],
    top: Node,
    cancel: Action | None,
) -> Generator[tuple[str, Part], None, T | None]:
    """Returns the result of `work` on the run's model and keywords.

    Meanwhile, and if it is refused, it fills the slot below `top`. `what` tells it from other jobs
    on the same run. One without `cancel` is too short to show its progress.
    """
    key = [slot, dict(run.options), what]
    if cancel and not run.models.studied(run.model, run.text, key):
        stop = fields.button(t("dataset.cancel"), cancel)
        yield slot, stack(top, row(progress(t("job.working")), stop))
    try:
        return run.models.study(run.model, run.text, key, lambda model: work(model, run.keywords))
    except InputError as error:
        yield slot, stack(top, refusal(error))
        return None
