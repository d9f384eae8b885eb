"""The settings that the panels share, and each panel's prediction and map."""

from collections.abc import Sequence
from typing import Any

from attn_core import Trace
from attn_core.analysis import perplexity
from attn_core.assets import BUNDLED
from attn_core.drawings.bars import step_bars
from attn_core.drawings.heatmap import Scale, difference_limit, heatmap
from attn_core.trace.slices import MapSlice, map_slice, sees_future

from ...controls import experiments, fields, maps, results, writing
from ...controls.figures import figure
from ...controls.jobs import can_measure
from ...controls.layout import aside, card, heading, line, notice, refusal, row, stack
from ...controls.sentence import text_of
from ...models import Models
from ...nodes import Facts, Field, Node, Parts, el
from ...runs import Run
from ...state.request import Request
from ...strings import language, t
from . import comparisons, facts, links, painting, sweep
from .hidden_words import words_of
from .panel import Panel

MAX_PADDING = 24
MAP_HEIGHT = 400


def scene(request: Request, models: Models) -> Parts:
    text, comparison = text_of(request), comparisons.comparison(request, models)
    yield "comparisons", stack(comparison, experiments.note(request, models))
    if experiments.waiting(request, models):
        return
    request = comparisons.with_comparison(request, models, comparison.value)

    chosen = maps.model_and_map(request, models, list(BUNDLED))
    model, name = (each.value for each in chosen)
    place, words = maps.layer_and_head(request, models, model, name), maps.by_words(request)
    count = fields.choice(
        request, "panels", t("panels"), (2, 3, 4), 3, lambda n: t("panels.count", count=n)
    )
    difference = fields.switch(request, "difference", t("difference"), about=t("difference.help"))
    padding = _padding(request, models, model)
    continuation = writing.continuation(request, models, model)
    target = _target(request, models, model, name, difference.value)
    neutral = maps.neutral_switch(models, model)
    folded = row(chosen, place, words, count, difference, neutral, padding, continuation)
    yield "settings", stack(fields.menu("settings", t("settings"), folded, style="fold"), target)

    shared = padding.value | continuation.value | target.value
    given, _ = models[model].checked(text, **models.inputs(model), **shared)
    keys, extents = given.source.axis, models[model].extents(given)[name]
    if name == "decoder" and models[model].can_rewrite:
        keys = models.run(model, text, **target.value)[name].key_axis
    panels = [Panel(request, models, model, name, n + 1, keys, extents) for n in range(count.value)]
    sound = [panel for panel in panels if not panel.problem]
    runs = models.run_each(model, text, [shared | panel.options for panel in sound])
    traces = dict(zip(sound, runs, strict=True))
    first = traces.get(panels[0])

    slices = [map_slice(trace, name, *place.value, words=words.value) for trace in runs]
    asked = difference.value and first is not None and len(runs) > 1
    subtracts = asked and all(each.lines_up_with(slices[0]) for each in slices)
    limit, legends = 1.0, [maps.legend(slices)]
    if subtracts:
        slices[1:] = [each.minus(slices[0]) for each in slices[1:]]
        limit = difference_limit(slices[1:])
        legends.append(maps.legend([], "difference", limit))
    zoom, clickable, cards = maps.zoom(request, slices), words_of(keys), []
    shown = dict(zip(sound, zoom.value, strict=True))
    for panel in panels:
        if panel.problem:
            body: list[Any] = [refusal(panel.problem), painting.controls(panel)]
        else:
            scale: Scale = "difference" if subtracts and panel is not panels[0] else "weights"
            baseline = None if panel is panels[0] else first
            body = [
                _prediction(panel, traces[panel], baseline, shared),
                _map(panel, traces[panel], shown[panel], scale, limit, words.value),
                painting.controls(panel),
                panel.confines.controls(place.value),
                panel.words(clickable),
                sees_future(traces[panel]) and notice(t("sees_future"), "warning"),
                "target" in shared and _steps(panel, traces[panel], baseline),
            ]
        cost = None if panel.problem else results.cost(model, panel.options)
        # The box comes first, so that it stays put while an error takes the map's place.
        name_it = "learn" in request.values and heading(t("panel", number=panel.number))
        cards.append(
            card(f"panel{panel.number}", name_it, panel.presets(), panel.controls(), body, cost)
        )

    about = line(t(f"comparison.{comparison.value}.about"))
    top = el("div.comparison", about, el("div.legends", legends))
    impossible = asked and not subtracts and notice(t("difference.impossible"))
    grid = el(f"div.columns.of-{count.value}", cards, key="panels")
    yield "panels", stack(top, results.unread(models, *runs), impossible, zoom, grid)
    if first and (second := traces.get(panels[1])):
        yield "facts", Facts(lambda: facts.of_panel(panels[1], second, first, place.value))
    yield "notes", _notes(panels, list(models[model].maps))
    if runs and can_measure(models[model], runs[0]):
        run = Run(models, model, text, shared)
        yield from links.parts(request, run, name, panels, runs[0])
        yield from sweep.parts(request, run, name, panels)


