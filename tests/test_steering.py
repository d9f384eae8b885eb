"""Boosts, single heads, top-k and sparsemax, wherever a model runs."""

import math

import numpy as np
import pytest
import torch
from scipy import optimize
from torch import nn

import attn_core as ac
import tiny
from attn_core.attention.sparse import harden, keep_best, sparsemax
from attn_core.cli import main
from attn_core.drawings.heatmap import marks_of
from attn_core.trace.slices import Masked, map_slice
from support import ENGLISH, assert_same_run, model, output, softmax

CLASSIFIER = model("transformer-classifier")
TEXT = "The food was good, a very bad day!"


@pytest.mark.parametrize("family", ["bert", "distilbert", "gpt2", "llama"])
def test_a_boost_is_an_additive_mask_in_stock_transformers(family):
    subject = tiny.model(family)
    trace = subject.run(TEXT, boost={'keys("bad")': 5, "queries(3..) & keys(1)": 0.25})
    (attention,) = trace.maps.values()
    added = torch.zeros(1, 1, *attention.weights.shape[2:])
    added[..., attention.keys.index("bad")] += math.log(5)
    added[..., 3:, 1] += math.log(0.25)
    if attention.name == "decoder":
        added += torch.full_like(added, -1e30).triu(1)
    inputs = {"input_ids": torch.tensor([subject.read(TEXT).ids]), "attention_mask": added}
    logits, maps = tiny.stock_run(tiny.network(family), inputs)
    np.testing.assert_allclose(attention.weights, maps[attention.name], atol=1e-5)
    found = trace.prediction.distribution if logits.ndim == 2 else output(trace)
    np.testing.assert_allclose(
        found, softmax(logits[-1] if logits.ndim == 2 else logits), atol=1e-5
    )
    assert not np.allclose(attention.weights, subject.run(TEXT)[attention.name].weights, atol=1e-3)


def test_a_boost_multiplies_the_odds_after_a_temperature_and_opens_nothing():
    change = {"mask": "causal", "temperature": 2}
    before, after = (
        CLASSIFIER.run(ENGLISH, **change, boost=boost)["encoder"].weights[0]
        for boost in (None, {"keys(3)": 4})
    )
    assert not np.triu(after, 1).any()
    odds = [each[:, 4:, 3] / (1 - each[:, 4:, 3]) for each in (before, after)]
    np.testing.assert_allclose(odds[1], 4 * odds[0], rtol=1e-3)


@pytest.mark.parametrize("factor", [0, -1, math.inf, math.nan, 10**400, "4", True, None])
def test_a_factor_must_be_positive_and_finite(factor):
    with pytest.raises(ac.InputError, match="positive, finite"):
        CLASSIFIER.run(ENGLISH, boost={"keys(1)": factor})


def test_pairs_reach_those_heads_and_no_others():
    trace = CLASSIFIER.run(ENGLISH, mask="causal", heads=[(1, 2), [3, 0]])
    masked = np.argwhere(~trace["encoder"].allowed.all(axis=(2, 3)))
    assert masked.tolist() == [[1, 2], [3, 0]]
    assert [map_slice(trace, "encoder", 1, head).mask for head in (0, 2)] == ["own", "causal"]
    one = CLASSIFIER.run(ENGLISH, hard=True, heads=[(1, 2)])
    assert output(one) == output(CLASSIFIER.run(ENGLISH, hard=True, layers=[1], heads=[2]))


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"heads": [(6, 0)]}, "layer takes whole numbers from 0 to 5"),
        ({"heads": [(0, 12)]}, "number takes whole numbers from 0 to 11"),
        ({"heads": [(0, 1), 2]}, "but not both"),
        ({"heads": [(0, 1, 2)]}, "but not both"),
        ({"heads": [(0, 1)], "layers": [2]}, "none of the chosen layers"),
        ({"top_k": 0}, "top_k takes whole numbers from 1"),
        ({"boost": "keys(1)"}, "cells with their factors"),
        ({"boost": {"keys(99)": 2}}, "no token at position 99"),
        ({"boost": {"pooling": {"causal": 2}}}, "one vector"),
    ],
    ids=str,
)
def test_what_does_not_fit_is_refused(change, said):
    with pytest.raises(ac.InputError, match=said):
        CLASSIFIER.run(ENGLISH, mask="causal", **change)


def test_top_k_is_the_softmax_of_the_best_scores_and_spans_hard_to_soft():
    scores = torch.randn(5, 7)
    best = scores.masked_fill(scores < scores.topk(3).values[:, -1:], -math.inf)
    torch.testing.assert_close(keep_best(scores.softmax(-1), 3), best.softmax(-1))
    for count, same in ((1, {"hard": True}), (99, {})):
        ours, theirs = CLASSIFIER.run(ENGLISH, top_k=count), CLASSIFIER.run(ENGLISH, **same)
        np.testing.assert_allclose(ours["encoder"].weights, theirs["encoder"].weights, atol=1e-5)


def test_sparsemax_is_the_scores_less_the_threshold_that_sums_to_one():
    trace = CLASSIFIER.run(ENGLISH, sparsemax=True, mask="window(3)", detail=["scores"])
    allowed, weights = trace["encoder"].allowed[0, 0], trace["encoder"].weights[0, 0]
    for scores, seen, row in zip(
        trace.detail["encoder", 0, "scores"][0], allowed, weights, strict=True
    ):
        tau = optimize.brentq(lambda t, s=scores[seen]: (s - t).clip(0).sum() - 1, -1e3, 1e3)
        np.testing.assert_allclose(row, (scores - tau).clip(0) * seen, atol=1e-4)
    assert sparsemax(torch.tensor([1.0, 0.5, -1.0])).tolist() == [0.75, 0.25, 0]


