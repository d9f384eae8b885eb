"""Compare masks: one run for each panel, and the experiments that start from them."""

from collections.abc import Mapping, Sequence

from attn_core import Trace
from attn_core.drawings.heatmap import Scale, difference_limit
from attn_core.trace.slices import map_slice

from ...controls import experiments, maps, results
from ...controls.jobs import can_measure
from ...controls.layout import caption, line, notice, stack
from ...controls.nodes import Facts, Node, Parts, el
from ...state.models import Models
from ...state.request import Request
from ...strings import t
from . import cards, comparisons, facts, links, sweep
from .hidden_words import words_of
from .panel import Panel
from .settings import Settings


def scene(address: Request, models: Models) -> Parts:
    comparison = comparisons.comparison(address, models)
    yield "comparisons", el("div", comparison)
    if note := experiments.note(address, models):
        yield "experiment", stack(note)
    if experiments.waiting(address, models):
        return
    request = comparisons.with_comparison(address, models, comparison.value)
    settings = Settings(request, models)
    yield "settings", settings.controls()

    panels = _panels(request, settings)
    sound, model = [panel for panel in panels if not panel.problem], models[settings.model]
    runs = models.run_each(settings.model, settings.run.text, [each.run.options for each in sound])
    traces = dict(zip(sound, runs, strict=True))
    yield "panels", _compared(panels, traces, settings, t(f"comparison.{comparison.value}.about"))
    if (first := traces.get(panels[0])) and (second := traces.get(panels[1])):
        yield "facts", Facts(lambda: facts.of_panel(panels[1], second, first, settings.layer_head))
    yield "notes", _notes(panels, list(model.maps))
    if not runs or not can_measure(model, runs[0]):
        return
    beside_links = yield from links.parts(panels, runs[0], comparisons.leaving(address, request))
    swept = next((each for each in sound if str(each.number) == request.get("sweep")), None)
    if swept and not beside_links:
        # A ready experiment opens on its result.
        slot = "experiment-sweep" if request.get("experiment") else "sweep"
        yield from ((slot, part) for _, part in sweep.parts(swept))


def _panels(request: Request, settings: Settings) -> list[Panel]:
    run, name = settings.run, settings.map_name
    model = run.models[run.model]
    given, _ = model.checked(run.text, **run.keywords)
    keys, extents = given.source.axis, model.extents(given)[name]
    if name == "decoder" and model.can_rewrite:
        keys = run.trace()[name].key_axis
    return [Panel(request, run, name, n + 1, keys, extents) for n in range(settings.count)]


def _compared(
    panels: Sequence[Panel], traces: Mapping[Panel, Trace], settings: Settings, about: str
) -> Node:
    name, first = settings.map_name, traces.get(panels[0])
    slices = [
        map_slice(each, name, *settings.layer_head, words=settings.words)
        for each in traces.values()
    ]
    asked = settings.difference and first is not None and len(slices) > 1
    subtracts = asked and all(each.lines_up_with(slices[0]) for each in slices)
    limit, legends = 1.0, [maps.legend(slices)]
    if subtracts:
        slices[1:] = [each.minus(slices[0]) for each in slices[1:]]
        limit = difference_limit(slices[1:])
        legends.append(maps.legend([], "difference", limit))
    zoom, found = maps.zoom(panels[0].request, slices), {}
    for (panel, trace), shown in zip(traces.items(), zoom.value, strict=True):
        leads = panel is panels[0]
        scale: Scale = "difference" if subtracts and not leads else "weights"
        found[panel] = cards.Result(trace, None if leads else first, shown, scale, limit)
    words = words_of(panels[0].keys)
    drawn = [cards.card(panel, settings, words, found.get(panel)) for panel in panels]
    return stack(
        el("div.comparison", line(about), el("div.legends", legends)),
        results.unread(settings.run.models, *traces.values()),
        asked and not subtracts and notice(t("difference.impossible")),
        zoom,
        el(f"div.columns.of-{len(panels)}", drawn, key="panels"),
    )


def _notes(panels: Sequence[Panel], map_names: list[str]) -> Node:
    return stack(
        caption(t("paint.keys")),
        caption(t("compare.caveat")),
        any("hard" in panel.options for panel in panels) and caption(t("hard.caveat")),
        map_names == ["pooling"] and caption(t("recurrent.caveat")),
    )