def _padding(request: Request, models: Models, model: str) -> writing.Options:
    count = fields.number(request, "pad", t("padding.count"), range(MAX_PADDING + 1), 0)
    menu = fields.menu("padding", t("padding"), stack(count, aside(t("padding.help"))))
    if not count.value:
        return Field({}, menu)
    length = len(models[model].read(text_of(request), **models.inputs(model)).ids)
    return Field({"pad_to": min(models[model].max_tokens, length + count.value)}, menu)


def _target(
    request: Request, models: Models, model: str, name: str, difference: bool
) -> writing.Options:
    if not models[model].can_rewrite:
        return Field({}, None)
    # Maps can be subtracted, and a word of the translation hidden, only if all read the same one.
    hides = name == "decoder" and any(request.get(f"hide{number}") for number in range(1, 5))
    forced = hides or (difference and name != "encoder") or None
    fixed = fields.switch(
        request, "fixed", t("fixed"), name == "decoder", t("fixed.help"), forced=forced
    )
    direction = writing.direction(request, models, model)
    target = writing.target(request, models, model, fixed=True) if fixed.value else None
    return Field((target or direction).value, row(direction, fixed, target, key="target"))


def _prediction(panel: Panel, trace: Trace, first: Trace | None, shared: dict[str, Any]) -> Node:
    prediction, baseline = trace.prediction, first.prediction if first else None
    changes, note = panel.other_changes(), t("baseline") if panel.number == 1 else ""
    blind = panel.model.reads_first_token and not trace["encoder"].allowed[..., 0, 1:].any()
    surprise = panel.model.can_continue and perplexity.of_prediction(prediction)
    return stack(
        changes and line(changes),
        results.outcome(prediction, baseline, note, fixed="target" in shared),
        shared.get("max_new_tokens") and results.translation(prediction, baseline),
        surprise and aside(t("perplexity", value=surprise)),
        blind and notice(t("yours.first_token"), "warning"),
        key="prediction",
    )


def _steps(panel: Panel, trace: Trace, first: Trace | None) -> Node:
    bars = step_bars(trace.prediction.steps, first.prediction.steps if first else None, language())
    drawn = figure(f"steps{panel.number}", bars, t("steps.title"))
    return stack(aside(t("steps.title")), drawn, key="steps")


def _map(
    panel: Panel, trace: Trace, shown: MapSlice, scale: Scale, limit: float, merged: bool
) -> Node:
    drawn = heatmap(shown, language=language(), scale=scale, limit=limit, positions=not merged)
    key, title = f"panel{panel.number}", maps.map_title(panel.map_name)
    paint = painting.setup(panel, trace, shown, merged) if panel.model.can_intervene else None
    return figure(key, drawn, title, height=MAP_HEIGHT, paint=paint)


def _notes(panels: Sequence[Panel], map_names: list[str]) -> Node:
    return stack(
        aside(t("paint.keys")),
        aside(t("compare.caveat")),
        any("hard" in panel.options for panel in panels) and aside(t("hard.caveat")),
        map_names == ["pooling"] and aside(t("recurrent.caveat")),
    )
