"""The experiments on a picture: each agrees with plain runs, or says why it cannot be done."""

import numpy as np
import pytest

import attn_core as ac
import seeing
from attn_core.text.chat import chat_of

PICTURE, OTHER, LEFT = seeing.noise(), seeing.noise(seed=1), "box(0, 0, 0.5, 1)"
VIT, CHAT = seeing.model("vit"), chat_of("What?", picture=PICTURE)
SUBJECTS = ["vit", "registers", "chat"]


def subject(family):
    return (seeing.chat_model(), CHAT) if family == "chat" else (seeing.model(family), PICTURE)


def effect(model, given, before, **options):
    """On the probability of what is predicted under `before`."""
    first, second = (model.run(given, **before | each).prediction for each in ({}, options))
    one, other = (
        np.array([*each.probabilities.values()]) if each.distribution is None else each.distribution
        for each in (first, second)
    )
    return pytest.approx((other - one)[one.argmax()], abs=1e-5)


@pytest.mark.parametrize("family", SUBJECTS)
def test_knocking_out_a_box_equals_hiding_it(family):
    model, given = subject(family)
    for window, layers in ((1, [0]), (2, [0, 1])):
        found = ac.knockout(model, given, keys=LEFT, window=window).effect[0]
        assert abs(found) > 1e-4
        assert found == effect(model, given, {}, mask=f"own & hide({LEFT})", layers=layers)


@pytest.mark.parametrize("family", SUBJECTS)
def test_a_heads_effect_under_a_box_equals_muting_it(family):
    (model, given), before = subject(family), {"mask": f"own & hide({LEFT})"}
    found = ac.head_effects(model, given, **before).effect[1]
    head = (*model.maps, 0, 1)
    assert abs(found) > 1e-4 and found == effect(model, given, before, mute=[head])


def test_heads_are_patched_from_another_picture(tmp_path):
    PICTURE.save(path := tmp_path / "a.png")
    same, other = (
        ac.head_effects(VIT, path, method="patch", against=each, at=LEFT).effect.abs().max()
        for each in (PICTURE, OTHER)
    )
    assert same < 1e-6 and other > 1e-4


def test_a_heads_distance_is_measured_in_two_dimensions():
    # Each patch sees only the top left one, which is 4 tokens from the one below it.
    table = ac.head_statistics(VIT, [PICTURE, OTHER], mask="keys(1)")
    apart = np.hypot(*np.indices((4, 4))).mean()
    np.testing.assert_allclose(table["distance"], apart, 1e-5)
    assert "induction" not in table


def test_two_models_of_pictures_are_compared_head_by_head():
    network = seeing.network("vit")
    for name, weights in network.named_parameters():
        weights.data *= 1 + (".1.attention" in name)
    changed = ac.load(network, tokenizer=seeing.processor("vit"))
    largest = ac.head_changes(VIT, changed, PICTURE).groupby("layer")["change"].max()
    assert largest[0] < 1e-6 and largest[1] > 0.01


@pytest.mark.parametrize(
    ("call", "says"),
    [
        (lambda: ac.knockout(VIT, PICTURE, keys="dog"), "no word 'dog'"),
        (lambda: ac.knockout(VIT, PICTURE, keys=ac.masks.box(0, 0, 0.1, 0.1)), "centre"),
        (lambda: ac.link_effects(VIT, PICTURE, max_cost=100), "289 links"),
        (lambda: ac.head_changes(VIT, seeing.model("dinov2"), PICTURE), "different tokens"),
        (lambda: ac.compare({"a": VIT}, {"own": {}}, [PICTURE], ["dog"]), "reads pictures"),
        (lambda: ac.perplexity(VIT, PICTURE), "next token"),
        (lambda: ac.perplexity(seeing.chat_model(), CHAT), "picture's patches"),
        (lambda: ac.cache_steps(seeing.chat_model(), CHAT), "Leave the picture out"),
        (lambda: ac.alignment(VIT, PICTURE), "translator"),
    ],
)
def test_what_cannot_be_done_is_explained(call, says):
    with pytest.raises(ac.InputError, match=says):
        call()
