"""What a network must offer to serve as a classifier or as a translator."""

import copy
from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple

from torch import Tensor, nn

from ...attention import RunState
from ...intervention import Intervention


class MapSize(NamedTuple):
    layers: int
    heads: int


class Block(NamedTuple):
    """What stands around one map's attention, in each layer."""

    width: int
    pre_norm: bool
    hidden: int | None  # the feed-forward network's width. None if another attention follows
    norm: str = "LayerNorm"


class Network(nn.Module, ABC):
    kind: ClassVar[str]  # its name in a model folder's config
    sizes: Any  # a frozen dataclass with at least `vocabulary` and `max_tokens`
    maps: dict[str, MapSize]
    modes: ClassVar[tuple[str, ...]] = ("global",)
    pre_norm: ClassVar[bool] = False
    embedding: nn.Embedding

    def output_projection(self, name: str, layer: int) -> nn.Linear | None:
        """The layer that mixes a map's heads, where there is one."""
        return None


class ClassifierNetwork(Network):
    special_tokens: ClassVar[bool]  # whether it reads [start] and [end] around the text
    classifier: nn.Linear  # the last layer
    trained_under = Intervention()  # part of the network, so a run's `own` is this mask

    @abstractmethod
    def classify(self, embedded: Tensor, real: Tensor, state: RunState) -> Tensor:
        """Token embeddings (B, T, E) to logits (B, classes)."""

    def forward(self, ids: Tensor, real: Tensor, state: RunState) -> Tensor:
        return self.from_embeddings(self.embedding(ids), real, state)

    def from_embeddings(self, embedded: Tensor, real: Tensor, state: RunState) -> Tensor:
        state.built_in = self.trained_under.edits
        return self.classify(embedded, real, state)

    def with_classes(self, kept: list[int]) -> "ClassifierNetwork":
        """A network that shares every layer with this one but the last, which has these rows."""
        twin, last = copy.copy(self), copy.deepcopy(self.classifier)
        last.weight.data, last.bias.data = last.weight.data[kept], last.bias.data[kept]
        last.out_features = len(kept)
        twin._modules = self._modules | {"classifier": last}
        return twin


class Memory(NamedTuple):
    """What the encoder leaves for the decoder."""

    states: Tensor  # (B, Tk, D)
    real: Tensor  # (B, Tk)


class TranslatorNetwork(Network):
    @abstractmethod
    def encode(self, ids: Tensor, real: Tensor, state: RunState) -> Memory:
        """Runs once for a sentence."""

    @abstractmethod
    def decode(self, ids: Tensor, real: Tensor, memory: Memory, state: RunState) -> Tensor:
        """The output's tokens (B, Tq) to states (B, Tq, E). Row t chooses token t + 1.

        `ids` stand at `state.positions`; `real` covers the cached tokens before them too.
        """

    def project(self, states: Tensor) -> Tensor:
        """(..., E) to logits (..., vocabulary), by the embedding matrix itself."""
        return nn.functional.linear(states, self.embedding.weight)
