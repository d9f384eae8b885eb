"""A run as one value. Captions, links, sweeps and exports start from it, not from the controls."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from attn_core import Trace

from .models import Models


@dataclass(frozen=True)
class Run:
    models: Models  # they know which classes the model chooses from
    model: str
    text: Any  # a string, or on the page Pictures a Picture
    options: Mapping[str, Any] = field(default_factory=dict)  # the target and the intervention

    @property
    def keywords(self) -> dict[str, Any]:
        """All that `model.run` takes besides the text, with a pair's second text."""
        return self.models.inputs(self.model) | dict(self.options)

    @property
    def values(self) -> dict[str, object]:
        """Its input and its classes, as the address of any page holds them."""
        neutral = None if self.models.neutral else 0
        return {"text": self.text, "pair": self.keywords.get("pair"), "neutral": neutral}

    def changed(self, **options: Any) -> Run:
        return replace(self, options={**self.options, **options})

    def trace(self) -> Trace:
        return self.models.run(self.model, self.text, **self.options)
