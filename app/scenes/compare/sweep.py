"""One panel's mask, tried in a few layers at a time."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from attn_core.analysis.links import over_layers
from attn_core.analysis.sweep import Trial
from attn_core.drawings import experiments

from ...controls import fields, jobs
from ...controls.figures import figure
from ...controls.layout import aside, heading, row, stack
from ...models import YOURS
from ...nodes import Parts
from ...runs import Run
from ...state import actions
from ...state.request import Request
from ...strings import language, t
from .panel import Panel

if TYPE_CHECKING:
    import pandas as pd

    from attn_core.models.base import Model

_CLOSE = actions.forget("sweep")


def parts(request: Request, run: Run, name: str, panels: Sequence[Panel]) -> Parts:
    panel = next((each for each in panels if str(each.number) == request.get("sweep")), None)
    if panel is None or panel.problem:
        return
    heads = panel.confines.heads or None
    layers = panel.model.maps[name].layers
    window = fields.number(request, "window", t("sweep.window"), range(1, layers + 1), 1)
    title = heading(t("sweep.title", number=panel.number), str(panel.mask)[:80])
    top = row(title, layers > 1 and window, fields.button(t("job.close"), _CLOSE, "plain"))

    def work(model: Model, options: dict[str, Any]) -> pd.DataFrame:
        trial = Trial(model, run.text, **options)
        return over_layers(trial, name, panel.mask, window.value, heads, jobs.report)

    what, cancel = [name, str(panel.mask), window.value, heads], run.model == YOURS and _CLOSE
    frame = yield from jobs.job(run, "sweep", what, work, top, cancel or None)
    if frame is not None:
        bars = figure("sweep", experiments.layer_bars(frame, language()), t("sweep.start"))
        about = experiments.metric_in_words(frame, language()) + t("sweep.about")
        yield "sweep", stack(top, bars, aside(about))
