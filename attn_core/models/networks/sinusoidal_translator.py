"""A Transformer translator with sinusoidal positions, for training from scratch."""

import math

import torch
from torch import Tensor, nn

from ...attention import Site
from .encoder_decoder import EncoderDecoder
from .layers import TransformerSizes, with_positions


def sinusoids(length: int, width: int) -> Tensor:
    """PE(t, 2i) = sin(t / 10000^(2i/D)), and PE(t, 2i + 1) the cosine. (length, width)"""
    angles = torch.arange(length)[:, None] / 10_000 ** (torch.arange(0, width, 2) / width)
    return torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1)


class SinusoidalTranslator(EncoderDecoder):
    kind = "transformer-translator"
    pre_norm = True  # trains from scratch far more steadily than the classic order
    positions: Tensor

    def __init__(self, sizes: TransformerSizes) -> None:
        super().__init__(sizes, decoder_layers=sizes.layers)
        nn.init.normal_(self.embedding.weight, std=sizes.width**-0.5)
        self.register_buffer(
            "positions", sinusoids(sizes.max_tokens, sizes.width), persistent=False
        )
        self.dropout = nn.Dropout(sizes.dropout)
        self.encoder_norm = nn.LayerNorm(sizes.width)
        self.decoder_norm = nn.LayerNorm(sizes.width)

    def embed(self, ids: Tensor, site: Site) -> Tensor:
        tokens = self.embedding(ids) * math.sqrt(self.sizes.width)
        return self.dropout(with_positions(tokens, self.positions, site))

    def finish(self, states: Tensor, stack: str) -> Tensor:
        return self.encoder_norm(states) if stack == "encoder" else self.decoder_norm(states)
