"""What the pages say of a model that was trained under a rule."""

import re

import numpy as np
import pytest

from attn_core.assets import model_folder
from attn_core.models.bundled.folder import load_folder, save_model
from reading import Shown, text_of

RULES = {"hard": {"hard": True}, "even": {"even": True}, "local": {"mask": "own & window(1)"}}
TEXT = "the food was not good"


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    made = {name: tmp_path_factory.mktemp(name) for name in RULES}
    model = load_folder(model_folder("transformer-classifier"))
    for name, rule in RULES.items():
        model.network.trained_under = model.intervention(**rule)
        save_model(model, made[name])
    return made


def weights(folder, **values):
    shown = Shown("compare", own=folder, text=TEXT, panels=2, **{"mask2": "own"} | values)
    return shown["figure-panel2"].content.drawing.trace["encoder"].weights


@pytest.mark.parametrize(
    ("rule", "headings"),
    [
        ("hard", ["hard attention"]),
        ("even", ["even weights", "hard attention"]),
        ("local", ["soft attention", "hard attention"]),
    ],
)
def test_classify_names_the_runs_that_it_made(folders, rule, headings):
    shown = Shown("classify", own=folders[rule], text=TEXT)
    assert re.findall(r"With (\w+ (?:attention|weights))", text_of(shown["own"])) == headings
    assert len([it for it in shown["figure-own"].content.drawing.data if "name" in it]) == len(
        headings
    )
    assert ("These models were trained soft" in shown.text) == (rule == "local")


def test_a_hard_model_gets_no_uniform_test(folders):
    shown = Shown("classify", own=folders["hard"], text="good food", explain=1)
    assert "cannot be made equal" in shown.text


@pytest.mark.parametrize(
    ("rule", "idle"),
    [("hard", ["sparsemax", "top_k", "argmax", "draw"]), ("even", ["even", "sparsemax"])],
)
def test_compare_says_which_choices_change_nothing(folders, rule, idle):
    shown = Shown("compare", own=folders[rule], text=TEXT, hard2="argmax")
    assert shown.button("As trained", "panel1").attributes["aria-pressed"] == "true"
    assert "change nothing" in text_of(shown["softness2"]) and "trained soft" not in shown.text
    for values in [{"temperature2": 0.25}, *({"hard2": kind} for kind in idle)]:
        assert np.allclose(weights(folders[rule], **values), weights(folders[rule]), atol=1e-6)


def test_a_mask_is_not_said_to_hold_in_every_run(folders):
    assert "such as Full, replaces" in Shown("compare", own=folders["local"]).text
    assert weights(folders["local"], mask2="full").all()


@pytest.mark.parametrize(("rule", "said"), [("hard", "ends with"), ("even", "every score to 0")])
def test_a_cells_arithmetic_includes_the_rule(folders, rule, said):
    shown = Shown("steps", own=folders[rule], text=TEXT, stage="softmax", row=1, column=2)
    told = text_of(shown["arithmetic"])
    power, total, weight = re.search(r"about (.+?), .*keys, (.+?)\. .*: (.+?)%", told).groups()
    assert float(weight) == pytest.approx(100 * float(power) / float(total), rel=0.02, abs=0.06)
    assert said in told
