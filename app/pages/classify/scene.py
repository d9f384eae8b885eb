"""Two classifiers, each soft and hard; then the explanation, and an edited sentence."""

from typing import Any

from attn_core import Trace
from attn_core.drawings.bars import word_bars
from attn_core.text.tokens import visible
from attn_core.text.words import group_words
from attn_core.trace import main_map
from attn_core.trace.slices import map_slice

from ...controls import fields, maps, results
from ...controls.figures import figure
from ...controls.layout import caption, card, columns, heading, line, notice, row, stack
from ...controls.nodes import Facts, Node, Parts, el
from ...controls.sentence import text_of
from ...controls.softness import Softness, hardening_caveat, softness, trained_kind
from ...shared.store import BILSTM, CLASSIFIER
from ...state import actions
from ...state.models import Models
from ...state.request import Request
from ...strings import language, t
from .what_if import what_if
from .why import why


def scene(request: Request, models: Models) -> Parts:
    hardness = softness(request)
    neutral = maps.neutral_switch(models, BILSTM)
    yield "settings", row(hardness, maps.by_words(request, "words"), neutral)
    pair = [BILSTM, *models.yours(lambda it: it.can_explain and it.can_intervene), CLASSIFIER][:2]
    cards = columns([_card(request, models, model, hardness.value) for model in pair])
    unread = results.unread(
        models, *(_soft_and_hard(request, models, m, hardness.value)[0] for m in pair)
    )
    yield (
        "models",
        stack(unread, cards, hardening_caveat(models, pair), caption(t("classify.caveat"))),
    )

    continuing = models.yours(lambda model: model.can_continue and model.can_predict)
    offered = [*models.yours(lambda model: model.can_explain), CLASSIFIER, BILSTM, *continuing]
    resets = actions.forget("class", "explain")
    model = fields.choice(request, "model", t("model"), offered, offered[0], models.title, resets)
    yield from what_if(request, models, model.value)
    shown = _soft_and_hard(request, models, BILSTM, hardness.value)[0]
    yield "facts", Facts(lambda: _of_the_bilstm(shown))
    yield from why(request, models, model)


def _of_the_bilstm(trace: Trace) -> dict[str, Any]:
    words = map_slice(trace, "pooling", words=True)
    count = sum(word.typed and word.label[:1].isalnum() for word in words.keys.tokens)
    return results.top_word(words) | {"label": trace.prediction.label, "words": count}


def _soft_and_hard(request: Request, models: Models, model: str, hardness: Softness) -> list[Trace]:
    name = main_map(models[model].maps)
    changes = [hardness.options(name, soft=soft) for soft in (True, False)]
    return models.run_each(model, text_of(request), changes)


def _card(request: Request, models: Models, model: str, hardness: Softness) -> Node:
    name = main_map(models[model].maps)
    family = "pooling" if name == "pooling" else "encoder"
    traces = _soft_and_hard(request, models, model, hardness)
    layer_head, words = (
        maps.layer_head_of(request, models, model, name),
        maps.by_words(request, "words"),
    )
    soft, hard = (map_slice(trace, name, *layer_head.value, words=words.value) for trace in traces)
    trained = trained_kind(models[model].trained_under)
    runs = {trained: traces[0], "hard": traces[1]}  # a model that was trained hard has only one
    before = None if trained == "hard" else traces[0]
    outcomes = [
        stack(
            line(t(f"classify.{kind}")),
            results.outcome(
                trace.prediction, before.prediction if before and kind == "hard" else None
            ),
            results.cost(model, hardness.options(name, soft=kind != "hard")),
        )
        for kind, trace in runs.items()
    ]
    names = [t("hard.even")] if trained == "even" else None
    bars = word_bars(
        soft.keys, soft.received(), hard.received() if before else None, language(), names
    )
    about = t(f"classify.{family}" + ".words" * words.value)
    return card(
        model,
        el("div.row.tall", heading(models.title(model)), layer_head),
        line(about),
        figure(model, bars, about, of=traces[1], against=before),
        trained != "soft" and notice(t(f"classify.trained.{trained}")),
        (family, trained) == ("pooling", "soft")
        and _why_not_the_tallest(traces[0], traces[1], words.value, hardness),
        el("div.columns.narrow", outcomes),
        caption(t(f"classify.{family}.caveat")),
    )


def _why_not_the_tallest(soft: Trace, hard: Trace, words: bool, hardness: Softness) -> Node | None:
    """Where the hard bar does not stand under the tallest soft one."""
    bars = map_slice(soft, "pooling", words=words)
    tallest = int(bars.received().argmax())
    if map_slice(hard, "pooling", words=words).received().argmax() == tallest:
        return None
    pieces = map_slice(soft, "pooling")
    weights, picked = pieces.received(), map_slice(hard, "pooling").received().argmax()
    pick = {"picked": visible(pieces.keys.labels[picked]), "weight": weights[picked]}
    if hardness.kind == "draw":
        return notice(t("classify.drawn", **pick))
    parts = weights[group_words(pieces.keys)[tallest]]
    word = {"word": visible(bars.keys.labels[tallest]), "total": bars.received()[tallest]}
    return notice(t("classify.by_pieces", count=len(parts), largest=parts.max(), **pick, **word))
