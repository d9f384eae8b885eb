"""A Transformer encoder, the mean over its tokens, and a linear classifier."""

from typing import cast

import torch
from torch import Tensor, nn

from ...attention import RunState, Site
from .interfaces import ClassifierNetwork, MapSize
from .layers import EncoderBlock, TransformerSizes, with_positions


class TransformerClassifier(ClassifierNetwork):
    kind = "transformer-classifier"
    special_tokens = True

    def __init__(self, sizes: TransformerSizes, classes: int) -> None:
        super().__init__()
        self.sizes = sizes
        self.maps = {"encoder": MapSize(sizes.layers, sizes.heads), "pooling": MapSize(1, 1)}
        self.embedding = nn.Embedding(sizes.vocabulary, sizes.width)
        self.positions = nn.Parameter(torch.zeros(sizes.max_tokens, sizes.width))
        self.norm = nn.LayerNorm(sizes.width, eps=1e-12)
        self.dropout = nn.Dropout(sizes.dropout)
        self.blocks = nn.ModuleList(EncoderBlock(sizes, self.pre_norm) for _ in range(sizes.layers))
        self.classifier = nn.Linear(sizes.width, classes)

    def classify(self, embedded: Tensor, real: Tensor, state: RunState) -> Tensor:
        batch, length, _ = embedded.shape
        x = with_positions(embedded, self.positions, Site(state, "encoder", 0, real, real))
        x = self.dropout(self.norm(x))  # (B, T, D)
        for layer, block in enumerate(self.blocks):
            x = block(x, Site(state, "encoder", layer, real, real))

        # A mean is attention with equal scores. Written so, it can be masked like any other map.
        site = Site(state, "pooling", 0, real.new_ones(batch, 1), real)
        shares = site.weigh(x.new_zeros(batch, 1, 1, length), None)  # (B, 1, 1, T)
        pooled = site.hook("mixed", shares @ x[:, None])[:, 0, 0]  # (B, D)
        logits = self.classifier(pooled)
        site.note(states=x, pooled=pooled, logits=logits)
        return logits

    def output_projection(self, name: str, layer: int) -> nn.Linear | None:
        path = f"blocks.{layer}.attention.output"
        return cast(nn.Linear, self.get_submodule(path)) if name == "encoder" else None
