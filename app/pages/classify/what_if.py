"""The sentence and an edit of it, side by side."""

from typing import Any

from attn_core import Trace
from attn_core.analysis.metric import support
from attn_core.drawings.heatmap import heatmap
from attn_core.trace import main_map
from attn_core.trace.slices import map_slice

from ...controls import fields, maps, results
from ...controls.figures import figure
from ...controls.layout import card, columns, heading, row, stack
from ...controls.nodes import Facts, Parts
from ...controls.sentence import is_blank, text_of
from ...state import actions
from ...state.models import Models
from ...state.request import Request
from ...strings import language, t

MAP_HEIGHT = 380


def what_if(request: Request, models: Models, model: str) -> Parts:
    text, edited = text_of(request), request.get("edit")
    title = heading(t("what_if"), t("what_if.about"))
    positions = maps.positions(models, model)
    box = fields.text_box(
        "edit", t("what_if.about"), suggestion=text, also=actions.reveal("what-if")
    )
    if edited == text or is_blank(edited):
        yield "what-if", stack(title, box, key="what-if")
        return
    name = main_map(models[model].maps)
    layer_head = maps.layer_head_of(request, models, model, name, "edit_")
    traces = [models.run(model, each, **positions.value) for each in (text, edited)]
    words = maps.by_words(request, "words").value
    slices = [map_slice(trace, name, *layer_head.value, words=words) for trace in traces]
    cards = []
    for number, (trace, shown) in enumerate(zip(traces, slices, strict=True)):
        key, first = f"what-if{number}", traces[0].prediction if number else None
        drawn = heatmap(shown, language=language(), positions=False)
        outcome = results.outcome(trace.prediction, first, t("baseline"))
        cards.append(card(key, outcome, figure(key, drawn, t(f"map.{name}"), height=MAP_HEIGHT)))
    unread = results.unread(models, traces[1])
    notes = unread, positions.value and maps.without_positions(models[model])
    body = row(layer_head, positions), notes, columns(cards), maps.legend(slices)
    yield "what-if", stack(title, box, body, key="what-if")
    yield "facts", Facts(lambda: _facts(*traces))


def _facts(first: Trace, edited: Trace) -> dict[str, Any]:
    before, after = (each.source.labels for each in (first, edited))
    was, now = (support(each.prediction, first.prediction) or 0 for each in (first, edited))
    reordered = before != after and sorted(before) == sorted(after)
    return {"reordered": reordered, "edit_change": 100 * abs(now - was)}
