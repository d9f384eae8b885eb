"""Which patches a class rests on, and regions to mask."""

import numpy as np
import pytest
import torch

import attn_core as ac
import seeing
from attn_core import masks
from attn_core.analysis.faithfulness import examine
from attn_core.analysis.patches import METHODS, PatchDecision
from attn_core.analysis.regions import brightest_region, random_region

PICTURE = seeing.noise()


def stock_scores(family, column):
    """The class token's row, carried from the last layer down to the first."""
    pixels = seeing.processor(family)(PICTURE, return_tensors="pt")
    output = seeing.network(family)(**pixels, output_attentions=True)
    slopes = torch.autograd.grad(output.logits[0, column], output.attentions)
    relevance = rollout = torch.eye(output.attentions[0].shape[-1])[0]
    for weights, slope in zip(output.attentions[::-1], slopes[::-1], strict=True):
        relevance = relevance + relevance @ (weights * slope).relu().mean((0, 1))
        rollout = (rollout + rollout @ weights.mean((0, 1))) / 2
    last = output.attentions[-1][0, :, 0].mean(0)
    return dict(zip(METHODS, (last, rollout, relevance), strict=True))


@pytest.mark.parametrize("family", ["vit", "deit", "dinov2", "registers"])
@pytest.mark.parametrize(("label", "column"), [("house cat", 0), ("dog", 1)])
def test_scores_equal_those_worked_out_on_the_stock_model(family, label, column):
    model = seeing.model(family)
    for method, expected in stock_scores(family, column).items():
        with torch.no_grad():  # as a user's code may be
            table = ac.importance(model, PICTURE, method, label=label)
        np.testing.assert_allclose(table.score, expected[-16:].detach(), atol=1e-5)
        assert table.attrs["label"] == model.labels[column]


def test_the_table_says_where_each_patch_lies():
    model = seeing.model("registers")
    table, trace = ac.importance(model, PICTURE), model.run(PICTURE)
    assert (table.attrs["method"], table.attrs["label"]) == ("relevance", trace.prediction.label)
    for each in table.itertuples():
        token = trace.source.tokens[each.token]
        assert token.label == f"r{each.row}c{each.column}"
        assert token.box == (each.left, each.top, each.right, each.bottom)
    with pytest.raises(ac.InputError, match="relevance"):
        ac.importance(model, PICTURE, "leave-one-out")


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("change", [{}, {"hard": True}, {"mute": [("encoder", 0, 1)]}])
def test_hidden_patches_score_nothing(method, change):
    mask = "hide(box(0, 0, 0.5, 1))"
    table = ac.importance(seeing.model("dinov2"), PICTURE, method, mask=mask, **change)
    assert not table.score[table.column < 2].any() and table.score.sum() > 0


@pytest.mark.parametrize("family", ["vit", "registers"])
def test_patches_are_taken_away_in_every_layer_on_top_of_the_users_change(family):
    model, change = seeing.model(family), {"mask": "near(1)", "layers": [0]}
    decision = PatchDecision(model, PICTURE, "dog", **change)
    removals = [[0, 5], [], [3], [5, 0], range(16)]
    for patches, found in zip(removals, decision.without(removals), strict=True):
        hidden = [decision.patches.first + at for at in patches]
        edits = model.intervention(mask=masks.own & masks.hide(hidden)).edits if hidden else ()
        trace = model.run(PICTURE, edits=edits, **change)
        assert found == pytest.approx(trace.prediction.probabilities["dog"], abs=1e-5)


def test_faithfulness_is_judged_by_hiding_patches():
    model, shares = seeing.model("vit"), []
    report = examine(decision := PatchDecision(model, PICTURE), shares.append)
    assert list(report.curves) == list(METHODS) and not report.failed and report.predicted
    assert shares == sorted(shares) and shares[-1] == pytest.approx(1)
    order = report.tables["relevance"].sort_values("score", ascending=False).token.tolist()
    expected = [decision.output] + [
        model.run(PICTURE, mask=masks.hide(order[:count])).prediction.probabilities[decision.label]
        for count in report.deleted[1:]
    ]
    np.testing.assert_allclose(report.curves["relevance"], expected, atol=1e-5)
    other = next(label for label in model.labels if label != decision.label)
    assert examine(PatchDecision(model, PICTURE, other)).finding == "other_class"


def test_the_brightest_region_is_the_best_rectangle_and_need_not_hold_the_best_patch():
    scores = np.zeros((4, 6))
    scores[0, 0], scores[2:, 2:5] = 5, 1
    assert brightest_region(scores) == [14, 15, 16, 20, 21, 22]
    assert brightest_region(np.array([[0, 0, 1.0]])) == [2]


def test_a_random_region_has_the_same_shape_and_keeps_clear():
    found = {tuple(random_region([0, 1, 4], 3, 4, str(seed))) for seed in range(60)}
    assert found == {(2, 3, 6), (5, 6, 9), (6, 7, 10)}
    assert random_region([0], 8, 8, "a") == random_region([0], 8, 8, "a")


def test_a_random_region_wraps_only_where_it_must():
    assert random_region([1, 2], 1, 4, "a") == [0, 3]
    assert random_region(range(6), 2, 3, "a") is random_region([], 2, 3, "a") is None
