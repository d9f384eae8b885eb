"""A saved trace, shown without its model."""

from dataclasses import replace

from attn_core.drawings.heads import thumbnails
from attn_core.drawings.wording import how_made
from attn_core.tables.formats import Choices
from attn_core.trace import main_map
from attn_core.trace.future import future_remark
from attn_core.trace.slices import map_slice

from ..controls import fields, files, maps, results
from ..controls.figures import figure
from ..controls.head_view import head_view
from ..controls.layout import aside, card, columns, heading, notice, refusal, row, stack
from ..controls.sentence_map import exchange, sentence_map
from ..models import Models
from ..nodes import Parts
from ..state import actions
from ..state.desk import Desk
from ..state.request import Request
from ..state.upload import is_trace
from ..strings import language, t

THUMBNAILS_HEIGHT = 520


def scene(request: Request, models: Models, desk: Desk) -> Parts:
    newest = next(filter(is_trace, reversed(desk.files)), "")
    reference = request.get("trace", newest)
    upload = desk.read(reference, Choices()) if is_trace(reference) else None
    chooser = files.chooser(desk, t("trace.about"), traces=True)
    if upload is None or (trace := upload.trace) is None:
        problem = upload and upload.problem and refusal(upload.problem)
        missing = reference and (problem or files.gone(reference))
        title = heading(t("page.trace"), upload.name if upload else "")
        yield "about", stack(title, missing, card("yours", chooser))
        return
    resets = actions.forget("layer", "head", "summary", "from", "to")
    chosen = fields.choice(
        request, "map", t("map"), list(trace.maps), main_map(trace.maps), maps.map_title, resets
    )
    name = chosen.value
    layers, heads = trace[name].layers, trace[name].weights.shape[1]
    place = maps.place(request, layers, heads, (layers[-1], None))
    layer, head = place.value
    asked = exchange(trace)
    about = stack(
        row(
            heading(t("page.trace"), upload.name), fields.menu("another", t("trace.open"), chooser)
        ),
        aside(how_made(trace, language())),
        asked or results.tinted(map_slice(trace, name, layer, head, words=True)),
        row(chosen, place, maps.by_words(request)),
        (future := future_remark(trace, language())) and notice(future, "warning"),
        results.unread(models, trace),
    )
    yield "about", about
    if trace[name].kept:
        outcome = not asked and results.outcome(trace.prediction)
        yield "heads", stack(outcome, sentence_map(request, trace, name, place.value))
        return

    opened, muted = None if head is None else (layer, head), trace.intervention.muted_places(name)
    drawn = replace(thumbnails(trace[name], opened, muted, language()), trace=trace)
    tiles = figure(
        "thumbnails", drawn, t("thumbnails"), height=THUMBNAILS_HEIGHT, by_place=("layer", "head")
    )
    all_heads = card("all", results.outcome(trace.prediction), tiles)
    yield "heads", columns(all_heads, card("one", head_view(request, trace, name, place.value)))
