"""Helpers that several test files share."""

import html
import re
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


def assert_same_run(one, other):
    """Equal but for rounding."""
    assert (one.source, one.intervention) == (other.source, other.intervention)
    assert one.prediction.text == other.prediction.text
    assert one.prediction.label == other.prediction.label
    np.testing.assert_allclose(output(one), output(other), atol=1e-5)
    assert list(one.maps) == list(other.maps)
    for ours, theirs in zip(one.maps.values(), other.maps.values(), strict=True):
        assert (ours.query_axis, ours.key_axis) == (theirs.query_axis, theirs.key_axis)
        np.testing.assert_array_equal(ours.allowed, theirs.allowed, strict=True)
        np.testing.assert_allclose(ours.weights, theirs.weights, rtol=0, atol=1e-5)
        assert not (ours.weights * ~ours.allowed).any()
        assert (ours.centres is None) == (theirs.centres is None)
        if ours.centres is not None:
            np.testing.assert_allclose(ours.centres, theirs.centres, atol=1e-4)
    assert one.detail.keys() == other.detail.keys()
    for place, values in one.detail.items():
        np.testing.assert_allclose(values, other.detail[place], rtol=1e-4, atol=1e-4, strict=True)


def changes_of_each_kind(subject):
    """Keywords of `run`: every kind of intervention, in each of the model's maps."""
    changes = [{}]
    for name in subject.maps:
        last, rules = subject.layers_of(name)[-1], ["own & hide(1)", "~full"]
        if name != "pooling":
            rules += ["own & window(1)", "causal & (dilated(2) | anchor(0))", "causal & block(3)"]
            rules += ["full", "window(1)", "prefix(3)"]
        changes += [{"mask": {name: rule}} for rule in rules]
        changes += [
            {"mask": {name: rules[-1]}, "layers": [last]},
            {"hard": [name]},
            {"hard": [name], "seed": 3},
            {"temperature": {name: 3}},
            {"mute": [(name, last, 0)]},
            {"boost": {name: {"keys(2..)": 4, "keys(1)": 0.5}}, "heads": [(last, 0)]},
            {"top_k": {name: 2}},
            {"sparsemax": [name]},
        ]
    changes += [{"pad_to": 16, "padding": on} for on in (None, [], ["keys"], ["queries"])]
    return changes + [
        {"mode": mode, **change} for mode in subject.modes[1:] for change in changes[:4]
    ]


def output(trace):
    """What a model predicted, as numbers."""
    prediction = trace.prediction
    return list(prediction.probabilities.values()) or [s.probability for s in prediction.steps]


def shown(tick):
    """A figure's label as it reads, without its markup."""
    return html.unescape(re.sub(r"</?(span|sup|b)\b[^>]*>", "", tick))
