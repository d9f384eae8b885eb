"""The tokens that a user names for a recording, so that a mask can find its words in them."""

from dataclasses import dataclass
from typing import Any

from ...errors import InputError, several
from ...intervention import Intervention
from ...masks.positions import Extent
from ...text.tokens import SENTENCE
from ..base import axes_of, extent_of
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

    def located(self, change: Intervention, batch: int) -> list[Intervention]:
        """One for each item, or just one if it names no word."""
        if not change.words:
            return [change]
        written = _extents("tokens", self.tokens, batch)
        read = written if self.source is None else _extents("source_tokens", self.source, batch)
        return [
            change.located(axes_of(source, target) | {"pooling": (extent_of(SENTENCE), source)})
            for source, target in zip(read, written, strict=True)
        ]


def _extents(name: str, labels: Any, batch: int) -> list[Extent]:
    items = several(labels)
    if not items or not all(isinstance(each, list | tuple) for each in items):
        return [extent_of(labelled_axis(name, labels))] * batch
    if len(items) != batch:
        raise InputError(
            f"{name} has {len(items)} lists, and the batch {batch} items. Give one for each.",
            f"{name} 有 {len(items)} 个列表，而批次有 {batch} 项。请为每一项各给一个。",
        )
    return [extent_of(labelled_axis(name, each)) for each in items]
