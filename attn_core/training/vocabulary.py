"""Extend a bundled classifier's vocabulary with what a user's texts need."""

import json
from collections import Counter
from collections.abc import Iterable

import regex
import rjieba
import tokenizers
import torch
from torch import Tensor

from ..text.folding import fold
from ..text.tokenizer import SPACE, UNKNOWN_ID, Tokenizer, beginning

MIN_COUNT = 3  # of a word; a character is added even if it occurs once
MIN_PIECES = 3  # a word in fewer pieces reads well enough as it is
HAN_PIECES = 99
MOST_NEW = 8_000

_HAN = regex.compile(r"\p{Han}")
_WORD = regex.compile(rf"^{SPACE}[[\p{{L}}\p{{M}}]--\p{{Han}}]{{1,24}}$", regex.V1)


def extended(
    tokenizer: Tokenizer, embedding: Tensor, texts: Iterable[str], max_tokens: int
) -> tuple[Tokenizer, Tensor]:
    """Adds unknown characters, and frequent words that fall into many pieces.

    Old pieces keep their ids. A new word starts from the mean of its old pieces' embeddings, and a
    new character near the mean of all.
    """
    stored = json.loads(tokenizer.pieces.to_str())
    vocabulary: list[list[object]] = stored["model"]["vocab"]
    scores = dict(map(tuple, stored["model"]["vocab"]))
    chunks = Counter(
        chunk
        for text in texts
        for chunk, _ in tokenizer.pieces.pre_tokenizer.pre_tokenize_str(
            fold(beginning(text, max_tokens)[0]).text
        )
    )
    characters = Counter[str]()
    for chunk, count in chunks.items():
        characters.update({each: count for each in chunk if each not in scores})
    rarest, centre, spread = min(scores.values()), embedding.mean(dim=0), embedding.std(dim=0)
    vectors = []
    for character, _ in characters.most_common(MOST_NEW):
        vocabulary.append([character, rarest])
        vectors.append(centre + 0.5 * spread * torch.randn_like(centre))
    words = Counter[str]()
    for chunk, count in chunks.items():
        for word in rjieba.cut(chunk) if _HAN.match(chunk) else _WORD.findall(chunk):
            words[word] += count
    for word, count in words.most_common():
        if count < MIN_COUNT or len(vectors) >= MOST_NEW:
            break
        pieces = tokenizer.pieces.model.tokenize(word)
        ids = [piece.id for piece in pieces]
        if len(ids) >= (HAN_PIECES if _HAN.match(word) else MIN_PIECES) and UNKNOWN_ID not in ids:
            # A score just above its pieces' sum makes the whole word the likeliest reading.
            vocabulary.append([word, round(sum(scores[each.value] for each in pieces) + 1, 3)])
            vectors.append(embedding[ids].mean(dim=0))
    grown = tokenizers.Tokenizer.from_str(json.dumps(stored))
    return Tokenizer(grown), torch.cat([embedding, *(vector[None] for vector in vectors)])
