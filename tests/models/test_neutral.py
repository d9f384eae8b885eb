"""One set of weights as a classifier of two classes and of three."""

from pathlib import Path

import pytest
import torch

import attn_core as ac
from attn_core.cli import main
from support import CLASSIFIERS

SAMPLES = Path(__file__).parents[1] / "samples"
TEXT = "Good food，好吃！"


@pytest.fixture(params=CLASSIFIERS)
def folder(request):
    return SAMPLES / "model-v2" / request.param


def test_two_classes_are_the_outer_logits_with_their_own_calibration(folder):
    two, three = ac.load(folder), ac.load(folder, neutral=True)
    assert two.labels == ("negative", "positive")
    assert three.labels == ("negative", "neutral", "positive")
    assert two.calibration != three.calibration
    torch.testing.assert_close(
        two.logits([TEXT]) * two.calibration, three.logits([TEXT])[:, ::2] * three.calibration
    )
    for form in (two, three):
        logits = form.run(TEXT, detail=True).detail["pooling", 0, "logits"]
        assert logits.shape == (len(form.labels),)


def test_the_forms_share_all_but_the_last_layer(folder):
    two = ac.load(folder)
    three = two.with_neutral()
    assert three is two.with_neutral() is three.with_neutral()
    theirs = dict(three.network.named_parameters())
    apart = [name for name, ours in two.network.named_parameters() if ours is not theirs[name]]
    assert apart == ["classifier.weight", "classifier.bias"]


@pytest.mark.parametrize(
    "name", [SAMPLES / "model-v1" / "bilstm-classifier", "luong-translator", "someone/some-model"]
)
def test_a_model_without_the_class_says_which_have_it(name):
    with pytest.raises(ac.InputError, match=r"no neutral class.*bilstm-classifier") as error:
        ac.load(name, neutral=True)
    assert "中性" in error.value.zh


def test_neutral_is_a_switch(folder):
    with pytest.raises(ac.InputError, match="True or False"):
        ac.load(folder, neutral="no")


def test_the_commands_take_the_switch(folder, capsys):
    assert main(["explain", TEXT, "--model", str(folder), "--neutral", "--json"]) == 0
    assert '"neutral"' in capsys.readouterr().out
    assert main(["explain", TEXT, "--model", "luong-translator", "--neutral"]) == 2
