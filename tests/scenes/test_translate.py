"""Translate: what it says of a step, and of translations side by side."""

import pytest

from attn_core.trace import Prediction
from attn_lab.controls import maps
from attn_lab.controls.results import dropped
from reading import Shown, text_of
from support import model

LIBRARY = "I want to go to the library with my friends tomorrow morning."


@pytest.mark.parametrize(
    ("target", "step", "said"),
    [
        ("很高" * 80, 63, "Your text goes on with"),
        ("很高" * 80, 64, "the rest of your text is left out"),
        ("很高", 64, "Your text ends here"),
        ("", 64, "The loop stops here"),
    ],
    ids=["within", "cut", "ended", "the model's"],
)
def test_a_step_says_whose_token_comes_next(target, step, said):
    shown = Shown("translate", text="It is good.", target=target, step=step)
    assert said in shown.text and "is appended" not in shown.text
    assert ("goes on with" in shown.text) == (step == 63)


@pytest.mark.parametrize(
    "values",
    [
        {"page": "overview"},
        {"page": "translate"},
        {"page": "translate", "view": "local"},
        {"page": "steps", "path": "cross"},
        {"page": "compare", "model": "transformer-translator"},
        {"page": "heads", "model": "transformer-translator"},
    ],
    ids=lambda values: "-".join(values.values()),
)
def test_a_direction_that_does_not_fit_the_text_gets_a_remark(values):
    def says(text, direction):
        return Shown(values["page"], **values, text=text, direction=direction).text

    assert "is Chinese already" in says("我喜欢茶。", "en-zh")
    assert "is not Chinese" in says("I like tea.", "zh-en")
    assert "The direction is" not in says("I like tea.", "en-zh")


@pytest.mark.parametrize(
    ("first", "other", "lacking"),
    [
        ("I like green tea.", "I like tea!", ["green"]),
        ("Today I go.", "I go today.", []),
        ("I saw the cat.", "I saw them.", ["the", "cat"]),
        ("我想跟朋友早上去图书馆。", "早上我想去图书馆。", ["跟", "朋友"]),
    ],
)
def test_a_word_that_only_moved_is_not_dropped(first, other, lacking):
    assert dropped(Prediction(text=other), Prediction(text=first)) == lacking


def test_local_attention_names_the_words_that_it_drops_and_those_it_never_reaches():
    shown, translator = Shown("translate", text=LIBRARY, view="local"), model("luong-translator")
    whole, local = (translator.run(LIBRARY, mode=mode) for mode in ("global", "local-m"))
    card = shown["variant-local-m"]
    struck = [text_of(node) for node in card.walk() if node.tag == "del"]
    assert struck and struck == dropped(local.prediction, whole.prediction)
    beyond = local.source.labels[int(local["cross"].centres.max()) + translator.radius + 1]
    assert f"No step's window reaches “{beyond}" in text_of(card)
    assert "reaches" not in text_of(shown["variant-global"])


@pytest.mark.parametrize(
    ("page", "values"),
    [
        ("translate", {}),
        ("translate", {"view": "hard"}),
        ("steps", {"path": "cross", "stage": "softmax"}),
    ],
)
def test_a_cross_map_says_whether_its_head_was_taught_to_align(monkeypatch, page, values):
    found = {"taught": [0, 1], "shares": [[11, 77]]}
    monkeypatch.setattr(maps, "measured", lambda: {"transformer-translator": {"alignment": found}})
    for head, said in enumerate(("was not taught to align", "This head was taught to align")):
        place = {"layer": 0, "head": head, "cross_layer": 0, "cross_head": head}
        assert Shown(page, **values, **place).text.count(said) == 1


@pytest.mark.parametrize(
    ("page", "values", "changed"),
    [
        ("heads", {"model": "transformer-translator", "map": "cross"}, {"mute": "2.1"}),
        ("steps", {"path": "cross", "stage": "softmax"}, {"positions": 0}),
    ],
)
def test_a_heads_test_figure_is_quoted_only_for_the_model_as_it_was_tested(page, values, changed):
    assert "This head was taught to align" in Shown(page, **values).text
    assert "taught to align" not in Shown(page, **values, **changed).text
