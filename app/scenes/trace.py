"""A saved trace, shown without its model."""

from attn_core.drawings.heads import thumbnails
from attn_core.drawings.wording import how_made
from attn_core.trace import main_map
from attn_core.trace.slices import map_slice

from ..controls import fields, maps, results
from ..controls.figures import figure
from ..controls.head_view import head_view
from ..controls.layout import aside, card, columns, heading, refusal, row, stack
from ..controls.sentence_map import sentence_map
from ..models import Models
from ..nodes import Parts
from ..state import actions
from ..state.desk import Desk
from ..state.request import Request
from ..strings import language, t

THUMBNAILS_HEIGHT = 520


def scene(request: Request, models: Models, desk: Desk) -> Parts:
    if desk.problem:
        yield "file", refusal(desk.problem)
    if desk.trace is None:
        yield "about", heading(t("page.trace"), t("trace.about"))
        return
    file, trace = desk.trace
    resets = actions.forget("layer", "head", "summary", "from", "to")
    chosen = fields.choice(
        request, "map", t("map"), list(trace.maps), main_map(trace.maps), maps.map_title, resets
    )
    name = chosen.value
    layers, heads = trace[name].layers, trace[name].weights.shape[1]
    place = maps.place(request, layers, heads, (layers[-1], None))
    layer, head = place.value
    about = stack(
        heading(t("page.trace"), file),
        aside(how_made(trace, language())),
        results.tinted(map_slice(trace, name, layer, head, words=True)),
        row(chosen, place, maps.by_words(request)),
        results.unread(models, trace),
    )
    yield "about", about
    if trace[name].kept:
        yield (
            "heads",
            stack(
                results.outcome(trace.prediction), sentence_map(request, trace, name, place.value)
            ),
        )
        return

    opened, muted = None if head is None else (layer, head), trace.intervention.muted_places(name)
    drawn = thumbnails(trace[name], opened, muted, language())
    tiles = figure(
        "thumbnails", drawn, t("thumbnails"), height=THUMBNAILS_HEIGHT, by_place=("layer", "head")
    )
    all_heads = card("all", results.outcome(trace.prediction), tiles)
    yield "heads", columns(all_heads, card("one", head_view(request, trace, name, place.value)))