@pytest.mark.parametrize("change", [{"top_k": 2}, {"sparsemax": True}, {"even": True}], ids=str)
def test_a_row_without_keys_stays_empty(change):
    weights = CLASSIFIER.run(ENGLISH, mask="~queries(2)", **change)["encoder"].weights
    assert not weights[:, :, 2].any()
    np.testing.assert_allclose(np.delete(weights, 2, axis=2).sum(axis=-1), 1, atol=1e-5)


def test_zeros_and_boosts_are_marked_and_masked_cells_are_not():
    boost = {'keys("good")': 4, "keys(1)": 0.5}
    trace = CLASSIFIER.run(ENGLISH, mask="causal", top_k=2, boost=boost, heads=[(1, 0)])
    shown, good = map_slice(trace, "encoder", 1, 0), trace["encoder"].keys.index("good")
    marks, size = marks_of(shown), len(shown.keys)
    assert np.argwhere(marks["raised"]).tolist() == [[row, good] for row in range(good, size)]
    assert np.argwhere(marks["lowered"]).tolist() == [[row, 1] for row in range(1, size)]
    assert marks["zero"].sum(axis=1).tolist() == [max(0, row - 1) for row in range(size)]
    assert (shown.masked[marks["zero"]] == Masked.NO).all()
    assert marks_of(map_slice(trace, "encoder", 1, 1)) == {}


def test_hard_attention_passes_on_the_soft_weights_gradient():
    scores, values = torch.randn(3, 5, requires_grad=True), torch.randn(5)
    hard = harden(scores.softmax(-1))
    assert hard.unique().tolist() == [0, 1]
    found, soft = (
        torch.autograd.grad((each @ values).sum(), scores)[0] for each in (hard, scores.softmax(-1))
    )
    torch.testing.assert_close(found, soft)


def test_the_flags_make_the_same_run(tmp_path):
    flags = ["--boost", 'keys("good")=4', "--boost", "pooling=keys(1)=0.5", "--top-k", "3"]
    flags += ["--sparsemax", "--heads", "1.2,3.0", "--out", str(tmp_path / "a.trace")]
    assert main(["explain", ENGLISH, *flags]) == 0
    boost = {"encoder": {'keys("good")': 4}, "pooling": {"keys(1)": 0.5}}
    same = CLASSIFIER.run(ENGLISH, boost=boost, top_k=3, sparsemax=True, heads=[(1, 2), (3, 0)])
    assert_same_run(ac.load_trace(tmp_path / "a.trace"), same)


def test_record_boosts_each_items_own_word_as_an_added_mask_would():
    attention, x = nn.MultiheadAttention(8, 2, batch_first=True).eval(), torch.randn(2, 3, 8)
    tokens, added = [["not", "so", "bad"], ["it", "is", "not"]], torch.zeros(2, 2, 3, 3)
    added[0, 1, :, 0] = added[1, 1, :, 2] = math.log(6)
    with ac.record(attention, boost={'keys("not")': 6}, heads=[(0, 1)], tokens=tokens) as run:
        found = attention(x, x, x)[0]
    torch.testing.assert_close(found, attention(x, x, x, attn_mask=added.flatten(0, 1))[0])
    shown = map_slice(run.trace(tokens[1], item=1), "encoder", 0, 1)
    assert shown.boosted.tolist() == [[0, 0, 1]] * 3
    with ac.record(attention, top_k=1) as run:
        attention(x, x, x)
    assert np.unique(run.calls[0].weights.round(5)).tolist() == [0, 1]
    with pytest.raises(ac.InputError, match=r"Give tokens="):
        ac.record(attention, mask='hide("not")')


@pytest.mark.parametrize(
    "method", ["attention", "rollout", "leave-one-out", "integrated-gradients"]
)
def test_importance_runs_under_the_intervention(method):
    hidden = {"mask": dict.fromkeys(["encoder", "pooling"], 'hide("not")'), "sparsemax": True}
    before, after = (
        ac.importance(CLASSIFIER, "It was good not", method, **change).set_index("word")["score"]
        for change in ({}, hidden)
    )
    # Rollout counts the residual stream, and deleting the word moves the end token.
    assert abs(after["not"]) < abs(before["not"]) / (1 if method == "rollout" else 3)


def test_an_answers_importance_runs_under_it_too():
    asked = {"target": " was good", "method": "leave-one-out"}
    change = {"mask": 'own & hide("cat")', "boost": {'keys("mat")': 9}}
    subject, text = tiny.model("gpt2"), "The cat sat on the mat"
    found = ac.importance(subject, text, **asked, **change).set_index("word")["score"]

    def logs(prompt):
        read = subject.run(prompt, target=" was good", **change).prediction
        return sum(math.log(step.probability) for step in read.steps[-len(read.ids) - 1 : -1])

    assert found["sat"] == pytest.approx(logs(text) - logs("The cat on the mat"), abs=1e-4)


def test_deleting_words_refuses_positions_that_would_slide():
    with pytest.raises(ac.InputError, match="would slide"):
        ac.importance(CLASSIFIER, TEXT, "leave-one-out", mask="hide(3)")
