"""A model on one of the networks in `networks/`, with its tokenizer."""

from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from ...text.tokenizer import Tokenizer
from ..base import Model
from ..networks.interfaces import Network

N = TypeVar("N", bound=Network)


@dataclass(eq=False, repr=False, kw_only=True)
class BundledModel(Model, Generic[N]):
    network: N
    tokenizer: Tokenizer

    def __post_init__(self) -> None:
        self.maps, self.modes = self.network.maps, self.network.modes
        self.max_tokens = self.network.sizes.max_tokens
        self.radius = getattr(self.network.sizes, "radius", None)

    def output_projection(self, name: str, layer: int) -> np.ndarray | None:
        projection = self.network.output_projection(name, layer)
        return None if projection is None else projection.weight.detach().numpy().T
