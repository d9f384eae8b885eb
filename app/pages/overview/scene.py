"""One sentence, its class, and the three kinds of attention."""

from typing import Any

from attn_core import Trace
from attn_core.drawings.heatmap import heatmap
from attn_core.trace import LayerHead, main_map
from attn_core.trace.slices import map_slice

from ...controls import fields, maps, results, writing
from ...controls.figures import figure
from ...controls.layout import caption, card, columns, heading, line, row, stack
from ...controls.nodes import Facts, Node, Parts
from ...controls.sentence import text_of
from ...shared.store import BILSTM, CLASSIFIER, TRANSLATOR
from ...state import actions
from ...state.models import Models, is_yours
from ...state.request import Request
from ...strings import language, t
from ..lessons.links import invitation

MAP_HEIGHT = 470
_OTHER = actions.START_OVER  # layers and heads meant another model


def scene(request: Request, models: Models) -> Parts:
    text, words = text_of(request), maps.by_words(request)
    offered = [*models.yours(), CLASSIFIER, BILSTM]
    chosen = fields.choice(request, "model", t("model"), offered, offered[0], models.title, _OTHER)
    model_of = _model_of_each_map(models, chosen.value)
    if "learn" not in request.values:
        yield "invitation", invitation(request)
    main, main_model = next(iter(model_of.items()))
    continuation = writing.continuation(request, models, main_model)
    neutral = maps.neutral_switch(models, main_model)
    traces, targets, layer_heads = {}, {}, {}
    for name, model in model_of.items():
        layer_heads[name] = maps.layer_head_of(request, models, model, name, f"{name}_")
        if model not in traces:
            targets[model] = writing.target(request, models, model)
            traces[model] = models.run(model, text, **targets[model].value, **continuation.value)
        if name == main:  # the class does not wait for the translation
            yield (
                "verdict",
                _verdict(traces[model], models.title(model), main, layer_heads[main].value),
            )

    slices = [
        map_slice(traces[model], name, *layer_heads[name].value, words=words.value)
        for name, model in model_of.items()
    ]
    yield (
        "options",
        row(
            "model" in request.values and chosen, words, neutral, continuation, maps.legend(slices)
        ),
    )
    zoom, cards = maps.zoom(request, slices), []
    for (name, model), shown in zip(model_of.items(), zoom.value, strict=True):
        # A cross row looks for the token that it produces, so it names that one too.
        steps = traces[model].prediction.steps if name == "cross" and not words.value else ()
        drawn = heatmap(shown, language=language(), positions=not words.value, steps=steps)
        cards.append(
            card(
                name,
                heading(maps.map_title(name), models.title(model)),
                line(
                    t(f"yours.{name}" if is_yours(model) or model == BILSTM else f"overview.{name}")
                ),
                row(
                    layer_heads[name], name == "cross" and writing.direction(request, models, model)
                ),
                figure(name, drawn, maps.map_title(name), height=MAP_HEIGHT, fill=True),
                name == "decoder" and caption(_causal_reading(traces[model])),
                name == "cross" and targets[model],
                maps.alignment_note(models, model, name, layer_heads[name].value),
                name == "cross" and writing.small_model(request, models, model),
                model == CLASSIFIER and caption(t("overview.encoder.reading")),
            )
        )
    yield "maps", stack(results.unread(models, *traces.values()), zoom, columns(cards))
    yield "facts", Facts(lambda: _facts(traces[main_model], main, layer_heads[main].value))


def _model_of_each_map(models: Models, model: str) -> dict[str, str]:
    """The first map is the one whose model gives the verdict."""
    if is_yours(model):
        return dict.fromkeys(models[model].maps, model)
    return {main_map(models[model].maps): model, "decoder": TRANSLATOR, "cross": TRANSLATOR}


def _facts(trace: Trace, name: str, layer_head: LayerHead) -> dict[str, Any]:
    words, label = map_slice(trace, name, *layer_head, words=True), trace.prediction.label
    facts = results.top_word(words) | {"row_sum": 100 * words.values.sum(axis=1).mean()}
    if label is None:
        return facts
    return facts | {"label": label, "probability": 100 * trace.prediction.probabilities[label]}


def _verdict(trace: Trace, model: str, name: str, layer_head: LayerHead) -> Node:
    return stack(
        results.outcome(trace.prediction, note=model, large=True),
        results.tinted(map_slice(trace, name, *layer_head, words=True)),
        caption(t("overview.tint")),
    )


def _causal_reading(trace: Trace) -> str:
    """The causal mask in the sentence's own words, told from a row in the middle."""
    labels = trace["decoder"].queries
    if len(labels) < 3:
        return t("overview.decoder.short")
    middle = min(len(labels) // 2, len(labels) - 2)
    return t("overview.decoder.reading", read=labels[middle], next=labels[middle + 1])
