"""One panel's run, with its changes in a few layers at a time."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from attn_core.analysis.links import over_layers
from attn_core.analysis.sweep import Trial
from attn_core.drawings import experiments
from attn_core.intervention.options import CONFINED

from ...controls import fields, jobs, results
from ...controls.figures import figure
from ...controls.layout import caption, heading, notice, row, stack
from ...controls.nodes import Node, Parts
from ...state import actions
from ...state.models import is_yours
from ...state.run import Run
from ...strings import language, t
from .panel import Panel

if TYPE_CHECKING:
    import pandas as pd

    from attn_core.models.base import Model

_CLOSE = actions.forget("sweep")
_CONFINED = (*CONFINED, "seed", "layers", "heads")


def parts(panel: Panel) -> Parts:
    """For the slot `sweep`."""
    name, heads = panel.map_name, panel.confines.heads or None
    layers = panel.model.maps[name].layers
    window = fields.number(panel.request, "window", t("sweep.window"), range(1, layers + 1), 1)
    changes = _swept(panel)
    title = heading(t("sweep.title", number=panel.number), " · ".join(changes))
    top = row(title, layers > 1 and window, fields.button(t("job.close"), _CLOSE, "plain"))
    if not changes:
        yield "sweep", stack(top, notice(t("sweep.nothing")), key="sweep")
        return
    rest = _without_confined(panel.run, name)
    kept = panel.model.checked(rest.text, **rest.keywords)[1].edits
    edits = panel.model.intervention(**panel.options).edits
    whats = [edit.what for edit in edits if edit.where.map == name and edit not in kept]

    def work(model: Model, options: dict[str, Any]) -> pd.DataFrame:
        trial = Trial(model, rest.text, **options)
        return over_layers(trial, name, whats, window.value, heads, jobs.report)

    what, cancel = [name, repr(whats), window.value, heads], is_yours(rest.model) and _CLOSE
    frame = yield from jobs.job(rest, "sweep", what, work, stack(top, key="sweep"), cancel or None)
    if frame is not None:
        yield "sweep", stack(top, _found(panel, with_label_names(frame)), key="sweep")


def with_label_names(frame: pd.DataFrame) -> pd.DataFrame:
    """So that its captions name the classes as the panels do."""
    named = frame.copy(deep=False)
    named.attrs = {**frame.attrs, "names": tuple(map(results.label_name, frame.attrs["names"]))}
    return named


def _swept(panel: Panel) -> list[str]:
    masked = panel.map_name in panel.options.get("mask", ())
    return [str(panel.mask)[:80]] * masked + panel.reweighting


def _without_confined(run: Run, name: str) -> Run:
    options = {key: value for key, value in run.options.items() if key not in _CONFINED}
    others = {key: mask for key, mask in run.options.get("mask", {}).items() if key != name}
    return replace(run, options=options | ({"mask": others} if others else {}))


def _found(panel: Panel, frame: pd.DataFrame) -> list[Node]:
    measured = experiments.metric_in_words(frame, language())
    about = measured + t("sweep.about")
    if panel.confines.heads:
        about += t("sweep.heads", heads=panel.confines.named("heads"))
    if panel.unconfinable:
        about += t("sweep.besides", changes=t("comma").join(panel.unconfinable))
    title = t("sweep.title", number=panel.number)
    subtitle = " · ".join([*_swept(panel), *panel.unconfinable, measured])
    bars = replace(experiments.layer_bars(frame, language()), title=title, subtitle=subtitle)
    return [figure("sweep", bars, t("sweep.start")), caption(about)]
