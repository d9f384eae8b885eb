"""Helpers that several test files share."""

from functools import cache

import numpy as np

import attn_core as ac

CLASSIFIERS = ["transformer-classifier", "bilstm-classifier"]
TRANSLATORS = ["transformer-translator", "luong-translator"]
CHINESE = "菜很好吃，但是上菜太慢了。"
ENGLISH = "The food was good, but we waited too long."
AWKWARD = "good good 2019 <s> $5$ **x** ![a](http://127.0.0.1:9/a.png) :red[x] &amp; <b>y</b>"

model = cache(ac.load)


def drawn(allowed):
    """A mask as text: a string for each query, with # where it may attend."""
    return ["".join("#" if cell else "." for cell in row) for row in allowed]


def softmax(scores):
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


def output(trace):
    """What a model predicted, as numbers."""
    prediction = trace.prediction
    return list(prediction.probabilities.values()) or [s.probability for s in prediction.steps]
