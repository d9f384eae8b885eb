"""A language model as a classifier with one label: the token that may come next."""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor

from ...attention import RunState
from ...intervention import Intervention
from ...text.tokenizer import Encoded
from ..batching import BATCH_TOKENS
from ..explainable import Batch, Explainable
from .writer import Writer


class NextToken(Explainable):
    def __init__(self, model: Writer, id_: int) -> None:
        self._model, self._id = model, id_
        self.labels = (model.tokenizer.candidate(id_),)

    @torch.inference_mode()
    def batches(self, sources: Sequence[Encoded], intervention: Intervention) -> Iterator[Batch]:
        # It has no special token to stand for an empty text.
        sources = [source if source.ids else self._model.encode(".") for source in sources]
        rows = [source.ids for source in sources]
        for length in set(map(len, rows)):  # no padding
            alike = [at for at, ids in enumerate(rows) if len(ids) == length]
            for chosen in torch.tensor(alike).split(max(1, BATCH_TOKENS // length)):
                ids = self._tensor([rows[at] for at in chosen])
                state = self._model.state_for([sources[at] for at in chosen], intervention)
                yield chosen.tolist(), self._share(state, ids.shape, input_ids=ids), state

    def embed(self, source: Encoded) -> Tensor:
        return self._model.runner.network.get_input_embeddings()(self._tensor(source.ids))

    def outputs_from(self, embedded: Tensor, source: Encoded, change: Intervention) -> Tensor:
        state = self._model.state_for([source], change)
        return self._share(state, embedded.shape[:2], inputs_embeds=embedded)

    def _tensor(self, ids: Sequence[object]) -> Tensor:
        return torch.tensor(ids, device=self._model.runner.network.device)

    def _share(self, state: RunState, shape: Sequence[int], **inputs: Tensor) -> Tensor:
        real = self._tensor([True]).expand(*shape)
        options = {"attention_mask": real.long(), **self._model.only_last(1), **inputs}
        logits = self._model.runner(state, {"decoder": (real, real)}, **options).logits
        return logits[:, -1].softmax(dim=-1)[:, [self._id]].cpu()
