"""The bundled Transformer classifier in one file of plain torch, from a sentence to its class.

    python -m attn_core.annotated "The food was good, but we waited too long."

It loads the weights that the app uses, and gives the same maps and the same prediction.
Shapes: T tokens, D = 384 numbers for each, H = 12 heads, and d = D / H = 32 numbers in a head.
"""

import json
import math
import sys

import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional as F

from attn_core.assets import model_folder
from attn_core.text.folding import fold  # lower case, Simplified characters and tidy spaces

FOLDER = model_folder("transformer-classifier")
CONFIG = json.loads((FOLDER / "config.json").read_text(encoding="utf-8"))
SIZES, LABELS = CONFIG["sizes"], ("negative", "neutral", "positive")
TOKENIZER = Tokenizer.from_file(str(FOLDER / "tokenizer.json"))
IDS = TOKENIZER.get_vocab()
# All that training has learned: a tensor for each name.
W = {name: each.float() for name, each in load_file(FOLDER / "weights.safetensors").items()}


def tokenize(text: str) -> list[int]:
    """A number for each piece of the text, between a start token and an end token."""
    start, end, space = (IDS[piece] for piece in ("<s>", "</s>", "▁"))
    pieces = [each for each in TOKENIZER.encode(fold(text).text).ids if each != space]
    return [start, *pieces[: SIZES["max_tokens"] - 2], end]


def linear(x: Tensor, name: str) -> Tensor:
    """xWᵀ + b, for each token by itself."""
    return x @ W[f"{name}.weight"].T + W[f"{name}.bias"]


def norm(x: Tensor, name: str) -> Tensor:
    """Gives each token's numbers the mean 0 and the spread 1, then a learned scale and shift."""
    return F.layer_norm(x, x.shape[-1:], W[f"{name}.weight"], W[f"{name}.bias"], eps=1e-12)


def embed(ids: list[int]) -> Tensor:
    """Attention knows no order, so each token's vector gets that of its position added."""
    tokens = W["embedding.weight"][ids] * W["embedding.scale"][ids]  # stored in 8 bits: (T, D)
    return norm(tokens + W["positions"][: len(ids)], "norm")


def attention(x: Tensor, name: str, allowed: Tensor) -> tuple[Tensor, Tensor]:
    """The only step in which tokens see each other. Returns its output and the weights α."""

    def heads(projected: Tensor) -> Tensor:
        return projected.unflatten(-1, (SIZES["heads"], -1)).transpose(0, 1)  # (T, D) to (H, T, d)

    q = heads(linear(x, f"{name}.query"))  # what each token looks for
    k = heads(linear(x, f"{name}.key"))  # what it can be found by
    v = heads(linear(x, f"{name}.value"))  # what it hands over

    scores = q @ k.transpose(1, 2) / math.sqrt(q.shape[-1])  # QKᵀ / √d: (H, T, T)
    scores = scores.masked_fill(~allowed, -math.inf)  # a mask acts before the softmax,
    alpha = scores.softmax(dim=-1)  # so what is left of each row still sums to 1
    alpha = alpha.masked_fill(~allowed, 0.0)  # a row without any key came out as 0/0
    mixed = alpha @ v  # for each token, a weighted mean of the values: (H, T, d)

    joined = mixed.transpose(0, 1).flatten(1)  # the heads side by side: (T, D)
    return linear(joined, f"{name}.output"), alpha


def feed_forward(x: Tensor, name: str) -> Tensor:
    """The same small network at every position: (T, D) to (T, 4D), and back."""
    return linear(F.gelu(linear(x, f"{name}.expand")), f"{name}.shrink")


def classify(ids: list[int], allowed: Tensor | None = None) -> tuple[dict[str, float], Tensor]:
    """Each label's probability, and all maps as (layers, H, T, T).

    `allowed` is (T, T), and True where the row's token may see the column's. For a causal mask,
    try torch.ones(T, T).tril().bool().
    """
    if allowed is None:
        allowed = torch.ones(len(ids), len(ids), dtype=torch.bool)
    x, maps = embed(ids), []
    for layer in range(SIZES["layers"]):
        block = f"blocks.{layer}"
        attended, alpha = attention(x, f"{block}.attention", allowed)
        # Each step's result is added to its input, so a token also keeps what it had.
        x = norm(x + attended, f"{block}.around_attention.norm")
        x = norm(x + feed_forward(x, f"{block}.feed_forward"), f"{block}.around_feed_forward.norm")
        maps.append(alpha)

    sentence = x.mean(dim=0)  # one vector for the whole text: (D,)
    logits = linear(sentence, "classifier") / CONFIG["neutral_calibration"]  # so 80 % means 80 %
    return dict(zip(LABELS, logits.softmax(dim=-1).tolist(), strict=True)), torch.stack(maps)


if __name__ == "__main__":
    ids = tokenize(" ".join(sys.argv[1:]) or "The food was good, but we waited too long.")
    probabilities, maps = classify(ids)
    layer, head = CONFIG["focus"]["encoder"]  # the head that the app opens on
    print(", ".join(f"{label} {share:.1%}" for label, share in probabilities.items()))
    print(f"Layer {layer}, head {head}. A row says where its token looks, in percent.")
    for token, row in zip(ids, maps[layer, head], strict=True):
        print(*(f"{100 * weight:3.0f}" for weight in row), TOKENIZER.id_to_token(token))
