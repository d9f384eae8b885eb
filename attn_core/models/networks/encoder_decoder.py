"""The Transformer's two stacks of blocks. Its translators differ in what goes in and comes out."""

from abc import abstractmethod
from typing import cast

from torch import Tensor, nn

from ...attention import RunState, Site
from .interfaces import MapSize, Memory, TranslatorNetwork
from .layers import DecoderBlock, EncoderBlock, TransformerSizes


class EncoderDecoder(TranslatorNetwork):
    def __init__(self, sizes: TransformerSizes, decoder_layers: int) -> None:
        super().__init__()
        self.sizes = sizes
        reading, writing = MapSize(sizes.layers, sizes.heads), MapSize(decoder_layers, sizes.heads)
        self.maps = {"encoder": reading, "decoder": writing, "cross": writing}
        self.embedding = nn.Embedding(sizes.vocabulary, sizes.width)  # for input and output
        self.encoder = nn.ModuleList(
            EncoderBlock(sizes, self.pre_norm) for _ in range(reading.layers)
        )
        self.decoder = nn.ModuleList(
            DecoderBlock(sizes, self.pre_norm) for _ in range(writing.layers)
        )

    @abstractmethod
    def embed(self, ids: Tensor, site: Site) -> Tensor:
        """Tokens (B, T) and their positions to what the site's block reads, (B, T, D)."""

    @abstractmethod
    def finish(self, states: Tensor, stack: str) -> Tensor:
        """What is done after the stack's last block."""

    def encode(self, ids: Tensor, real: Tensor, state: RunState) -> Memory:
        x = self.embed(ids, Site(state, "encoder", 0, real, real))
        for layer, block in enumerate(self.encoder):
            x = block(x, Site(state, "encoder", layer, real, real))
        return Memory(self.finish(x, "encoder"), real)

    def decode(self, ids: Tensor, real: Tensor, memory: Memory, state: RunState) -> Tensor:
        y = self.embed(ids, Site(state, "decoder", 0, real, real))
        for layer, block in enumerate(self.decoder):
            site = Site(state, "decoder", layer, real, real)
            cross = Site(state, "cross", layer, real, memory.real)
            y = block(y, memory.states, site, cross)
        return self.finish(y, "decoder")

    def output_projection(self, name: str, layer: int) -> nn.Linear | None:
        path = (
            f"decoder.{layer}.cross_attention" if name == "cross" else f"{name}.{layer}.attention"
        )
        return cast(nn.Linear, self.get_submodule(f"{path}.output"))
