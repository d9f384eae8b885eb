"""The thumbnails, the opened head, and muting."""

from collections.abc import Callable
from dataclasses import replace
from itertools import product
from typing import Any

from attn_core.analysis.heads import head_table
from attn_core.drawings.heads import Head, thumbnails
from attn_core.trace import AttentionMap

from ...controls import experiments, fields, maps, results, writing
from ...controls.figures import figure
from ...controls.head_view import head_view, opening
from ...controls.jobs import can_measure
from ...controls.layout import caption, heading, line, row, stack
from ...controls.nodes import Facts, Parts
from ...controls.sentence import text_of
from ...shared.store import CLASSIFIER, DECODER, TRANSLATOR
from ...state import actions
from ...state.actions import Action
from ...state.models import Models
from ...state.request import Request
from ...state.run import Run
from ...strings import language, t
from . import changes, effects, pair
from .patterns import patterns

BUNDLED = [CLASSIFIER, TRANSLATOR, DECODER]
THUMBNAILS_HEIGHT = 640
_VECTORS = {"detail": ["q", "k", "v"]}
_PREDICTION = "prediction"  # the node's key
_UNMUTE = actions.forget("mute")


def scene(request: Request, models: Models) -> Parts:
    text = text_of(request)
    if experiments.waiting(request, models):
        yield "settings", stack(experiments.note(request, models))
        return
    chosen = maps.model_and_map(request, models, BUNDLED, without="pooling")
    model, name = (each.value for each in chosen)
    loaded, layer_head = models[model], maps.layer_head_of(request, models, model, name)
    target = writing.target(request, models, model, fixed=True)
    muted = (
        _muted(request, loaded.layers_of(name), loaded.maps[name].heads)
        if loaded.can_intervene
        else set()
    )
    options: dict[str, Any] = dict(target.value)
    options |= {"mute": [[name, *each] for each in sorted(muted)]} if muted else {}
    whole, trace = models.run_each(model, text, [target.value | _VECTORS, options | _VECTORS])
    direction = writing.direction(request, models, model)
    neutral = maps.neutral_switch(models, model)
    versus = changes.versus(request, models, model, BUNDLED)
    settings = row(chosen, versus, layer_head, maps.by_words(request), neutral, direction, target)
    yield "settings", stack(settings, results.unread(models, trace))

    layer, head = layer_head.value
    opened, prediction = None if head is None else (layer, head), trace.prediction
    kinds = ("open", "mute") if loaded.can_intervene else ("open",)
    click = fields.segments(request, "click", t("click"), kinds, "open", lambda k: t(f"click.{k}"))
    clicked = _clicking(mutes=click.value == "mute")
    group = maps.group_of(loaded)
    tiles = replace(thumbnails(trace[name], opened, muted, language(), group), trace=trace)
    unmuted = whole.prediction if muted else None
    all_heads = stack(
        stack(results.outcome(prediction, unmuted, fixed="target" in options), key=_PREDICTION),
        row(click, muted and fields.button(t("unmute", count=len(muted)), _UNMUTE, "plain")),
        figure("thumbnails", tiles, t("thumbnails"), height=THUMBNAILS_HEIGHT, clicked=clicked),
        caption(t("thumbnails.about")),
        group > 1 and caption(t("groups.about", group=group)),
    )
    yield "all", all_heads
    view = head_view(request, trace, name, layer_head.value, loaded.output_projection(name, layer))
    aligns = not muted and maps.alignment_note(models, model, name, layer_head.value)
    shares = None
    if group > 1 and head is not None:
        shares = line(t("groups.head", head=head, **maps.sharing(head, group)))
    yield "one", stack(view, shares, aligns)
    yield "pair", pair.ranking(request, trace[name], opened)
    yield "experiments", stack(experiments.links(request))
    yield "facts", Facts(lambda: _facts(trace[name], layer, head, group))
    run = Run(models, model, text, options)
    if versus.value != changes.NONE:
        yield from changes.parts(request, run, versus.value, name, layer_head.value)
    yield from patterns(request, run, trace[name], opened, muted)
    if can_measure(loaded, trace):
        yield from effects.parts(request, run, name, opened, muted, clicked)
    else:
        yield "effects", stack(heading(t("effects.title")), caption(t("effects.impossible")))


def _facts(attention: AttentionMap, layer: int, head: int | None, group: int) -> dict[str, Any]:
    table = head_table(attention)
    chosen = table.query(f"layer == {layer}" + (f" and head == {head}" * (head is not None)))
    shares = 100 * chosen.filter(["previous", "next", "self"]).mean()
    facts = {"layer": layer, "heads": len(table), "one_head": head is not None, **shares}
    facts |= {"group": group, "key_heads": attention.weights.shape[1] // group}
    return facts | ({} if head is None else {"head": head, "key_head": head // group})


def _muted(request: Request, layers: list[int], heads: int) -> set[Head]:
    """In the address as layer.head, with commas between."""
    listed = set(request.get("mute").split(","))
    return {(a, b) for a, b in product(layers, range(heads)) if f"{a}.{b}" in listed}


def _clicking(mutes: bool) -> Callable[[int, int], Action]:
    def clicked(layer: int, head: int) -> Action:
        muting = actions.toggle("mute", [f"{layer}.{head}"], separator=",") if mutes else {}
        return opening(layer, head) | muting | (actions.reveal(_PREDICTION) if mutes else {})

    return clicked
