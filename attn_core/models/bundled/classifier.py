"""A text in, a probability for each label out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor

from ...attention import RunState
from ...intervention import Intervention
from ...text.tokenizer import END_ID, PAD_ID, START_ID, Encoded, Special
from ...text.tokens import END, SENTENCE, START
from ...trace import Prediction, Trace
from ..base import Model, RunInput
from ..batching import by_length, pad_batch
from ..explainable import Batch, Explainable
from ..networks.interfaces import ClassifierNetwork
from .base import BundledModel

THREE_LABELS = ("negative", "neutral", "positive")


@dataclass(eq=False, repr=False, kw_only=True)
class Classifier(BundledModel[ClassifierNetwork], Explainable):
    task = "classification"

    labels: tuple[str, ...]
    calibration: float = 1.0  # divides the logits; fitted on dev so that 80 % means 80 %
    neutral_form: "Classifier | None" = None  # the one that `without_neutral` made this one from

    @property
    def trained_under(self) -> Intervention:
        return self.network.trained_under

    @property
    def offers_neutral(self) -> bool:
        return (self.neutral_form or self).labels == THREE_LABELS

    def with_neutral(self) -> Model:
        return (self.neutral_form or self) if self.offers_neutral else super().with_neutral()

    def without_neutral(self, calibration: float) -> "Classifier":
        """Of a model with the three labels, the form that sets negative against positive."""
        network, labels = self.network.with_classes([0, 2]), self.labels[::2]
        return replace(
            self, network=network, labels=labels, calibration=calibration, neutral_form=self
        )

    def encode(self, text: str) -> Encoded:
        if not self.network.special_tokens:
            return self.tokenizer.encode(text, self.max_tokens)
        before, after = [Special(START_ID, START)], [Special(END_ID, END)]
        return self.tokenizer.encode(text, self.max_tokens, before=before, after=after)

    def logits(self, texts: Sequence[str], **options: Any) -> Tensor:
        """Calibrated logits (texts, labels) for many texts, without their maps."""
        sources, logits = list(map(self.read, texts)), torch.empty(len(texts), len(self.labels))
        for chosen, found, _ in self._logits(sources, self.intervention(**options)):
            logits[chosen] = found
        return logits

    def batches(self, sources: Sequence[Encoded], intervention: Intervention) -> Iterator[Batch]:
        for chosen, logits, state in self._logits(sources, intervention):
            yield chosen, logits.softmax(dim=-1), state

    def embed(self, source: Encoded) -> Tensor:
        return self.network.embedding(torch.tensor(source.ids))

    def outputs_from(self, embedded: Tensor, source: Encoded, change: Intervention) -> Tensor:
        real = torch.ones(embedded.shape[:2], dtype=torch.bool)
        logits = self.network.from_embeddings(embedded, real, self.state_for([source], change))
        return (logits / self.calibration).softmax(dim=-1)

    def last_logits(self, given: RunInput, state: RunState, rows: int) -> Tensor:
        batch = pad_batch([given.source.ids] * len(state.interventions))
        return self.network(*batch, state)[:, None] / self.calibration

    @torch.inference_mode()
    def _logits(self, sources: Sequence[Encoded], intervention: Intervention) -> Iterator[Batch]:
        for chosen, ids, real in by_length([source.ids or (PAD_ID,) for source in sources]):
            state = self.state_for([sources[at] for at in chosen], intervention)
            yield chosen, self.network(ids, real, state).float() / self.calibration, state

    def _run(self, given: RunInput, state: RunState) -> Iterator[Trace]:
        axis = given.source.axis
        axes = {"encoder": (axis, axis), "pooling": (SENTENCE, axis)}
        for row, logits in enumerate(self.last_logits(given, state, 1)[:, 0]):
            shares = dict(zip(self.labels, logits.cpu().double().softmax(-1).tolist(), strict=True))
            prediction = Prediction(self.labels[int(logits.argmax())], shares)
            yield self._trace(given, state, row, prediction, axes)
