"""Compare masks: one run for each panel, and the experiments that start from them."""

from collections.abc import Mapping, Sequence
from functools import cache, partial

from attn_core import Trace
from attn_core.drawings.heatmap import Scale, difference_limit
from attn_core.drawings.panels import panels as as_one_figure
from attn_core.masks.positions import Extent
from attn_core.text.tokens import Axis
from attn_core.trace.slices import map_slice

from ...controls import experiments, maps, results
from ...controls.figures import save_menu
from ...controls.jobs import can_measure
from ...controls.layout import caption, line, notice, row, stack
from ...controls.nodes import Facts, Node, Parts, el
from ...controls.softness import hardening_caveat
from ...state.models import Models
from ...state.request import Request
from ...state.run import Run
from ...strings import language, t
from . import cards, comparisons, facts, links, sweep
from .painting import brush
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
    traces = _traces(sound, models)
    about = "models" if settings.several_models else comparison.value.replace("models", "none")
    if brush(request).value == "boost" and about in ("none", "masks", "paint"):  # they tell to cut
        about = "boost"
    yield "panels", _compared(panels, traces, settings, t(f"comparison.{about}.about"))
    first, second = map(traces.get, panels[:2])
    if first and second and panels[1].shared.model == settings.model:
        yield "facts", Facts(lambda: facts.of_panel(panels[1], second, first, settings.layer_head))
    yield "notes", _notes(panels, list(model.maps))
    beside_links = False
    ours = next((traces[each] for each in sound if each.shared.model == settings.model), None)
    if ours and can_measure(model, ours):
        leaving = comparisons.leaving(address, request)
        beside_links = yield from links.parts(panels, ours, leaving)
    swept = next((each for each in sound if str(each.number) == request.get("sweep")), None)
    if swept and not beside_links and can_measure(swept.model, traces[swept]):
        # A ready experiment opens on its result.
        slot = "experiment-sweep" if request.get("experiment") else "sweep"
        yield from ((slot, part) for _, part in sweep.parts(swept))


def _panels(request: Request, settings: Settings) -> list[Panel]:
    @cache
    def read_by(model: str) -> tuple[Run, str, Axis, tuple[Extent, Extent]]:
        run, name = settings.run_of(model), settings.map_in(model)
        loaded = run.models[model]
        given, _ = loaded.checked(run.text, **run.keywords)
        written = name == "decoder" and loaded.can_rewrite
        keys = run.trace()[name].key_axis if written else given.source.axis
        return run, name, keys, loaded.extents(given)[name]

    def tokens(model: str) -> Sequence[str]:
        *_, keys, (_, across) = read_by(model)
        return keys.labels[: across.real]

    usual = tokens(settings.model)
    return [
        Panel(request, number, *read_by(chosen.value), tokens(chosen.value) != usual)
        for number, chosen in enumerate(settings.choosers, start=1)
    ]


def _traces(panels: Sequence[Panel], models: Models) -> dict[Panel, Trace]:
    """The panels of one model run as a batch."""
    found: dict[Panel, Trace] = {}
    for model in dict.fromkeys(panel.shared.model for panel in panels):
        ours = [panel for panel in panels if panel.shared.model == model]
        runs = models.run_each(model, ours[0].shared.text, [each.run.options for each in ours])
        found |= dict(zip(ours, runs, strict=True))
    return {panel: found[panel] for panel in panels}


def _compared(
    panels: Sequence[Panel], traces: Mapping[Panel, Trace], settings: Settings, about: str
) -> Node:
    first, slices = traces.get(panels[0]), []
    for panel, trace in traces.items():
        layer_head = settings.layer_head_in(panel.shared.model, panel.map_name)
        slices.append(map_slice(trace, panel.map_name, *layer_head, words=settings.words))
    asked = settings.difference and first is not None and len(slices) > 1
    sizes = {(panel.map_name, panel.model.maps[panel.map_name]) for panel in traces}
    subtracts = asked and len(sizes) == 1 and all(it.lines_up_with(slices[0]) for it in slices)
    # The legend is above the maps, and must not grow under a stroke.
    boosting = brush(panels[0].request).value == "boost" or any(it.boost.cells for it in panels)
    limit, legends = 1.0, [maps.legend(slices, also=("raised", "lowered") * boosting)]
    if subtracts:
        slices[1:] = [each.minus(slices[0]) for each in slices[1:]]
        limit = difference_limit(slices[1:])
        legends.append(maps.legend([], "difference", limit, of_panels=True))
    zoom, found = maps.zoom(panels[0].request, slices), {}
    for (panel, trace), shown in zip(traces.items(), zoom.value, strict=True):
        leads = panel is panels[0]
        scale: Scale = "difference" if subtracts and not leads else "weights"
        baseline = first if first and not leads and _answer_alike(trace, first) else None
        found[panel] = cards.Result(trace, baseline, shown, scale, limit)
    drawn = [cards.card(panel, settings, found.get(panel)) for panel in panels]
    together = partial(as_one_figure, zoom.value, language=language(), positions=not settings.words)
    why = "difference.models" if settings.several_models else "difference.impossible"
    return stack(
        el("div.comparison", line(about), el("div.legends", legends)),
        settings.left_out(),
        results.unread(settings.run.models, *traces.values()),
        asked and not subtracts and notice(t(why)),
        zoom,
        el(f"div.columns.of-{len(panels)}", drawn, key="panels"),
        bool(traces) and row(save_menu("all-panels", t("panels.save"), together), key="save"),
    )


def _answer_alike(one: Trace, other: Trace) -> bool:
    """Whether they choose among the same answers, so that a change in points means something."""
    by_class = one.prediction.distribution is None and not one.prediction.steps
    return _choices(one) == _choices(other) and (by_class or one.source == other.source)


def _choices(trace: Trace) -> object:
    found = trace.prediction
    return set(found.probabilities) if found.distribution is None else found.distribution.shape


def _notes(panels: Sequence[Panel], map_names: list[str]) -> Node:
    return stack(
        caption(t("paint.keys")),
        brush(panels[0].request).value == "boost" and caption(t("boost.about")),
        caption(t("compare.caveat")),
        any("hard" in it.options and not it.model.trained_under.hard for it in panels)
        and hardening_caveat(panels[0].shared.models, [it.shared.model for it in panels]),
        map_names == ["pooling"] and caption(t("recurrent.caveat")),
    )
