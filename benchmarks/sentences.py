"""Distinct sentences, so that no cache answers for the model."""

import random
from collections.abc import Iterator
from itertools import product

_PARTS = {
    "en": (
        "The {} was very {} and the staff were {}, but we had to wait so long for the {}.",
        ["food", "room", "fish", "wine", "coffee", "hotel", "music", "tea"],
        ["good", "bad", "hot", "cold", "nice", "cheap", "small", "clean"],
        ["kind", "slow", "nice", "busy", "quiet", "young", "happy", "late"],
        ["bill", "car", "bus", "train", "table", "key", "water", "taxi"],
    ),
    "zh": (
        "这家店的{}很{}，他们也很{}，但是我们为了{}等了太久，走了。",
        list("菜鱼汤茶酒肉面饭"),
        list("香贵冷甜咸辣热淡"),
        list("忙慢累凶吵懒乱冷"),
        list("车水票钱书信花药"),
    ),
}


def sentences(language: str) -> Iterator[str]:
    """4,096 of about 24 tokens, in a fixed order."""
    frame, *choices = _PARTS[language]
    fillings = list(product(*choices))
    random.Random(0).shuffle(fillings)
    return (frame.format(*words) for words in fillings)
