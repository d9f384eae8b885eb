"""A model on one of the networks in `networks/`, with its tokenizer."""

from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from ...text.tokenizer import Tokenizer
from ..base import Model
from ..networks.interfaces import Block, Network

N = TypeVar("N", bound=Network)


@dataclass(eq=False, repr=False, kw_only=True)
class BundledModel(Model, Generic[N]):
    network: N
    tokenizer: Tokenizer

    def __post_init__(self) -> None:
        self.maps, self.modes = self.network.maps, self.network.modes
        self.max_tokens = self.network.sizes.max_tokens
        self.radius = getattr(self.network.sizes, "radius", None)

    @property
    def can_drop_positions(self) -> bool:
        return self.block("encoder") is not None

    def block(self, name: str) -> Block | None:
        if name not in self.maps or self.network.output_projection(name, 0) is None:
            return None
        sizes = self.network.sizes
        hidden = None if name == "decoder" else sizes.feed_forward
        return Block(sizes.width, self.network.pre_norm, hidden)

    def output_projection(self, name: str, layer: int) -> np.ndarray | None:
        projection = self.network.output_projection(name, layer)
        return None if projection is None else projection.weight.detach().numpy().T
