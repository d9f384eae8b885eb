"""What a model offers so that its result can be traced to words, sentences or patches."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from ..attention import RunState
from ..intervention import Intervention
from ..text.tokenizer import Encoded

Batch = tuple[list[int], Tensor, RunState]  # which sources ran, their outputs, and their maps


class Explainable(ABC):
    """What a classifier offers so that its decision can be traced to words.

    The outputs are a probability for each label, or else a single score.
    """

    labels: tuple[str, ...]

    @abstractmethod
    def batches(self, sources: Sequence[Encoded], intervention: Intervention) -> Iterator[Batch]:
        """Sources of like length at a time. A source may have lost all of its words."""

    def outputs(self, sources: Sequence[Encoded], change: Intervention) -> Tensor:
        """(sources, outputs)"""
        results = torch.empty(len(sources), len(self.labels))
        for chosen, outputs, _ in self.batches(sources, change):
            results[chosen] = outputs
        return results

    @abstractmethod
    def embed(self, source: Encoded) -> Tensor:
        """The tokens' embeddings, (T, E)."""

    @abstractmethod
    def outputs_from(self, embedded: Tensor, source: Encoded, change: Intervention) -> Tensor:
        """(B, T, E) in place of the source's embeddings to (B, outputs), with gradients."""


class Answering(ABC):
    """What a model that writes offers so that its answer can be traced to the prompt."""

    @abstractmethod
    def answer_logs(self, source: Encoded, ids: Sequence[int], change: Intervention) -> np.ndarray:
        """The log-probability of each token of the answer `ids`, given those before it."""


class Seeing(ABC):
    """What a classifier of pictures offers so that its decision can be traced to patches."""

    labels: tuple[str, ...]

    @abstractmethod
    def outputs_under(self, source: Encoded, changes: Sequence[Intervention]) -> Tensor:
        """(changes, outputs), as one batch. The changes are located already."""

    @abstractmethod
    def weight_gradients(
        self, source: Encoded, change: Intervention, output: int
    ) -> list[tuple[Tensor, Tensor]]:
        """For each layer, its weights (H, T, T) and the gradient of that output's logit by them."""
