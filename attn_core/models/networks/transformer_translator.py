"""A Transformer encoder-decoder, with one embedding matrix for input and output."""

import math
from typing import cast

import torch
from torch import Tensor, nn

from ...attention import Probe, Site
from .interfaces import MapSize, Memory, TranslatorNetwork
from .layers import DecoderBlock, EncoderBlock, TransformerSizes


def sinusoids(length: int, width: int) -> Tensor:
    """PE(t, 2i) = sin(t / 10000^(2i/D)), and PE(t, 2i + 1) the cosine. (length, width)"""
    angles = torch.arange(length)[:, None] / 10_000 ** (torch.arange(0, width, 2) / width)
    return torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1)


class TransformerTranslator(TranslatorNetwork):
    kind = "transformer-translator"
    pre_norm = True  # trains from scratch far more steadily than the classic order
    positions: Tensor

    def __init__(self, sizes: TransformerSizes) -> None:
        super().__init__()
        self.sizes = sizes
        self.maps = dict.fromkeys(
            ("encoder", "decoder", "cross"), MapSize(sizes.layers, sizes.heads)
        )
        self.embedding = nn.Embedding(sizes.vocabulary, sizes.width)
        nn.init.normal_(self.embedding.weight, std=sizes.width**-0.5)
        self.register_buffer(
            "positions", sinusoids(sizes.max_tokens, sizes.width), persistent=False
        )
        self.dropout = nn.Dropout(sizes.dropout)
        self.encoder = nn.ModuleList(
            EncoderBlock(sizes, self.pre_norm) for _ in range(sizes.layers)
        )
        self.encoder_norm = nn.LayerNorm(sizes.width)
        self.decoder = nn.ModuleList(
            DecoderBlock(sizes, self.pre_norm) for _ in range(sizes.layers)
        )
        self.decoder_norm = nn.LayerNorm(sizes.width)

    def embed(self, ids: Tensor, probe: Probe, name: str) -> Tensor:
        tokens = self.embedding(ids) * math.sqrt(self.sizes.width)
        positions = self.positions[None, probe.positions(ids.shape[1])]
        probe.note(name, 0, tokens=tokens, positions=positions)
        return self.dropout(tokens + positions)  # (B, T, D)

    def encode(self, ids: Tensor, real: Tensor, probe: Probe) -> Memory:
        x = self.embed(ids, probe, "encoder")
        for layer, block in enumerate(self.encoder):
            x = block(x, Site(probe, "encoder", layer, real, real))
        return Memory(self.encoder_norm(x), real)

    def decode(self, ids: Tensor, real: Tensor, memory: Memory, probe: Probe) -> Tensor:
        y = self.embed(ids, probe, "decoder")
        for layer, block in enumerate(self.decoder):
            site = Site(probe, "decoder", layer, real, real)
            cross = Site(probe, "cross", layer, real, memory.real)
            y = block(y, memory.states, site, cross)
        return self.decoder_norm(y)

    def output_projection(self, name: str, layer: int) -> nn.Linear | None:
        path = (
            f"decoder.{layer}.cross_attention" if name == "cross" else f"{name}.{layer}.attention"
        )
        return cast(nn.Linear, self.get_submodule(f"{path}.output"))
