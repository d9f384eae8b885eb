"""The models' starting point: a multilingual MiniLM, cut down to Chinese and English."""

import json
from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import product
from pathlib import Path

import regex
import tokenizers
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional as F

from ..attention import RunState
from ..models.bundled.translator import DIRECTION_IDS
from ..models.networks.layers import TransformerSizes
from ..models.networks.transformer_classifier import TransformerClassifier
from ..models.networks.transformer_translator import STACKS, TransformerTranslator
from ..text.folding import fold
from ..text.tokenizer import END_ID, RESERVED, SPACE, START_ID, UNKNOWN_ID, Tokenizer, splitter

REPOSITORY = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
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
# The norm that the feed-forward layer expects before it now stands after the cross-attention.
_DECODER_NAMES = {
    name: theirs
    for ours, theirs in _BLOCK_NAMES.items()
    for name in (ours, ours.replace("attention", "cross_attention"))
    if name != "around_attention.norm"
}

Weights = dict[str, Tensor]


def sizes(vocabulary: int, max_tokens: int, layers: int) -> TransformerSizes:
    return TransformerSizes(vocabulary, max_tokens, layers, width=384, heads=12, feed_forward=1536)


def small_vocabulary(texts: Iterable[str]) -> tuple[Tokenizer, list[int]]:
    """The pieces that these texts use, and for each its row in MiniLM's embeddings.

    Letters, emoji and common Chinese characters stay as well, so that a new word is split again
    into smaller pieces instead of becoming unknown.
    """
    scores = _scores()
    counts = _counts(scores, (fold(text).text for text in texts))
    ordinary = (piece for piece in scores if piece not in RESERVED)
    kept = [*RESERVED, *(p for p in ordinary if counts[p] >= MIN_COUNT or _is_basic(p))]
    return Tokenizer(_unigram({p: round(scores[p], 3) for p in kept})), _rows(kept)


def cased_vocabulary(texts: Iterable[str], size: int) -> tuple[Tokenizer, list[int]]:
    """The same for a translator: `size` pieces, with capitals. Digits stand alone, to be copied."""
    scores = {p: score for p, score in _scores().items() if not regex.search(r"\d\d", p)}
    scores[SPACE] = -50.0  # the last resort: a lone space is dropped, which would join two words
    counts = _counts(scores, (fold(text, copying=True).text for text in texts))
    basic = {p for p in scores if _is_basic(p.lower()) and not regex.search(r"\p{So}", p)}
    ordinary = [piece for piece in scores if piece not in RESERVED]
    ordinary.sort(key=lambda piece: (piece not in basic, -counts[piece], -scores[piece]))
    kept = [*RESERVED, *(f"<{direction}>" for direction in DIRECTION_IDS), *ordinary][:size]
    pieces = _unigram({piece: round(scores.get(piece, 0.0), 3) for piece in kept})
    return Tokenizer(pieces, copying=True), _rows(kept)


def copy_encoder(network: TransformerClassifier, rows: list[int]) -> None:
    """Give our network MiniLM's embeddings and first layers."""
    weights = load_file(_downloaded("model.safetensors"))
    filled = network.state_dict() | {
        "embedding.weight": weights["embeddings.word_embeddings.weight"][rows],
        "positions": _positions(weights, network.sizes.max_tokens),
    }
    filled |= _renamed(weights, {"norm": "embeddings.LayerNorm"})
    filled |= _blocks(weights, "blocks", network.sizes.layers, _BLOCK_NAMES)
    network.load_state_dict(filled)


def copy_translator(network: TransformerTranslator, rows: list[int]) -> None:
    """Both stacks start as MiniLM's first layers, and cross-attention as their self-attention."""
    weights = load_file(_downloaded("model.safetensors"))
    # The embeddings will also score the output. So they are made larger, which the first norm
    # undoes, and what they all share moves to the positions.
    pieces = 3 * weights["embeddings.word_embeddings.weight"][rows]
    shared = pieces.mean(dim=0)
    positions = 3 * _positions(weights, network.sizes.max_tokens) + shared
    filled = network.state_dict() | {
        "embedding.weight": pieces - shared,
        "readout.weight": 0.5 * torch.eye(network.sizes.width),
    }
    for direction in DIRECTION_IDS.values():
        filled["embedding.weight"][direction] += pieces.std() * torch.randn_like(shared)
    for stack, names in zip(STACKS, (_BLOCK_NAMES, _DECODER_NAMES), strict=True):
        filled[f"positions.{stack}"] = positions
        filled |= _renamed(weights, {f"norms.{stack}": "embeddings.LayerNorm"})
        filled |= _blocks(weights, stack, network.maps[stack].layers, names)
    network.load_state_dict(filled)


def keep_stream_fast(norm: nn.Module) -> None:
    """Within `fast_precision`, round the first norm's output too. Else each block converts it."""
    norm.register_forward_hook(
        lambda _, __, output: output.bfloat16() if torch.is_autocast_enabled("cpu") else output
    )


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
        state = RunState(detail=True)
        network(ids, torch.ones_like(ids, dtype=torch.bool), state)
        vectors.append(state.values["pooling", 0, "pooled"])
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


def _downloaded(name: str) -> str:
    return hf_hub_download(REPOSITORY, name, revision=REVISION)


@cache
def _scores() -> dict[str, float]:
    """MiniLM's pieces, in the order of its embeddings, each with its log-probability."""
    stored = json.loads(Path(_downloaded("tokenizer.json")).read_text(encoding="utf-8"))
    return dict(stored["model"]["vocab"])


def _rows(pieces: list[str]) -> list[int]:
    """In MiniLM's embeddings. A new piece borrows one of its special tokens'."""
    rows = {piece: row for row, piece in enumerate(_scores())}
    return [rows.get(piece, START_ID) for piece in pieces]


def _counts(scores: dict[str, float], folded: Iterable[str]) -> Counter[str]:
    whole = _unigram({piece: scores[piece] for piece in (*RESERVED, *scores)})
    return Counter(piece for each in whole.encode_batch(list(folded)) for piece in each.tokens)


def _positions(weights: Weights, count: int) -> Tensor:
    """Every token is of type 0, so that vector can join the positions."""
    positions = weights["embeddings.position_embeddings.weight"][:count]
    return positions + weights["embeddings.token_type_embeddings.weight"][0]


def _blocks(weights: Weights, stack: str, layers: int, names: dict[str, str]) -> Weights:
    pairs = product(range(layers), names.items())
    return _renamed(
        weights,
        {f"{stack}.{n}.{ours}": f"encoder.layer.{n}.{theirs}" for n, (ours, theirs) in pairs},
    )


def _renamed(weights: Weights, names: dict[str, str]) -> Weights:
    pairs = product(names.items(), ("weight", "bias"))
    return {f"{ours}.{part}": weights[f"{theirs}.{part}"] for (ours, theirs), part in pairs}
