import numpy as np
import pytest

import attn_core as ac
import tiny
from attn_core.analysis import corpus
from support import CHINESE, CLASSIFIERS, ENGLISH, model

TEXTS = [ENGLISH, "good", CHINESE * 20, "bad bad day", CHINESE, "!"]


@pytest.mark.parametrize("name", [*CLASSIFIERS, "bert"])
def test_batches_agree_with_single_runs(name, monkeypatch):
    monkeypatch.setattr(corpus, "WINDOW", 4)
    loaded = (
        ac.load(tiny.network(name), tokenizer=tiny.tokenizer()) if name == "bert" else model(name)
    )
    change = loaded.intervention(mask="hide(2)")
    found = list(corpus.in_order(corpus.verdicts(loaded, TEXTS, change)))
    assert [verdict.index for verdict in found] == list(range(len(TEXTS)))
    for verdict, text in zip(found, TEXTS, strict=True):
        trace = loaded.run(text, mask="hide(2)")
        expected = list(trace.prediction.probabilities.values())
        np.testing.assert_allclose(verdict.outputs, expected, atol=1e-5)
        assert verdict.cut == trace.source.cut


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_top_words_are_those_of_the_attention_method(name):
    survey = corpus.Survey(model(name), TEXTS, model(name).intervention()).finish()
    scores = ac.importance(model(name), ENGLISH, "attention")
    ranked = scores[scores.word.str.isalpha()].nlargest(3, "score").word
    assert (survey.top_words[0], survey.top_words[-1]) == (", ".join(ranked), "")


def test_a_class_is_led_by_the_word_that_its_texts_share():
    texts = [f"The {thing} was terrible." for thing in ("food", "room", "film")] + ["I love it."]
    bilstm = model("bilstm-classifier")
    word, lift, count = (
        corpus.Survey(bilstm, texts, bilstm.intervention()).finish().drawing_words(0)[0]
    )
    assert (word, count) == ("terrible", 3) and 1 < lift < 4


def test_confusion_and_scores():
    counts = corpus.confusion(np.array([0, 0, 0, 1, -1, 1]), np.array([0, 0, 1, 1, 0, -1]), 3)
    assert counts.tolist() == [[2, 1, 0], [0, 1, 0], [0, 0, 0]]
    scores = corpus.class_scores(counts)
    assert scores["precision"].tolist() == [1, 0.5, 0]
    assert scores["f1"].tolist() == [0.8, 2 / 3, 0]
