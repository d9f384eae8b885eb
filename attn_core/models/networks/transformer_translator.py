"""A Transformer translator built like BERT, so that both stacks can start from a pretrained one."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ...attention import Site
from .encoder_decoder import EncoderDecoder
from .layers import TransformerSizes, with_positions

STACKS = ("encoder", "decoder")


@dataclass(frozen=True)
class TranslatorSizes(TransformerSizes):
    decoder_layers: int = 3  # `layers` are the encoder's


class TransformerTranslator(EncoderDecoder):
    kind = "bert-translator"

    def __init__(self, sizes: TranslatorSizes) -> None:
        super().__init__(sizes, sizes.decoder_layers)
        self.positions = nn.ParameterDict(
            {stack: torch.zeros(sizes.max_tokens, sizes.width) for stack in STACKS}
        )
        self.norms = nn.ModuleDict({stack: nn.LayerNorm(sizes.width, 1e-12) for stack in STACKS})
        self.dropout = nn.Dropout(sizes.dropout)
        self.readout = nn.Linear(sizes.width, sizes.width)  # from a state back to an embedding
        self.prior = nn.Parameter(torch.zeros(sizes.vocabulary))  # how common each piece is

    def embed(self, ids: Tensor, site: Site) -> Tensor:
        summed = with_positions(self.embedding(ids), self.positions[site.name], site)
        return self.dropout(self.norms[site.name](summed))

    def finish(self, states: Tensor, stack: str) -> Tensor:
        return self.readout(states) if stack == "decoder" else states

    def project(self, states: Tensor) -> Tensor:
        return F.linear(states, self.embedding.weight) + self.prior
