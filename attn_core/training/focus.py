"""Choose, on dev sentences, the layer and head that each map opens on."""

from collections.abc import Sequence

import numpy as np

from ..models.base import Model
from ..trace import AttentionMap, LayerHead


def telling_head(model: Model, name: str, texts: Sequence[str]) -> LayerHead:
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
    even = 1 / np.maximum(1, attention.allowed.sum(axis=-1, keepdims=True))
    return np.sqrt(np.maximum(weights - even, 0)).sum(axis=(-2, -1)) / max(1, words.sum())
