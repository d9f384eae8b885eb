"""Experiments that take many runs: they show their progress, can be cancelled, and are kept.

One that another request interrupts goes on where it was, if that asks for it too.
"""

from __future__ import annotations

from collections.abc import Callable, Generator
from typing import TYPE_CHECKING, Any, TypeVar

from attn_core import InputError, Trace
from attn_core.analysis.metric import support

from ..shared import resumable
from ..state.actions import Action
from ..state.run import Run
from ..strings import t
from . import fields
from .layout import progress, refusal, row, stack
from .nodes import Node, Part

if TYPE_CHECKING:
    from attn_core.models.base import Model

T = TypeVar("T")


def can_measure(model: Model, trace: Trace) -> bool:
    return model.can_intervene and support(trace.prediction, trace.prediction) is not None


def report(done: int, runs: int) -> None:
    resumable.report(done / runs)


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
    models, key = run.models, [slot, run.keywords, what]

    def study() -> T:
        return models.study(run.model, run.text, key, lambda model: work(model, run.keywords))

    try:
        if not cancel or models.studied(run.model, run.text, key):
            return study()
        stop = fields.button(t("cancel"), cancel)
        yield slot, stack(top, row(progress(t("job.working")), stop))
        return resumable.result(models.key(run.model, run.text, key), study)
    except InputError as error:
        yield slot, stack(top, refusal(error))
        return None
