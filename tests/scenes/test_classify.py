"""Classify: its sentences against the numbers beside them."""

import re

import pytest

import attn_core as ac
from reading import Shown, text_of
from support import model

FOOD = "The food was not good."
MESS = "服务态度一塌糊涂，贵。"


def test_a_hard_bar_that_is_not_under_the_tallest_soft_one_is_explained():
    pieces = model("bilstm-classifier").run(MESS)["pooling"]
    alpha, word = pieces.weights[0, 0, 0], pieces.by_word().weights[0, 0, 0].max()
    said = text_of(Shown("classify", text=MESS)["bilstm-classifier"])
    assert f"“贵” has the most: {alpha.max():.1%}. “一塌糊涂” has {word:.1%}" in said
    assert "has the most" not in Shown("classify", text=MESS, unit="pieces").text


def test_a_draw_that_misses_the_tallest_bar_says_so():
    bilstm, missed = model("bilstm-classifier"), set()
    tallest = bilstm.run(MESS)["pooling"].weights.argmax()
    for seed in range(4):
        misses = bilstm.run(MESS, hard=True, seed=seed)["pooling"].weights.argmax() != tallest
        shown = Shown("classify", text=MESS, unit="pieces", hard="draw", seed=seed)
        assert ("need not hit" in shown.text) == misses
        missed.add(misses)
    assert True in missed


def test_another_class_is_explained_by_the_word_against_it_and_attention_is_not_judged():
    classifier = model("transformer-classifier", neutral=True)
    scores = ac.importance(classifier, FOOD, label="positive").set_index("word")["score"]
    without = classifier.run(FOOD).prediction.probabilities["positive"] - scores["not"]
    said = text_of(Shown("classify", text=FOOD, explain=1, **{"class": "positive"})["why"])
    assert f"is “not”: without it, Positive gets {without:.1%}" in said
    assert "chance" not in said


@pytest.mark.parametrize("text", [FOOD, "It was fine, I suppose.", "not bad"])
def test_no_verdict_has_a_fall_below_zero(text):
    said = text_of(Shown("classify", text=text, explain=1)["why"])
    assert "chance" in said and not re.search(r"by -|by 0\.00", said)


@pytest.mark.parametrize(("seed", "used"), [("abc", 0), ("1.5", 0), ("", 0), ("12345", 9999)])
def test_a_seed_that_is_no_such_number_gets_a_message(seed, used):
    assert f"Until then, {used} is used" in Shown("classify", hard="draw", seed=seed).text
    assert "Until then" not in Shown("classify", hard="draw", seed=" 7").text
