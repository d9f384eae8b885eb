"""The tokens that a user names for a recording, so that a mask can find its words in them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ...errors import InputError, several
from ...intervention import Intervention
from ...intervention.intervention import Extents
from ...masks.extents import extent_of
from ...masks.positions import Extent
from ...text.patches import Patches
from ...text.tokens import SENTENCE, Axis
from ...trace import MAP_NAMES
from ..base import axes_of
from .calls import labelled_axis


@dataclass(frozen=True)
class Labels:
    """Each is one list of labels for the whole batch, or a list for each item."""

    tokens: Any
    source: Any

    def check(self) -> None:
        if self.tokens is None:
            raise InputError(
                "A module gets numbers, so a word cannot be found in its input. Give tokens=[…] "
                "with a label for each position, or use positions.",
                "模块收到的是数字，无法在其中找词。"
                "请用 tokens=[…] 给出每个位置的标签，或改用位置。",
            )

    def check_count(self, map_name: str, keys: int, batch: int) -> None:
        """Or a word would stand for another token. Further labels may be for tokens to come."""
        from_source = map_name != "decoder" and self.source is not None
        name, labels = ("source_tokens", self.source) if from_source else ("tokens", self.tokens)
        for count in map(len, _axes(name, labels, batch)):
            if count < keys or (count > keys and map_name != "decoder"):
                raise InputError(
                    f"{name} has {count} labels, and the {map_name} map has {keys} keys. Give a "
                    "label for every position, padding included.",
                    f"{name} 有 {count} 个标签，而 {map_name} 图有 {keys} 个键。"
                    "每个位置（包括填充）都要有标签。",
                )

    def located(
        self, change: Intervention, patches: Mapping[str, Patches], batch: int | None = None
    ) -> list[Intervention]:
        """One for each item, or just one if it names no word. `patches` are by map."""
        if not change.needs_locating:
            return [change]
        unlabelled: list[Extents] = [dict.fromkeys(MAP_NAMES, (Extent(0, 0), Extent(0, 0)))]
        found = self._extents(batch) if change.words else unlabelled
        return [change.located(with_patches(each, patches)) for each in found]

    def _extents(self, batch: int | None) -> list[Extents]:
        source = self.tokens if self.source is None else self.source
        batch = batch or max(len(_axes("tokens", each)) for each in (self.tokens, source))
        written = map(extent_of, _axes("tokens", self.tokens, batch))
        read = map(extent_of, _axes("source_tokens", source, batch))
        return [
            axes_of(source, target) | {"pooling": (extent_of(SENTENCE), source)}
            for source, target in zip(read, written, strict=True)
        ]


def with_patches(extents: Extents, patches: Mapping[str, Patches]) -> Extents:
    """They are a map's keys, and only in an encoder its queries too."""
    return {
        name: (
            queries._replace(patches=patches.get(name) if name == "encoder" else None),
            keys._replace(patches=patches.get(name)),
        )
        for name, (queries, keys) in extents.items()
    }


def _axes(name: str, labels: Any, batch: int | None = None) -> list[Axis]:
    items = labels.tolist() if hasattr(labels, "tolist") else several(labels)
    if not items or not all(isinstance(each, list | tuple) for each in items):
        return [labelled_axis(name, labels)] * (batch or 1)
    if batch and len(items) != batch:
        raise InputError(
            f"{name} has {len(items)} lists, and the batch {batch} items. Give one for each.",
            f"{name} 有 {len(items)} 个列表，而批次有 {batch} 项。请为每一项各给一个。",
        )
    return [labelled_axis(name, each) for each in items]
