"""What a lesson can check on this page."""

from typing import Any

from attn_core import Trace
from attn_core.assets import measured
from attn_core.text.tokens import visible
from attn_core.trace import LayerHead
from attn_core.trace.slices import MapSlice, map_slice


def of_step(trace: Trace, now: int, shown: MapSlice, layer_head: LayerHead) -> dict[str, Any]:
    """Where step `now`, counted from 0, looks most, and where the step before it did.

    `shown` is the first map on the page, at the layer and head of `layer_head`.
    """
    before, at = shown.values[[max(now - 1, 0), now]].argmax(axis=1)
    between_words = all(shown.keys.labels[each][:1].isalnum() for each in (before, at))
    words = {
        "looked_at": shown.keys.labels[before],
        "looks_at": shown.keys.labels[at],
        "produced": trace.prediction.steps[now].token,
    }
    named = {name: visible(word) for name, word in words.items()}
    return (
        named | {"jump": int(at - before) * between_words} | _of_the_head(trace, shown, layer_head)
    )


def _of_the_head(trace: Trace, shown: MapSlice, layer_head: LayerHead) -> dict[str, Any]:
    """The open cross head, against the one that was taught to align, if the model has one."""
    layer, head = layer_head
    facts = {"layer": layer, "one_head": head is not None} | (
        {} if head is None else {"head": head}
    )
    taught = measured().get(trace.model, {}).get("alignment", {}).get("taught")
    if not taught:
        return facts
    peaks = map_slice(trace, "cross", *taught).values.argmax(axis=1)
    words = [step.token[:1].isalnum() for step in trace.prediction.steps]
    same = (shown.values.argmax(axis=1) == peaks)[words]
    agreement = {"agreement": 100 * float(same.mean())} if len(same) else {}
    return facts | {"taught": list(layer_head) == taught, "words": len(same)} | agreement
