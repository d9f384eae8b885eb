"""A decoder alone, as in GPT, from the same blocks as the bundled models."""

import torch
from torch import Tensor, nn

from ...attention import RunState, Site
from ...models.networks.layers import EncoderBlock, TransformerSizes
from .tasks import HEADS, LABELS, LAYERS, LENGTHS

SIZES = TransformerSizes(
    len(LABELS), 2 * LENGTHS[-1] + 2, LAYERS, width=48, heads=HEADS, feed_forward=96, dropout=0.0
)


class ToyDecoder(nn.Module):
    def __init__(self, seed: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(SIZES.vocabulary, SIZES.width)
        self.positions = nn.Parameter(torch.empty(SIZES.max_tokens, SIZES.width))
        self.blocks = nn.ModuleList(EncoderBlock(SIZES, pre_norm=True) for _ in range(SIZES.layers))
        self.norm = nn.LayerNorm(SIZES.width)
        self.output = nn.Linear(SIZES.width, SIZES.vocabulary)
        chance = torch.Generator().manual_seed(seed)  # torch's own is shared by all threads
        for name, values in self.named_parameters():
            if values.ndim == 2:
                nn.init.normal_(values, std=0.1, generator=chance)
            elif name.endswith("bias"):
                nn.init.zeros_(values)

    def forward(self, ids: Tensor, state: RunState) -> Tensor:
        """Tokens (B, T) to the logits of each one's successor, (B, T, vocabulary)."""
        length, real = ids.shape[1], torch.ones_like(ids, dtype=torch.bool)
        causal = real.new_ones(length, length).tril()
        x = self.embedding(ids) + self.positions[:length]
        for layer, block in enumerate(self.blocks):
            x = block(x, Site(state, "decoder", layer, real, real), own=causal)
        return self.output(self.norm(x))
