"""What a lesson can check on Compare masks: the second panel's run, against the first's."""

from typing import Any

import numpy as np

from attn_core import Trace
from attn_core.analysis.metric import support
from attn_core.text.tokens import visible
from attn_core.trace import LayerHead
from attn_core.trace.slices import MapSlice, map_slice

from ...strings import t
from .hidden_words import words_of
from .panel import Panel


def of_panel(panel: Panel, trace: Trace, first: Trace, layer_head: LayerHead) -> dict[str, Any]:
    attention = trace[panel.map_name]
    rows, keys = (
        np.array([token.kind != "padding" for token in axis.tokens])
        for axis in (attention.query_axis, attention.key_axis)
    )
    allowed = attention.allowed[:, :, rows][..., keys]
    seen, weights = np.asarray(allowed.any(axis=(0, 1))), attention.weights[:, :, rows]
    distances = np.abs(np.subtract(*np.indices(seen.shape)))
    longest = int(distances[seen].max(initial=0))
    shown, before = (map_slice(each, panel.map_name, *layer_head) for each in (trace, first))
    return {
        "largest_weight": _largest_weight(shown),
        "first_largest_weight": _largest_weight(before),
        "hard": bool(((weights > 0).sum(axis=-1) <= 1).all()),
        "padding_tokens": int((~keys).sum()),
        "padding_weight": 100 * weights[..., ~keys].sum(axis=-1).mean(),
        "cut_share": 100 * (1 - allowed.mean()),
        "longest_link": longest,
        "window": bool((allowed == (distances <= longest)).all()),
        **_hidden(panel.map_name, trace, first, layer_head, allowed),
        **_prediction(trace, first),
    }


def _largest_weight(shown: MapSlice) -> float:
    rows = [token.kind != "padding" for token in shown.queries.tokens]
    return 100 * float(shown.values[rows].max(axis=1).mean())


def _hidden(
    name: str, trace: Trace, first: Trace, layer_head: LayerHead, allowed: np.ndarray
) -> dict[str, Any]:
    """A word is hidden if no row may see it, whether by a click, by painting or by a rule."""
    merged = map_slice(first, name, *layer_head, words=True)
    words = words_of(first[name].key_axis)
    ranked = [words[at] for at in np.argsort(-merged.received()) if words[at].token.typed]
    hidden = [
        word
        for word in ranked
        if not allowed[..., word.positions.start : word.positions.stop].any()
    ]
    columns = np.isin(np.arange(allowed.shape[-1]), [at for it in hidden for at in it.positions])
    pooled = "pooling" in trace and trace["pooling"].allowed[..., np.flatnonzero(columns)].any()
    named = t("comma").join
    return {
        "hidden_words": len(hidden),
        "other_cuts": not allowed[..., ~columns].all(),
        "unpooled": bool(hidden) and not pooled,
        "hidden": named(visible(word.token.label) for word in hidden),
        "top_words": named(f"“{visible(word.token.label)}”" for word in ranked[:3]),
    } | ({"hidden_rank": ranked.index(hidden[0]) + 1} if hidden else {})


def _prediction(trace: Trace, first: Trace) -> dict[str, Any]:
    now, before = trace.prediction, first.prediction
    if now.label is None or before.label is None:
        return {
            "translation": now.text,
            "first_translation": before.text,
            "translation_changed": now.text != before.text,
        }
    was = before.probabilities[before.label]
    return {
        "label": now.label,
        "first_label": before.label,
        "probability": 100 * now.probabilities[now.label],
        "first_probability": 100 * was,
        "flipped": now.label != before.label,
        "change": 100 * abs((support(now, before) or 0) - was),
    }
