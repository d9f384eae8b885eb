"""What one run of a model produced: its maps and its prediction."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from ..errors import RunWarning, quoted
from ..intervention import Intervention
from ..intervention.map_names import known_map
from ..picture import Preview
from ..saving import replacing
from ..text.language import Language
from ..text.phrases import Phrases
from ..text.tokens import Axis
from . import file
from .display import Displayed
from .maps import AttentionMap
from .prediction import Prediction

say = Phrases(Path(__file__).with_name("strings.toml")).say


@dataclass(frozen=True, eq=False)
class Trace(Displayed):
    """A run's result. It records how it was made and does not need its model."""

    model: str
    source: Axis
    intervention: Intervention
    maps: Mapping[str, AttentionMap]
    prediction: Prediction
    # With `detail=True`, the values between the maps, keyed by (map, layer, stage).
    detail: Mapping[tuple[str, int, str], np.ndarray] = field(default_factory=dict)
    picture: Preview | None = None  # that its patches are of
    # On how it was read or written. A saved trace has none.
    remarks: tuple[RunWarning, ...] = field(default=(), kw_only=True)
    # The model's own rule, if it was trained under one. A saved trace does not know it.
    trained_under: Intervention = field(default=Intervention(), kw_only=True)

    def changes(self, language: Language = "en") -> list[str]:
        """For a caption: all that sets the run apart from plain soft attention."""
        own = (
            say("trained_under", language, rule=it) for it in self.trained_under.changes(language)
        )
        return [*own, *self.intervention.changes(language)]

    @property
    def text(self) -> str:
        return self.source.text

    @property
    def nbytes(self) -> int:
        """Of its arrays."""
        maps = [each.weights.nbytes + each.allowed.nbytes for each in self.maps.values()]
        picture = len(self.picture.jpeg) if self.picture else 0
        return sum(maps) + sum(values.nbytes for values in self.detail.values()) + picture

    def __getitem__(self, name: str) -> AttentionMap:
        return self.maps[known_map(name, self.maps)]

    def __contains__(self, name: object) -> bool:
        return name in self.maps

    def shortened(self) -> "Trace":
        """With a long text's maps merged into sentences, so that all their heads fit in memory."""
        maps = {name: each.by_sentence() if each.kept else each for name, each in self.maps.items()}
        return replace(self, maps=maps) if any(each.kept for each in self.maps.values()) else self

    def save(self, path: str | os.PathLike[str]) -> None:
        """To one file, which `ac.load_trace` and the app open. Its usual extension is .trace."""
        content = self.to_bytes()
        with replacing(path) as opened:
            opened.write(content)

    def to_bytes(self) -> bytes:
        """What `save` writes."""
        return file.packed(file.Contents(*(getattr(self, part) for part in file.Contents._fields)))

    def __repr__(self) -> str:
        result = self.prediction.label or self.prediction.text
        read = "a picture" if self.picture and not self.text else quoted(self.text)
        return f"<Trace of {self.model}: {read} → {result!r}; {', '.join(self.maps)}>"


def load_trace(path: str | os.PathLike[str]) -> Trace:
    """Open a file that `trace.save` wrote. It needs neither its model nor torch."""
    return trace_from(file.read(path))


def trace_from(content: bytes) -> Trace:
    return Trace(*file.unpacked(content))
