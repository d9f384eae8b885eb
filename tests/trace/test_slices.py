import numpy as np
import pytest

import tiny
from attn_core import InputError, plot
from attn_core.trace.slices import Masked, map_slice, sees_future
from support import CHINESE, model

LETTERS = dict(zip(Masked, "#rfhwkqe", strict=True))


def reasons(trace, name):
    return " ".join("".join(LETTERS[cell] for cell in row) for row in map_slice(trace, name).masked)


def classify(text="good", **options):
    return model("transformer-classifier").run(text, **options)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"mask": "causal"}, "#ff ##f ###"),
        ({"mask": "window(1)"}, "##r ### r##"),
        ({"mask": "hide(1)"}, "#h# #h# #h#"),
        ({"pad_to": 4}, "###k ###k ###k qqqq"),
        ({"pad_to": 4, "padding": [], "mask": "hide(3)"}, "###h ###h ###h ###h"),
    ],
)
def test_why_a_cell_is_masked(options, expected):
    assert reasons(classify(**options), "encoder") == expected


def test_a_local_window_is_its_own_reason():
    trace = model("luong-translator").run("a a a a a", target="好", mode="local-m")
    assert reasons(trace, "cross") == "####ww #####w"


def test_the_mean_over_heads_and_what_each_key_receives():
    trace = classify(pad_to=6)
    mean = map_slice(trace, "encoder", 2)
    np.testing.assert_allclose(mean.values, trace["encoder"].weights[2].mean(axis=0))
    assert mean.received().sum() == pytest.approx(1)


def test_a_difference_shows_the_weight_that_a_mask_took():
    first, second = (map_slice(classify(mask=mask), "encoder") for mask in ("full", "causal"))
    difference = second.minus(first)
    assert not difference.masked.any()
    assert difference.values[0, 2] == -first.values[0, 2]
    with pytest.raises(InputError, match="different tokens"):
        first.minus(map_slice(classify("bad"), "encoder"))


@pytest.mark.parametrize(
    ("family", "other", "cure"),
    [
        ("bert", {"text": "bad"}, "on the same text"),
        ("bert", {"pad_to": 9}, "same model, pad_to"),
        ("gpt2", {"target": " day"}, "same target"),
    ],
)
def test_maps_of_different_tokens_are_refused_with_the_true_cause(family, other, cure):
    model = tiny.model(family)
    for draw in (plot.difference, plot.received):
        with pytest.raises(InputError, match=cure):
            draw(model.run("good"), model.run(**{"text": "good"} | other))


def test_a_crop_remembers_its_place():
    whole = map_slice(classify("a b c d"), "encoder")
    part = whole.crop(slice(1, 3), slice(2, 5))
    assert (part.queries.labels, part.keys.labels, part.corner) == (
        ["a", "b"],
        ["b", "c", "d"],
        (1, 2),
    )
    assert part.values[0, 0] == whole.values[1, 2]


@pytest.mark.parametrize(
    ("mask", "expected"), [("own", False), ("own & window(2)", False), ("window(2)", True)]
)
def test_sees_future(mask, expected):
    trace = model("transformer-translator").run(
        CHINESE, target="It is good.", mask={"decoder": mask}
    )
    assert sees_future(trace) is expected
