"""A long text's map: sentence by sentence, and the words of any two."""

from attn_core import Trace
from attn_core.drawings.heatmap import heatmap
from attn_core.trace.slices import map_slice, zoomed

from ..nodes import Node
from ..state.request import Request
from ..strings import language, t
from . import maps
from .figures import figure
from .layout import aside, card, columns, heading, stack

MAP_HEIGHT = 560
_QUOTED = 160  # characters


def sentence_map(
    request: Request, trace: Trace, name: str, place: maps.Place, column: int = 0
) -> Node:
    """It opens on the last sentence's row, and on this column."""
    whole, hidden = map_slice(trace, name, *place, sentences=True).without_special_tokens()
    rows, count = whole.values.shape
    cell = (
        request.number("row", 0, rows - 1, rows - 1),
        request.number("column", 0, count - 1, column),
    )
    drawn = heatmap(whole, language=language(), positions=False, marked=cell)
    title = t("sentences.title")
    sentences = card(
        "sentences",
        heading(title),
        figure("sentences", drawn, title, height=MAP_HEIGHT, by_place=("row", "column")),
        maps.legend([whole]),
        aside(t("sentences.about") + " " + t("hide_special.share", share=hidden)),
    )
    query, key = whole.queries.tokens[cell[0]], whole.keys.tokens[cell[1]]
    if not (query.typed and key.typed):
        return sentences
    words = heatmap(zoomed(trace, name, *place, cell), language=language(), positions=False)
    title = t("sentences.zoom")
    quoted = t("sentences.pair", query=query.label[:_QUOTED], key=key.label[:_QUOTED])
    zoom = stack(heading(title), aside(quoted), figure("words", words, title, height=MAP_HEIGHT))
    return columns(sentences, card("words", zoom), key="sentence-map")
