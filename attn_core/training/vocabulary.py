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

# How often a word must occur, and into how many pieces it must fall. Most Chinese words have two
# characters, and mean what neither does alone; other words' pieces serve them better.
CHINESE_WORDS, OTHER_WORDS = (2, 2), (5, 3)
MOST_NEW = 8_000

_HAN = regex.compile(r"\p{Han}")
_WORD = regex.compile(rf"^{SPACE}[[\p{{L}}\p{{M}}]--\p{{Han}}]{{1,24}}$", regex.V1)


def extended(
    tokenizer: Tokenizer, embedding: Tensor, texts: Iterable[str], max_tokens: int
) -> tuple[Tokenizer, Tensor]:
    """Adds unknown characters, and repeated words that fall into pieces.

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
        least_count, least_pieces = CHINESE_WORDS if _HAN.match(word) else OTHER_WORDS
        if count < least_count or len(vectors) >= MOST_NEW:
            continue
        pieces = tokenizer.pieces.model.tokenize(word)
        ids = [piece.id for piece in pieces]
        if len(ids) >= least_pieces and UNKNOWN_ID not in ids:
            # A score just above its pieces' sum makes the whole word the likeliest reading.
            vocabulary.append([word, round(sum(scores[each.value] for each in pieces) + 1, 3)])
            vectors.append(embedding[ids].mean(dim=0))
    grown = tokenizers.Tokenizer.from_str(json.dumps(stored))
    return Tokenizer(grown), torch.cat([embedding, *(vector[None] for vector in vectors)])
