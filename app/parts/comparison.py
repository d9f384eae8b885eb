"""Runs each panel of Compare masks, and shows its prediction and its map."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from attn_core import InputError, Trace
from attn_core.drawings.bars import step_bars
from attn_core.drawings.heatmap import Scale, difference_limit, heatmap
from attn_core.text.words import group_words
from attn_core.trace.slices import MapSlice, map_slice, sees_future

from .. import runs
from ..components import figure
from ..components.words import clickable_words
from ..strings import language, t
from . import maps, mask_panel, notices, results
from .mask_panel import Panel

MAP_HEIGHT = 400


@dataclass(frozen=True)
class Outcome:
    panel: Panel
    trace: Trace
    map_place: DeltaGenerator


def run_panels(
    places: Sequence[tuple[Panel, DeltaGenerator]], text: str, shared: dict[str, Any]
) -> list[Outcome]:
    """`shared` holds the options that all panels have. A panel that fails shows its error."""
    for panel, _ in places:
        if not panel.problem:
            runs.start(panel.model, text, **shared, **panel.options)
    outcomes: list[Outcome] = []
    for panel, place in places:
        with place:
            try:
                if panel.problem:
                    raise panel.problem
                trace = runs.run(panel.model, text, **shared, **panel.options)
            except InputError as error:
                notices.refusal(error)
                continue
            first = outcomes[0].trace if outcomes and outcomes[0].panel.number == 1 else None
            outcomes.append(_show(panel, trace, first, shared, wide=len(places) == 2))
    return outcomes


def _show(
    panel: Panel, trace: Trace, first: Trace | None, shared: dict[str, Any], wide: bool
) -> Outcome:
    with st.container():
        _prediction(panel, trace, first, shared)
    if "target" in shared:
        map_place, steps = st.columns([3, 2]) if wide else (st.container(), st.container())
        with steps:
            bars = step_bars(
                trace.prediction.steps, first.prediction.steps if first else None, language()
            )
            notices.line(t("steps.title"), quiet=True)
            figure.show(f"steps{panel.number}", bars, description=t("steps.title"))
    else:
        map_place = st.container()
    axis = trace[panel.map_name].key_axis
    clickable_words(f"words{panel.number}", axis, panel.hidden, panel.toggle)
    if sees_future(trace):
        notices.notice(t("sees_future"), "warning")
    return Outcome(panel, trace, map_place)


def show_maps(
    outcomes: Sequence[Outcome],
    layer: int,
    head: int | None,
    difference: bool,
    legend: DeltaGenerator,
) -> None:
    """With `difference`, every panel but the first shows its change from the first."""
    words = maps.by_words()
    slices = [
        map_slice(each.trace, each.panel.map_name, layer, head, words=words) for each in outcomes
    ]
    difference = difference and len(slices) > 1 and outcomes[0].panel.number == 1
    if difference and not all(each.lines_up_with(slices[0]) for each in slices):
        notices.notice(t("difference.impossible"))
        difference = False
    limit = 1.0
    if difference:
        slices[1:] = [each.minus(slices[0]) for each in slices[1:]]
        limit = difference_limit(slices[1:])
    with legend:
        maps.show_legend(slices)
        if difference:
            maps.show_legend([], "difference", limit)
    for index, (outcome, shown) in enumerate(zip(outcomes, maps.zoom(slices), strict=True)):
        scale: Scale = "difference" if difference and index else "weights"
        with outcome.map_place:
            _map(outcome, shown, scale, limit)


def _map(outcome: Outcome, shown: MapSlice, scale: Scale, limit: float) -> None:
    panel, words = outcome.panel, maps.by_words()
    groups = group_words(outcome.trace[panel.map_name].key_axis)

    def hide_column(_: int, column: int) -> None:
        column += shown.corner[1]
        for index, word in enumerate(groups):
            if (index == column) if words else (column in word):
                panel.toggle(word)

    drawn = heatmap(shown, language=language(), scale=scale, limit=limit, positions=not words)
    figure.show(
        f"panel{panel.number}",
        drawn,
        height=MAP_HEIGHT,
        description=t(f"map.{panel.map_name}"),
        clicked=hide_column,
    )


def _prediction(panel: Panel, trace: Trace, first: Trace | None, shared: dict[str, Any]) -> None:
    prediction, baseline = trace.prediction, first.prediction if first else None
    if changes := mask_panel.changes_besides_the_mask(panel):
        notices.line(changes)
    note = t("baseline") if panel.number == 1 else ""
    results.outcome(prediction, baseline, note, fixed="target" in shared)
    if shared.get("max_new_tokens"):
        results.translation(prediction, baseline)
    model = runs.model(panel.model)
    if model.reads_first_token and not trace["encoder"].allowed[..., 0, 1:].any():
        notices.notice(t("own.first_token"), "warning")
