"""Answers to questions, and tags."""

import numpy as np
import pytest
import torch

import attn_core as ac
import tiny
from attn_core.analysis.metric import support
from attn_core.trace import trace_from

QUESTION, PASSAGE = "The food was?", "The cat sat on the mat"


def test_the_answer_is_the_passages_span_with_the_best_start_and_end():
    inputs = tiny.tokenizer()(QUESTION, PASSAGE, return_tensors="pt")
    with torch.no_grad():
        starts, ends = (each[0, 6:-1] for each in tiny.network("bert-answers")(**inputs)[:2])
    scores = {(a, b): float(starts[a] + ends[b]) for a in range(6) for b in range(a, 6)}
    first, last = max(scores, key=scores.get)
    trace = tiny.model("bert-answers").run(QUESTION, pair=PASSAGE)
    span = trace_from(trace.to_bytes()).prediction.spans[0]
    assert trace.text[span.start : span.end] == trace.prediction.label == trace.prediction.text
    assert span.text == " ".join(PASSAGE.split()[first : last + 1])
    shares = np.exp(list(scores.values()))
    assert span.probability == pytest.approx(shares.max() / shares.sum(), abs=1e-5)
    assert tiny.model("bert-answers").run(QUESTION).prediction.label is None


def test_tags_join_into_names():
    labels = ["O", "B-PER", "I-PER", "I-LOC"]
    network = tiny.network("bert-tagger", num_labels=4)
    model = ac.load(network, tokenizer=tiny.tokenizer(), labels=labels)
    logits = 9 * torch.eye(4)[[0, 1, 2, 1, 0, 3, 3, 0]]
    found = model._interpret(logits, model.read(PASSAGE))
    assert found.text == "The cat (PER) · sat (PER) · the mat (LOC)"
    assert [step.token for step in found.steps] == [
        "B-PER",
        "I-PER",
        "B-PER",
        "O",
        "I-LOC",
        "I-LOC",
    ]


@pytest.mark.parametrize(
    ("family", "pair"), [("bert-answers", PASSAGE), ("bert-tagger", None), ("electra", None)]
)
def test_experiments_measure_what_a_run_shows(family, pair):
    model = tiny.model(family)
    plain, muted = (
        model.run(QUESTION, pair=pair, mute=each).prediction for each in (None, [("encoder", 0, 1)])
    )
    effect = ac.head_effects(model, QUESTION, pair=pair)["effect"][1]
    assert effect == pytest.approx(support(muted, plain) - support(plain, plain), abs=1e-5)
    assert abs(effect) > 1e-4
    with pytest.raises(ac.InputError, match="Leave metric out"):
        ac.head_effects(model, QUESTION, pair=pair, metric="cat")
