"""A saved trace, shown without its model."""

from dataclasses import replace

from attn_core.drawings.heads import thumbnails
from attn_core.drawings.wording import how_made
from attn_core.tables.formats import Choices
from attn_core.trace import LayerHead, Trace, main_map
from attn_core.trace.overlays import picture_map
from attn_core.trace.slices import map_slice

from ...controls import fields, files, maps, overlays, results
from ...controls.figures import figure
from ...controls.head_view import head_view
from ...controls.layout import caption, card, columns, heading, refusal, row, stack
from ...controls.nodes import Node, Parts
from ...controls.sentence_map import exchange, sentence_map
from ...state import actions
from ...state.models import Models
from ...state.request import Request
from ...state.upload import is_trace
from ...strings import language, t

THUMBNAILS_HEIGHT = 520


def scene(request: Request, models: Models) -> Parts:
    session = models.session
    newest = next(filter(is_trace, reversed(session.files)), "")
    reference = request.get("trace", newest)
    upload = session.read(reference, Choices()) if is_trace(reference) else None
    chooser = files.chooser(session, t("trace.about"), traces=True)
    if upload is None or (trace := upload.trace) is None:
        problem = upload and upload.problem and refusal(upload.problem)
        missing = reference and (problem or files.gone(reference))
        title = heading(t("page.trace"), upload.name if upload else "")
        yield "about", stack(title, missing, card("yours", chooser))
        return
    resets = actions.forget("layer", "head", "patch", "summary", "from", "to")
    chosen = fields.choice(
        request, "map", t("map"), list(trace.maps), main_map(trace.maps), maps.map_title, resets
    )
    name = chosen.value
    layers, heads = trace[name].layers, trace[name].weights.shape[1]
    layer_head = maps.pick_layer_head(request, layers, heads, (layers[-1], None))
    layer, head = layer_head.value
    title = row(
        heading(t("page.trace"), upload.name), fields.menu("another", t("trace.open"), chooser)
    )
    if picture_map(trace) == name:
        looking = overlays.looking(request, trace)
        controls = row(len(trace.maps) > 1 and chosen, layer_head, looking)
        yield "about", stack(title, caption(how_made(trace, language())), controls)
        yield "heads", _over_the_picture(trace, layer_head.value, looking.value)
        return
    asked = exchange(trace)
    about = stack(
        title,
        caption(how_made(trace, language())),
        asked or results.tinted(map_slice(trace, name, layer, head, words=True)),
        row(chosen, layer_head, maps.by_words(request)),
        results.future(trace),
        results.unread(models, trace),
    )
    yield "about", about
    if trace[name].kept:
        outcome = not asked and results.outcome(trace.prediction)
        yield "heads", stack(outcome, sentence_map(request, trace, name, layer_head.value))
        return

    opened, muted = None if head is None else (layer, head), trace.intervention.muted_in(name)
    drawn = replace(thumbnails(trace[name], opened, muted, language()), trace=trace)
    tiles = figure(
        "thumbnails", drawn, t("thumbnails"), height=THUMBNAILS_HEIGHT, cell_into=("layer", "head")
    )
    all_heads = card("all", results.outcome(trace.prediction), tiles)
    yield (
        "heads",
        columns(all_heads, card("one", head_view(request, trace, name, layer_head.value))),
    )


def _over_the_picture(trace: Trace, layer_head: LayerHead, queries: list[int] | None) -> Node:
    pointer = overlays.pointer(trace, layer_head, queries)
    one = card(
        "one",
        heading(overlays.whose(trace, layer_head, queries)),
        overlays.attention("overlay", trace, layer_head, queries, **pointer),
        exchange(trace) or results.outcome(overlays.briefly(trace.prediction)),
        overlays.legend(trace),
    )
    return columns(one, card("all", overlays.all_heads(trace, layer_head, queries, "one")))
