"""The choice of view, and the views that set translations side by side."""

from typing import Any

from attn_core import Trace
from attn_core.drawings.heatmap import heatmap
from attn_core.trace import LayerHead
from attn_core.trace.slices import map_slice

from ...controls import fields, maps, results, writing
from ...controls.figures import figure
from ...controls.layout import caption, card, columns, heading, line, row, stack
from ...controls.nodes import Facts, Node, Parts, el
from ...controls.sentence import text_of
from ...controls.softness import softness
from ...shared.store import LUONG, TRANSLATOR
from ...state.models import Models
from ...state.request import Request
from ...strings import language, t
from .loop import decoding_loop

VIEWS = ("loop", "hard", "local")
MAP_HEIGHT = 430


def scene(request: Request, models: Models) -> Parts:
    view = fields.segments(request, "view", t("view"), VIEWS, "loop", lambda v: t(f"view.{v}"))
    decoding = models.yours(lambda model: model.can_show_decoding)
    model = decoding[0] if view.value == "loop" and decoding else TRANSLATOR
    about = t(f"view.{view.value}.about" + ("" if models[model].can_rewrite else ".alone"))
    yield "settings", row(view, writing.direction(request, models, model), line(about))
    if view.value == "loop":
        yield from decoding_loop(request, models, model)
    elif view.value == "hard":
        yield "translation", _soft_and_hard(request, models)
    else:
        modes = {mode: {} if mode == "global" else {"mode": mode} for mode in models[LUONG].modes}
        caveat = caption(t("local.caveat", radius=models[LUONG].radius))
        yield "translation", stack(_side_by_side(request, models, LUONG, (0, 0), modes), caveat)
        texts = {each.prediction.text for each in _translations(request, models, LUONG, modes)}
        yield "facts", Facts(lambda: {"local_differs": len(texts) > 1})
    yield "facts", Facts(lambda: {"view": view.value})


def _translations(
    request: Request, models: Models, model: str, variants: dict[str, dict[str, Any]]
) -> list[Trace]:
    direction = writing.direction(request, models, model).value
    changes = [direction | options for options in variants.values()]
    return models.run_each(model, text_of(request), changes)


def _soft_and_hard(request: Request, models: Models) -> Node:
    offered = [*models.yours(lambda it: it.can_rewrite and it.can_intervene), TRANSLATOR, LUONG]
    model = fields.choice(request, "model", t("model"), offered, offered[0], models.title)
    layer_head = maps.layer_head_of(request, models, model.value, "cross", "cross_")
    hardness = softness(request)
    variants = {
        kind: hardness.value.options("cross", soft=kind == "soft") for kind in ("soft", "hard")
    }
    return stack(
        row(model, layer_head, hardness),
        _side_by_side(request, models, model.value, layer_head.value, variants),
        maps.alignment_note(models, model.value, "cross", layer_head.value),
        caption(t("hard.caveat")),
    )


def _side_by_side(
    request: Request,
    models: Models,
    model: str,
    layer_head: LayerHead,
    variants: dict[str, dict[str, Any]],
) -> Node:
    traces = _translations(request, models, model, variants)
    slices = [map_slice(trace, "cross", *layer_head) for trace in traces]
    zoom, cards = maps.zoom(request, slices), []
    for name, trace, shown in zip(variants, traces, zoom.value, strict=True):
        key, title = f"variant-{name}", t(f"variant.{name}")
        drawn = heatmap(shown, language=language())
        cards.append(
            card(
                key,
                heading(title, models.title(model)),
                line(t(f"variant.{name}.about")),
                results.translation(trace.prediction, traces[0].prediction),
                _dropped(trace, traces[0]),
                figure(key, drawn, title, height=MAP_HEIGHT),
                _unreached(trace),
                results.cost(model, variants[name]),
            )
        )
    unread, reading = (
        results.unread(models, *traces),
        (caption(t("rows.read_produced")), caption(t("variants.marks"))),
    )
    return stack(unread, zoom, columns(cards), maps.legend(slices), reading, key="variants")


def _dropped(trace: Trace, first: Trace) -> Node:
    """Every card has this line, so that the maps stay level."""
    if trace is first:
        return caption(t("variant.first"))
    words = [(el("del", word), " ") for word in results.dropped(trace.prediction, first.prediction)]
    return el("div.prose.quiet.dropped", t("variant.dropped" if words else "variant.whole"), words)


def _unreached(trace: Trace) -> Node | None:
    attention = trace["cross"]
    if attention.centres is None:
        return None
    words = attention.by_word()
    seen = zip(words.key_axis.tokens, words.allowed[0, 0].any(axis=0), strict=True)
    names = [
        f"“{word.label}”" for word, reached in seen if word.label[:1].isalnum() and not reached
    ]
    return caption(t("variant.unreached", words=t("comma").join(names))) if names else None
