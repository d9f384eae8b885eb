"""The classifiers' starting point: a multilingual MiniLM, cut down to Chinese and English."""

import json
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import regex
import tokenizers
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor

from ...models.networks.transformer_classifier import TransformerClassifier
from ...text.folding import fold
from ...text.tokenizer import RESERVED, SPACE, UNKNOWN_ID, Tokenizer, splitter

REPOSITORY = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MIN_COUNT = 3

_ALWAYS_KEPT = regex.compile(rf"{SPACE}?[!-~à-ÿ]?|\p{{Extended_Pictographic}}")
_BLOCK_NAMES = {
    "attention.query": "attention.self.query",
    "attention.key": "attention.self.key",
    "attention.value": "attention.self.value",
    "attention.output": "attention.output.dense",
    "around_attention.norm": "attention.output.LayerNorm",
    "feed_forward.expand": "intermediate.dense",
    "feed_forward.shrink": "output.dense",
    "around_feed_forward.norm": "output.LayerNorm",
}


def pretrained_weights() -> dict[str, Tensor]:
    return load_file(hf_hub_download(REPOSITORY, "model.safetensors"))


def small_vocabulary(texts: Iterable[str]) -> tuple[Tokenizer, list[int]]:
    """The pieces that these texts use, and for each its row in MiniLM's embeddings.

    Letters, emoji and common Chinese characters stay as well, so that a new word is split again
    into smaller pieces instead of becoming unknown.
    """
    path = Path(hf_hub_download(REPOSITORY, "tokenizer.json"))
    scores = dict(json.loads(path.read_text(encoding="utf-8"))["model"]["vocab"])
    rows = {piece: row for row, piece in enumerate(scores)}
    ordinary = [piece for piece in scores if piece not in (*RESERVED, "<mask>")]

    whole = _unigram({piece: scores[piece] for piece in (*RESERVED, *ordinary)})
    encodings = whole.encode_batch([fold(text).text for text in texts])
    counts = Counter(piece for encoding in encodings for piece in encoding.tokens)
    kept = [*RESERVED] + [
        piece for piece in ordinary if counts[piece] >= MIN_COUNT or _is_basic(piece)
    ]
    pieces = _unigram({piece: round(scores[piece], 3) for piece in kept})
    return Tokenizer(pieces), [rows[piece] for piece in kept]


def copy_encoder(
    network: TransformerClassifier, weights: dict[str, Tensor], rows: list[int]
) -> None:
    """Give our network MiniLM's embeddings and first layers."""
    positions = weights["embeddings.position_embeddings.weight"][: network.sizes.max_tokens]
    state = network.state_dict() | {
        "embedding.weight": weights["embeddings.word_embeddings.weight"][rows],
        # Every token is of type 0, so that vector can join the positions.
        "positions": positions + weights["embeddings.token_type_embeddings.weight"][0],
    }
    for part in ("weight", "bias"):
        state[f"norm.{part}"] = weights[f"embeddings.LayerNorm.{part}"]
        for layer in range(network.sizes.layers):
            for ours, theirs in _BLOCK_NAMES.items():
                state[f"blocks.{layer}.{ours}.{part}"] = weights[
                    f"encoder.layer.{layer}.{theirs}.{part}"
                ]
    network.load_state_dict(state)


def reduced_embeddings(weights: dict[str, Tensor], rows: list[int], width: int) -> Tensor:
    """MiniLM's embeddings along their `width` principal components, with unit variance overall."""
    embeddings = weights["embeddings.word_embeddings.weight"][rows]
    centred = embeddings - embeddings.mean(dim=0)
    reduced = centred @ torch.linalg.svd(centred, full_matrices=False).Vh[:width].T
    return reduced / reduced.std()


def _is_basic(piece: str) -> bool:
    if len(piece) == 1 and "一" <= piece <= "鿿":
        return bool(piece.encode("gb2312", errors="ignore"))
    return bool(_ALWAYS_KEPT.fullmatch(piece)) and piece == piece.lower()


def _unigram(scores: dict[str, float]) -> tokenizers.Tokenizer:
    pieces = tokenizers.Tokenizer(tokenizers.models.Unigram(list(scores.items()), UNKNOWN_ID))
    pieces.pre_tokenizer = splitter()
    return pieces
