"""positions=False."""

import itertools

import numpy as np
import pytest

import attn_core as ac
import tiny
from attn_core.cli import main
from support import model, output

ORDERS = [" ".join(each) for each in itertools.permutations(["good", "not", "bad", "film"])]


def test_every_order_of_the_words_gives_the_same_prediction():
    classifier = model("transformer-classifier")
    without = [output(classifier.run(text, positions=False)) for text in ORDERS]
    assert np.ptp(without, axis=0).max() < 1e-5
    assert np.ptp([output(classifier.run(text)) for text in ORDERS], axis=0).max() > 0.5


def test_a_translator_loses_the_order_of_its_source_only():
    translator = model("transformer-translator")
    runs = [
        translator.run(text, positions=False, target="好好好", detail=True) for text in ORDERS[::5]
    ]
    assert np.ptp([output(each) for each in runs], axis=0).max() < 1e-4
    assert runs[0].detail["decoder", 0, "positions"].any()


def test_it_holds_for_its_own_row_of_a_batch_and_in_a_saved_trace(tmp_path):
    classifier = model("transformer-classifier")
    plain, without = classifier.run_each(ORDERS[0], [{}, {"positions": False}])
    np.testing.assert_allclose(output(plain), output(classifier.run(ORDERS[0])), atol=1e-5)
    assert main(["explain", ORDERS[7], "--no-positions", "--out", str(tmp_path / "a.trace")]) == 0
    saved = ac.load_trace(tmp_path / "a.trace")
    np.testing.assert_allclose(output(saved), output(without), atol=1e-5)
    assert saved.intervention == without.intervention != plain.intervention


@pytest.mark.parametrize("name", ["bilstm-classifier", "luong-translator", "bert"])
def test_other_models_refuse(name):
    with pytest.raises(ac.InputError, match="position"):
        tiny.any_model(name).run("good", positions=False)
