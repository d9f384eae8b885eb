"""Grouped heads: query heads share keys and values, and the cache shrinks."""

import numpy as np

from attn_core.cache_size import CacheSize
from attn_core.drawings.heatmap import heatmap
from attn_core.drawings.sharing import shared_heads
from attn_core.trace.slices import foreign_slice

from ...controls.cache_memory import calculator
from ...controls.figures import figure
from ...controls.layout import caption, card, columns, heading, line, row, stack
from ...controls.nodes import Node, el
from ...state.request import Request
from ...strings import language, t
from .view import View, among, pictured

# Both are (heads, tokens, width). With fewer key heads, the first ones stay.
Q = np.array(
    [
        [[1.0, 0], [0, 2], [1, -1]],
        [[0, 2], [-1, 0], [1, 1]],
        [[-2, 1], [2, 0], [0, 1]],
        [[2, 1], [0, -1], [-2, 0]],
    ]
)
K = np.array(
    [
        [[1.0, 1], [0, 1], [2, 0]],
        [[0, 2], [2, 0], [-1, 0]],
        [[2, 0], [0, -1], [0, 2]],
        [[-1, 1], [1, 1], [0, -2]],
    ]
)
HEADS, TOKENS, WIDTH = Q.shape
KEY_HEADS = (4, 2, 1)
LARGE, LARGE_TOKENS = CacheSize(32, 32, 32, 128, number_bytes=2), 4096  # Llama 2 7B


def reads(key_heads: int) -> list[int]:
    """The key head of each query head."""
    return [head // _size(key_heads).group for head in range(HEADS)]


def maps(key_heads: int) -> np.ndarray:
    import torch

    from attn_core.attention import masked_softmax, scaled_scores

    q, k = map(torch.from_numpy, (Q, K[reads(key_heads)]))
    return masked_softmax(scaled_scores(q, k)).numpy()


def view(request: Request) -> View:
    chosen = among(request, "key_heads", t("groups.key_heads"), KEY_HEADS, HEADS)
    size, weights = _size(chosen.value), maps(chosen.value)
    taken, different = size.bytes(TOKENS), len(np.unique(weights.round(2), axis=0))
    result = t(
        "groups.result",
        key_heads=size.key_heads,
        bytes=taken,
        share=taken / _size(HEADS).bytes(TOKENS),
        heads=HEADS,
        different=different,
    )
    wiring = shared_heads(
        reads(size.key_heads),
        [t("groups.query", number=at) for at in range(HEADS)],
        [t("groups.key", number=at) for at in range(size.key_heads)],
    )
    working = t("groups.bytes", key_heads=size.key_heads, width=WIDTH, tokens=TOKENS, bytes=taken)
    sharing = pictured(
        "sharing", t("groups.sharing"), wiring, t(f"groups.name.{size.key_heads}"), line(working)
    )
    memory = calculator(request, LARGE, LARGE_TOKENS)
    large = card("calculator", heading(t("groups.large")), line(t("groups.large.about")), memory)
    facts = {
        "key_heads": size.key_heads,
        "group": size.group,
        "bytes": taken,
        "different_maps": different,
        "calculator_bytes": memory.value,
        "calculator_mib": memory.value / 2**20,
    }
    return View(row(chosen), result, [columns(sharing, _maps(weights, size)), large], facts)


def _size(key_heads: int) -> CacheSize:
    return CacheSize(1, HEADS, key_heads, WIDTH)


def _maps(weights: np.ndarray, size: CacheSize) -> Node:
    def of_head(head: int, key: int) -> Node:
        shown = foreign_slice(weights[head], t("hand.tokens").split(), None, None)
        drawn = heatmap(shown, language=language(), positions=False)
        title = t("groups.map", query=head, key=key)
        return stack(
            line(title), figure(f"head{head}", drawn, title, height=170, of=t("page.hand"))
        )

    each = [of_head(*pair) for pair in enumerate(reads(size.key_heads))]
    about = caption(t("groups.maps.about"))
    return card("maps", heading(t("groups.maps")), el("div.head-maps", each), about)
