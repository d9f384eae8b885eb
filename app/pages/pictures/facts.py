"""What a lesson can check on this page."""

from collections.abc import Mapping
from typing import Any

from attn_core import Trace
from attn_core.trace.overlays import overlay_of

from ...controls import overlays
from .painting import hidden_in
from .panels import radius
from .view import View


def facts(view: View, changed: Mapping[str, Trace]) -> dict[str, Any]:
    found: dict[str, Any] = {
        "patches": len(view.patches.positions),
        "patch_looks": bool(view.queries),
    }
    if view.queries:
        row, column = divmod(view.queries[0] - view.patches.first, view.patches.columns)
        weights = overlay_of(view.full, *view.layer_head, view.queries).values
        around = weights[max(0, row - 1) : row + 2, max(0, column - 1) : column + 2]
        found["near_share"] = 100 * float(around.sum())
        found["even_near_share"] = 100 * around.size / len(view.full.source)
    first = overlays.briefly(view.full.prediction)
    if first.label is None or not changed:
        return found
    painted, window = (overlays.briefly(changed[name].prediction) for name in ("painted", "window"))
    hidden, change = hidden_in(changed["painted"], view), changed["painted"].intervention
    of_the_class = overlay_of(view.full, *view.layer_head).values
    return found | {
        "first_class": first.label,
        "first_probability": 100 * first.probabilities[first.label],
        "painted_class": painted.label,
        "first_class_left": 100 * painted.probabilities[first.label],
        "flipped": painted.label != first.label,
        "hidden_patches": len(hidden),
        "hidden_share": 100
        * float(of_the_class.flat[[at - view.patches.first for at in hidden]].sum()),
        "boosted": bool(change.boosts),
        "radius": radius(view).value,
        "window_class": window.label,
        "window_flipped": window.label != first.label,
    }
