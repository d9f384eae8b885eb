"""A panel on the page: its mask, its prediction, its map, and what can be done beneath that."""

import threading
from dataclasses import replace
from typing import Any, NamedTuple

from cachetools import LRUCache, cached

from attn_core import Trace
from attn_core.analysis import perplexity
from attn_core.drawings.bars import step_bars
from attn_core.drawings.drawing import Drawing
from attn_core.drawings.heatmap import Scale, heatmap, title
from attn_core.text.language import Language
from attn_core.trace.slices import MapSlice

from ...controls import maps, results
from ...controls.figures import figure
from ...controls.layout import caption, heading, line, refusal, row, stack
from ...controls.nodes import Node, el
from ...strings import language, t
from . import painting
from .hidden_words import words_of
from .panel import Panel
from .settings import Settings

MAP_HEIGHT, IN_A_LESSON = 400, 330  # a lesson's tasks are beneath the map
_SMALL = 2**21  # bytes of a trace that a remembered map may keep in memory


class Result(NamedTuple):
    trace: Trace
    first: Trace | None  # that it is compared with
    shown: MapSlice
    scale: Scale
    limit: float


def card(panel: Panel, settings: Settings, result: Result | None) -> Node:
    """Always four rows, which the style sheet lines up across the panels."""
    remarks: list[Any] = []
    if result is None:
        assert panel.problem
        prediction, drawn = el("div"), el("div.stack.refused", refusal(panel.problem))
    else:
        prediction = _prediction(panel, result.trace, result.first)
        drawn, outlined = _map(panel, settings, result)
        layer, head = settings.layer_head_in(panel.shared.model, panel.map_name)
        elsewhere = (panel.map_name, (layer, head)) != (settings.map_name, settings.layer_head)
        remarks = [
            painting.remarks(panel, outlined),
            elsewhere and caption(t("panel.elsewhere", shown=title(result.shown, language()))),
            panel.confines.remarks((layer, head), panel.confinable, panel.unconfinable),
            "target" in settings.run.options and _steps(panel, result.trace, result.first),
            results.cost(panel.shared.model, panel.options),
        ]
    named = _in_a_lesson(panel) and heading(t("panel", number=panel.number))
    changes, models = panel.folded_changes(), panel.shared.models
    model = settings.several_models and heading(models.title(panel.shared.model))
    top = stack(
        model, row(named, panel.presets()), panel.padding, changes and line(changes), key="top"
    )
    ahead = result and _future(panel, result.trace)
    folds = panel.more(), panel.confines.controls(bool(panel.confinable))
    tools = el("div.tools", painting.clear(panel), folds, key="controls")
    # The remarks come last, so that the controls stay put while those come and go.
    under = panel.words(words_of(panel.keys), painting.brushes(panel)), painting.suspended(panel)
    below = stack(*under, painting.boosting(panel), ahead, tools, remarks, key="below")
    rows = top, prediction, drawn, below
    return el("section.card.panel", rows, key=f"panel{panel.number}")


def _in_a_lesson(panel: Panel) -> bool:
    return "learn" in panel.request.values


def _prediction(panel: Panel, trace: Trace, first: Trace | None) -> Node:
    prediction, baseline = trace.prediction, first.prediction if first else None
    shared = panel.shared.options
    note = t("baseline") if panel.number == 1 else ""
    surprise = panel.model.can_continue and perplexity.of_prediction(prediction)
    return stack(
        results.outcome(prediction, baseline, note, fixed="target" in shared),
        shared.get("max_new_tokens") and results.translation(prediction, baseline),
        surprise and caption(t("perplexity", value=surprise)),
        results.blind(panel.model, trace),
        key="prediction",
    )


def _future(panel: Panel, trace: Trace) -> Node | None:
    options = panel.shared.options
    writes = panel.model.can_rewrite or bool(options.get("max_new_tokens"))
    return results.future(trace, written=writes and "target" not in options)


def _steps(panel: Panel, trace: Trace, first: Trace | None) -> Node:
    bars = step_bars(trace.prediction.steps, first.prediction.steps if first else None, language())
    drawn = figure(f"steps{panel.number}", bars, t("steps.title"), of=trace, against=first)
    return stack(caption(t("steps.title")), drawn, key="steps")


@cached(
    LRUCache(12),
    lambda shown, *others: (shown.origin, shown.corner, shown.values.shape, *others),
    threading.Lock(),
)
def _remembered(shown: MapSlice, merged: bool, spoken: Language) -> Drawing:
    """A stroke or a drag changes one panel, and need not wait for the others to be drawn again."""
    return heatmap(shown, language=spoken, positions=not merged)


def _map(panel: Panel, settings: Settings, result: Result) -> tuple[Node, bool]:
    """And whether it has outlines."""
    trace, _, shown, scale, limit = result
    merged, paint, outlines = settings.words, None, []
    if scale == "weights" and trace.nbytes < _SMALL:
        drawn = _remembered(shown, merged, language())
    else:
        drawn = heatmap(shown, language=language(), scale=scale, limit=limit, positions=not merged)
    if panel.model.can_intervene:
        canvas = painting.Canvas(panel, trace, shown, merged)
        paint, outlines = canvas.setup(), canvas.outlines()
        drawn = replace(drawn, layout=drawn.layout | {"shapes": drawn.layout["shapes"] + outlines})
    key, about = f"panel{panel.number}", maps.map_title(panel.map_name)
    height = IN_A_LESSON if _in_a_lesson(panel) else MAP_HEIGHT
    return figure(key, drawn, about, height=height, paint=paint), bool(outlines)
