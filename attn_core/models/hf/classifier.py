"""A Hugging Face sequence classifier."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import torch
from torch import Tensor

from ...attention import RunState
from ...errors import InputError
from ...intervention import Intervention
from ...text.tokenizer import Encoded
from ...trace import Prediction
from ...trace.future import opened_by, warn_of
from ..base import Model, RunInput
from ..batching import BATCH_TOKENS
from ..explainable import Batch, Explainable
from .readers import Encoder, Published


@dataclass(eq=False, repr=False, kw_only=True)
class Classifying(Published):
    """From a head's logits to a prediction, for a text or a picture."""

    labels: tuple[str, ...]

    def shares(self, logits: Tensor) -> Tensor:
        if self.config.problem_type == "multi_label_classification":
            return logits.sigmoid()
        return logits if len(self.labels) == 1 else logits.softmax(dim=-1)

    def _interpret(self, logits: Tensor, source: Encoded) -> Prediction:
        kind = self.config.problem_type
        if len(logits) == 1 and kind != "multi_label_classification":
            return Prediction(score=float(logits))
        if kind == "regression":  # several scores, which are no probabilities
            return Prediction()
        shares = self.shares(logits.cpu().double()).tolist()
        return Prediction(
            self.labels[int(logits.argmax())], dict(zip(self.labels, shares, strict=True))
        )


@dataclass(eq=False, repr=False, kw_only=True)
class SequenceClassifier(Classifying, Encoder, Explainable):
    task = "classification"

    def __post_init__(self) -> None:
        super().__post_init__()
        if "encoder" in self.maps and not self.read_only and not self.untrained_head:
            # Under a causal mask the first token sees only itself, whatever follows it.
            one, other = (
                self.run(text, mask="causal", detail=["logits"]).detail["output", 0, "logits"]
                for text in ("a good film", "a very bad day")
            )
            self.reads_first_token = np.allclose(one, other, rtol=0, atol=1e-5)

    @torch.inference_mode()
    def batches(self, sources: Sequence[Encoded], intervention: Intervention) -> Iterator[Batch]:
        # A decoder has no special token to stand for an empty text.
        sources = [source if source.ids else self.encode(".") for source in sources]
        order = sorted(range(len(sources)), key=lambda index: len(sources[index].ids))
        for length, group in groupby(order, lambda index: len(sources[index].ids)):  # no padding
            for chosen in torch.tensor(list(group)).split(self._batch_size(length)):
                batch = [sources[index] for index in chosen.tolist()]
                ids, state = self._ids(batch), self.state_for(batch, intervention)
                if "decoder" in self.maps:
                    warn_of(opened_by(state.interventions[0], length))
                yield chosen.tolist(), self._classify(batch, state, input_ids=ids), state

    def embed(self, source: Encoded) -> Tensor:
        if "cross" in self.maps:
            raise InputError(
                f"{self.name} cannot be run from embeddings, so it has no gradients to integrate. "
                "Use leave-one-out.",
                f"{self.name} 不能从嵌入开始运行，无法计算积分梯度。请改用逐词删除。",
            )
        return self.runner.network.get_input_embeddings()(self._batch(source.ids))[0]

    def outputs_from(self, embedded: Tensor, source: Encoded, change: Intervention) -> Tensor:
        state = self.state_for([source], change)
        parts = embedded.split(self._batch_size(len(source.ids)))
        return torch.cat([self._classify([source] * len(p), state, inputs_embeds=p) for p in parts])

    def choice(self, name: str) -> int:
        return Model.choice(self, name)

    def rows_at_once(self, given: RunInput, tokens: int) -> int:
        return min(super().rows_at_once(given, tokens), self._batch_size(len(given.source.ids)))

    def _batch_size(self, length: int) -> int:
        # Without a padding id, a decoder refuses more than one text at a time.
        pads = getattr(self.config, "pad_token_id", None) is not None
        return max(1, BATCH_TOKENS // length) if pads else 1

    def _classify(self, batch: Sequence[Encoded], state: RunState, **inputs: Tensor) -> Tensor:
        real = self._real(batch[0].axis).expand(len(batch), -1)
        if batch[0].types and getattr(self.config, "type_vocab_size", 0) > 1:
            inputs["token_type_ids"] = torch.cat([self._batch(each.types) for each in batch])
        output = self.runner(
            state, dict.fromkeys(self.maps, (real, real)), attention_mask=real.long(), **inputs
        )
        return self.shares(output.logits).cpu()
