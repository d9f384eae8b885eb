"""Two words, and the heads that link them."""

import numpy as np

from attn_core.drawings.heads import Head
from attn_core.text.tokens import Axis, visible
from attn_core.text.words import group_words, merge
from attn_core.trace import AttentionMap

from ...controls import fields
from ...controls.head_view import opening
from ...controls.layout import caption, heading, notice, row, stack
from ...controls.nodes import Field, Node, el
from ...state.request import Request
from ...strings import t
from .ranked import ranked_head

RANKED = 12


def ranking(request: Request, attention: AttentionMap, opened: Head | None) -> Node:
    query = _word(request, "row", attention.query_axis, -1)
    key = _word(request, "column", attention.key_axis, 0)
    cells = ..., query.value, key.value
    weights = attention.weights[cells].sum(axis=-1).mean(axis=-1)  # as words are merged everywhere
    best = np.argsort(-weights, axis=None, kind="stable")[:RANKED]
    buttons = [
        ranked_head(layer, head, weights[layer, head], opening(layer, head), opened)
        for layer, head in zip(*np.unravel_index(best, weights.shape), strict=True)
    ]
    linked = attention.allowed[cells].any()
    return stack(
        heading(t("pair.title")),
        row(query, key),
        el("div.ranking", buttons) if linked else notice(t("pair.masked")),
        caption(t("pair.about")),
    )


def _word(request: Request, name: str, axis: Axis, default: int) -> Field[slice]:
    """The chosen word's pieces. `default` counts among the words that are no marks."""
    groups = group_words(axis)
    words = merge(axis, groups).tokens
    plain = [at for at, word in enumerate(words) if word.typed and word.label[:1].isalnum()]
    label = t(f"pair.{name}")
    chosen = fields.choice(
        request,
        name,
        label,
        range(len(words)),
        (plain or [0])[default],
        lambda at: f"{visible(words[at].label)[:30]} ({at})",
    )
    pieces = groups[chosen.value]
    return Field(slice(pieces.start, pieces.stop), fields.labelled(label, chosen))
