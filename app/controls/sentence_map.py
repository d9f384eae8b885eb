"""A long text's map: sentence by sentence, and the words of any two. And what heads it."""

import re
from itertools import groupby

from attn_core import Trace
from attn_core.drawings.heatmap import heatmap
from attn_core.text.sentences import group_sentences, sentence_spans
from attn_core.text.words import merge
from attn_core.trace import LayerHead, main_map
from attn_core.trace.slices import map_slice, zoomed

from ..state import actions
from ..state.request import Request
from ..strings import language, t
from . import maps
from .figures import figure
from .layout import caption, card, columns, heading, notice, stack
from .nodes import Node, el

MAP_HEIGHT = 560
_QUOTED = 160  # characters


def sentence_map(
    request: Request, trace: Trace, name: str, layer_head: LayerHead, column: int = 0
) -> Node:
    """It opens on the last sentence's row, and on this column."""
    whole, hidden = map_slice(trace, name, *layer_head, sentences=True).without_special_tokens()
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
        figure(
            "sentences",
            drawn,
            title,
            height=MAP_HEIGHT,
            cell_into=("row", "column"),
            also=actions.reveal("words"),
        ),
        maps.legend([whole]),
        caption(t("sentences.about") + " " + t("hide_special.share", share=hidden)),
    )
    query, key = whole.queries.tokens[cell[0]], whole.keys.tokens[cell[1]]
    if not (query.typed and key.typed):
        return sentences
    words = heatmap(zoomed(trace, name, *layer_head, cell), language=language(), positions=False)
    title = t("sentences.zoom")
    quoted = t("sentences.pair", query=_shortened(query.label), key=_shortened(key.label))
    zoom = stack(heading(title), caption(quoted), figure("words", words, title, height=MAP_HEIGHT))
    return columns(sentences, card("words", zoom), key="sentence-map")


def exchange(trace: Trace) -> Node | None:
    """The question and its answer, if the trace is of a model that answered one."""
    prediction, tokens = trace.prediction, trace.source.tokens
    messages = [list(each) for typed, each in groupby(tokens, lambda token: token.typed) if typed]
    if prediction.text is None or prediction.direction or not messages or "decoder" not in trace:
        return None
    message = trace.text[messages[-1][0].start : messages[-1][-1].end].strip()
    *passage, question = re.split(r"\n\s*\n", message)  # as Ask joins the two
    # A chat's template goes on after the last message.
    is_chat = bool(trace.text[messages[-1][-1].end :].strip()) and not trace.source.cut
    if not (passage or is_chat or question.endswith(("?", "？"))):
        return None
    if not passage:
        question = question[max((start for start, _ in sentence_spans(question)), default=0) :]
    lines = {"ask.question": _shortened(question), "ask.written": prediction.text.strip()}
    shown = [
        el("div.titled", el("span", t(title)), el("div.output.typed", text or t("no_output")))
        for title, text in lines.items()
    ]
    return stack(shown, masked_sentences(trace), key="exchange")


def masked_sentences(trace: Trace) -> Node | None:
    """Names those that the run's mask hides from every token."""
    name = main_map(trace.maps)
    attention, change = trace[name], trace.intervention
    if name not in change.masks or change.heads is not None or change.layers is not None:
        return None
    keys = attention.key_axis
    allowed = change.masks[name].allowed(len(attention.query_axis), len(keys))

    def is_hidden(sentence: range) -> bool:
        written = [at for at in sentence if keys.tokens[at].typed and keys.tokens[at].label.strip()]
        return bool(written) and not allowed[:, written].any()

    if not (hidden := list(filter(is_hidden, group_sentences(keys)))):
        return None
    said = t("sentences.masked", sentences=_shortened(" ".join(merge(keys, hidden).labels)))
    if any(allowed[:, sentence].any() for sentence in hidden):
        said += " " + t("sentences.masked.spaces")
    return notice(said, "warning")


def _shortened(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _QUOTED else line[:_QUOTED] + "…"
