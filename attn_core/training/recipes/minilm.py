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
from torch.nn import functional as F

from ...attention import Probe
from ...models.networks.layers import TransformerSizes
from ...models.networks.transformer_classifier import TransformerClassifier
from ...text.folding import fold
from ...text.tokenizer import END_ID, RESERVED, SPACE, START_ID, UNKNOWN_ID, Tokenizer, splitter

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


def sizes(vocabulary: int, max_tokens: int, layers: int) -> TransformerSizes:
    return TransformerSizes(vocabulary, max_tokens, layers, width=384, heads=12, feed_forward=1536)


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


def copy_encoder(network: TransformerClassifier, rows: list[int]) -> None:
    """Give our network MiniLM's embeddings and first layers."""
    weights = load_file(hf_hub_download(REPOSITORY, "model.safetensors"))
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


@torch.no_grad()
def piece_vectors(rows: list[int], width: int) -> Tensor:
    """For each piece: half what the whole of MiniLM makes of it alone, half its input embedding.

    The first puts words of like sentiment near each other, which English gains from; the second
    keeps single Chinese characters apart.
    """
    network = TransformerClassifier(sizes(len(rows), max_tokens=3, layers=12), classes=1).eval()
    copy_encoder(network, rows)
    vectors = []
    for pieces in torch.arange(len(rows)).split(512):
        ids = F.pad(F.pad(pieces[:, None], (1, 0), value=START_ID), (0, 1), value=END_ID)
        probe = Probe(detail=True)
        network(ids, torch.ones_like(ids, dtype=torch.bool), probe)
        vectors.append(probe.values["pooling", 0, "pooled"])
    halves = (torch.cat(vectors), network.embedding.weight)
    return torch.cat([_principal_components(half, width // 2) for half in halves], dim=1)


def _principal_components(vectors: Tensor, width: int) -> Tensor:
    centred = vectors - vectors.mean(dim=0)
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
