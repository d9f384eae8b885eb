"""The bundled decoder in one file of plain torch: a small language model, built as today's are.

    python -m attn_core.annotated_decoder "The soup was"

This is the network that was trained. Its parts have Llama's names, so the app opens the weights as
it opens any Llama, and gets the same numbers.
Shapes: B texts of T tokens, with D numbers for each token. H query heads share G key heads, and a
head has d = D / H numbers.
"""

import math
import sys

import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional as F

from attn_core.assets import model_folder

VOCABULARY, POSITIONS, LAYERS, WIDTH, HIDDEN = 8192, 256, 6, 192, 384
HEADS, KEY_HEADS, HEAD_WIDTH = 6, 2, 32
BASE, EPSILON = 10_000.0, 1e-5

Cache = list[Tensor]  # one layer's keys and values so far, each (B, G, T, d). At first it is empty


def turned(x: Tensor, start: int) -> Tensor:
    """Rotary positions. Numbers i and i + d/2 are an arrow, which each position turns further."""
    speeds = BASE ** -(torch.arange(0, HEAD_WIDTH, 2, device=x.device) / HEAD_WIDTH)  # (d/2,)
    angles = torch.arange(start, start + x.shape[2], device=x.device)[:, None] * speeds  # (T, d/2)
    a, b = x.chunk(2, dim=-1)
    cos, sin = angles.cos(), angles.sin()
    return torch.cat([a * cos - b * sin, a * sin + b * cos], dim=-1)


class Attention(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.q_proj = nn.Linear(WIDTH, HEADS * HEAD_WIDTH, bias=False)
        self.k_proj = nn.Linear(WIDTH, KEY_HEADS * HEAD_WIDTH, bias=False)
        self.v_proj = nn.Linear(WIDTH, KEY_HEADS * HEAD_WIDTH, bias=False)
        self.o_proj = nn.Linear(HEADS * HEAD_WIDTH, WIDTH, bias=False)

    def forward(self, x: Tensor, cache: Cache) -> Tensor:
        q, k, v = (
            project(x).unflatten(-1, (-1, HEAD_WIDTH)).transpose(1, 2)
            for project in (self.q_proj, self.k_proj, self.v_proj)
        )  # q is (B, H, T, d). k and v are (B, G, T, d)
        start = cache[0].shape[2] if cache else 0
        q, k = turned(q, start), turned(k, start)

        if cache:  # earlier tokens cannot see later ones, so their keys and values still hold
            k, v = torch.cat([cache[0], k], dim=2), torch.cat([cache[1], v], dim=2)
        cache[:] = k, v

        k, v = (each.repeat_interleave(HEADS // KEY_HEADS, dim=1) for each in (k, v))
        scores = q @ k.mT / math.sqrt(HEAD_WIDTH)  # (B, H, T, start + T)
        allowed = scores.new_ones(scores.shape[2:], dtype=torch.bool).tril(start)
        weights = scores.masked_fill(~allowed, -math.inf).softmax(dim=-1)
        return self.o_proj((weights @ v).transpose(1, 2).flatten(2))


class FeedForward(nn.Module):
    """The same small network at every position. One half of it is a gate for the other."""

    def __init__(self) -> None:
        super().__init__()
        self.gate_proj = nn.Linear(WIDTH, HIDDEN, bias=False)
        self.up_proj = nn.Linear(WIDTH, HIDDEN, bias=False)
        self.down_proj = nn.Linear(HIDDEN, WIDTH, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        return self.down_proj(F.silu(self.gate_proj(x)) * self.up_proj(x))


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.input_layernorm = nn.RMSNorm(WIDTH, EPSILON)  # scales a vector, and does not shift it
        self.self_attn = Attention()
        self.post_attention_layernorm = nn.RMSNorm(WIDTH, EPSILON)
        self.mlp = FeedForward()

    def forward(self, x: Tensor, cache: Cache) -> Tensor:
        x = x + self.self_attn(self.input_layernorm(x), cache)
        return x + self.mlp(self.post_attention_layernorm(x))


class Decoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embed_tokens = nn.Embedding(VOCABULARY, WIDTH)  # no position vectors are added
        self.layers = nn.ModuleList(Block() for _ in range(LAYERS))
        self.norm = nn.RMSNorm(WIDTH, EPSILON)

    def forward(self, ids: Tensor, caches: list[Cache] | None = None) -> tuple[Tensor, list[Cache]]:
        """Tokens (B, T) to the logits of each one's successor, (B, T, vocabulary)."""
        caches = caches or [[] for _ in self.layers]
        x = self.embed_tokens(ids)
        for block, cache in zip(self.layers, caches, strict=True):
            x = block(x, cache)
        return self.norm(x) @ self.embed_tokens.weight.T, caches


def load() -> tuple[Decoder, Tokenizer]:
    folder, decoder = model_folder("rotary-decoder"), Decoder().eval()
    weights = load_file(folder / "model.safetensors")
    decoder.load_state_dict({name.removeprefix("model."): it for name, it in weights.items()})
    return decoder, Tokenizer.from_file(str(folder / "tokenizer.json"))


@torch.no_grad()
def write(prompt: str, count: int = 20) -> str:
    """Reads the prompt once, and then only the token that it has just written."""
    decoder, tokenizer = load()
    ids, written, caches = tokenizer.encode(prompt).ids, [], None
    for _ in range(count):
        logits, caches = decoder(torch.tensor([ids]), caches)
        ids = [int(logits[0, -1].argmax())]
        written += ids
    return str(tokenizer.decode(written))


if __name__ == "__main__":
    print(sys.argv[1] + write(sys.argv[1]))
