"""Choose, on dev sentences, the layer and head that each map opens on."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from ..models.base import Model
from ..models.bundled.translator import Translator
from ..text.language import DIRECTIONS
from ..trace import AttentionMap
from .corpora import Pair
from .metrics import sides

MIN_DICE = 0.3

Place = tuple[int, int | None]


def telling_head(model: Model, name: str, texts: Sequence[str]) -> Place:
    """The last layer's head that relates words to other words most, and least evenly.

    The last layer is the nearest to the prediction; early ones mostly follow position.
    """
    scores = np.sum([_tellingness(model.run(text)[name])[-1] for text in texts], axis=0)
    return model.maps[name].layers - 1, int(scores.argmax())


def _tellingness(attention: AttentionMap) -> np.ndarray:
    """(layers, heads). Weight on special tokens, on punctuation or on oneself shows nothing."""
    words = np.array([t.typed and t.label[0].isalnum() for t in attention.key_axis.tokens])
    between = words[:, None] & words & ~np.eye(len(words), dtype=bool)
    weights = attention.weights * between
    # The square root favours a few clear targets in a row over a single one, as of a head that
    # only reads the neighbour; taking off the even share discounts a head that reads all alike.
    even = 1 / attention.allowed.sum(axis=-1, keepdims=True)
    return np.sqrt(np.maximum(weights - even, 0)).sum(axis=(-2, -1)) / max(1, words.sum())


def aligning_head(model: Translator, train: Sequence[Pair], dev: Sequence[Pair]) -> Place:
    """The cross layer whose heads align best on average, and its best head."""
    scores = alignment(model, train, dev)
    layer = int(scores.mean(axis=1).argmax())
    return layer, int(scores[layer].argmax())


def alignment(model: Translator, train: Sequence[Pair], dev: Sequence[Pair]) -> np.ndarray:
    """(layers, heads): the mean weight that a row gives the source of the token it produces.

    No gold alignment exists, so that source is the token that occurs with it most often in the
    training pairs, by Dice's coefficient.
    """
    weights = []
    for direction in DIRECTIONS:
        sources, targets, together = Counter[int](), Counter[int](), Counter[tuple[int, int]]()
        for _, _, source, target in _encoded(model, train, direction):
            sources.update(set(source))
            targets.update(set(target))
            together.update(product(set(source), set(target)))
        for text, translation, source, target in _encoded(model, dev, direction):
            cross = model.run(text, target=translation, direction=direction)["cross"].weights
            for row, token in enumerate(target):
                dice = [2 * together[s, token] / (sources[s] + targets[token] or 1) for s in source]
                column = int(np.argmax(dice))
                is_word = model.tokenizer.spell(token).strip().isalnum()
                if is_word and dice[column] >= MIN_DICE and source.count(source[column]) == 1:
                    weights.append(cross[:, :, row, column])
    return np.mean(weights, axis=0)


def _encoded(
    model: Translator, pairs: Sequence[Pair], direction: str
) -> Iterator[tuple[str, str, tuple[int, ...], tuple[int, ...]]]:
    """Each pair's texts, and their ids without the special tokens."""
    for text, translation in zip(*sides(pairs, direction), strict=True):
        yield (
            text,
            translation,
            model.encode(text).ids[:-1],
            model.encode_target(translation, direction).ids[1:],
        )
