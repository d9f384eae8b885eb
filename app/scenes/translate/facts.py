"""What a lesson can check on this page."""

from collections.abc import Sequence
from typing import Any

from attn_core import Trace
from attn_core.text.tokens import visible
from attn_core.trace.slices import MapSlice

from ...controls.maps import Place


def of_view(view: str) -> dict[str, Any]:
    return {"view": view}


def of_step(trace: Trace, now: int, shown: MapSlice, place: Place) -> dict[str, Any]:
    """Where step `now`, counted from 0, looks most, and where the step before it did.

    `shown` is the first map on the page, at the layer and head of `place`.
    """
    before, at = shown.values[[max(now - 1, 0), now]].argmax(axis=1)
    between_words = all(shown.keys.labels[each][:1].isalnum() for each in (before, at))
    words = {
        "looked_at": shown.keys.labels[before],
        "looks_at": shown.keys.labels[at],
        "produced": trace.prediction.steps[now].token,
    }
    named = {name: visible(word) for name, word in words.items()}
    return named | {"jump": int(at - before) * between_words}


def of_windows(traces: Sequence[Trace]) -> dict[str, Any]:
    """The translations under global, local-m and local-p attention."""
    return {"local_differs": len({trace.prediction.text for trace in traces}) > 1}
