"""What all panels of the page share."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from attn_core import Trace
from attn_core.picture import Picture
from attn_core.text.patches import Patches
from attn_core.trace import LayerHead
from attn_core.trace.overlays import patches_in

from ...controls import overlays, results
from ...controls.layout import line
from ...controls.nodes import Node
from ...state.models import Models
from ...state.request import Request
from ...strings import t


@dataclass(frozen=True)
class View:
    request: Request
    models: Models
    model: str
    picture: Picture
    full: Trace  # the run without any change
    layer_head: LayerHead
    queries: list[int] | None  # None is the class token

    @property
    def patches(self) -> Patches:
        return patches_in(self.full)[2]

    def run(self, options: Mapping[str, Any]) -> Trace:
        return self.models.run(self.model, self.picture, **options)

    def overlay(self, key: str, trace: Trace, **options: Any) -> list[Node]:
        return overlays.attention(key, trace, self.layer_head, self.queries, **options)

    def outcome(self, trace: Trace) -> list[Any]:
        """Against the full run. Once the class is another, also what is left of the first one."""
        now, first = (overlays.briefly(each.prediction) for each in (trace, self.full))
        left = None
        if first.label is not None and now.label != first.label:
            shares = {
                "before": first.probabilities[first.label],
                "now": now.probabilities[first.label],
            }
            left = line(t("pictures.left", label=first.label, **shares))
        return [results.outcome(now, first if trace.intervention.edits else None), left]
