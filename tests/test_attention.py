import math

import pytest
import torch
from torch.nn.functional import scaled_dot_product_attention

import attn_core as ac
from attn_core.attention.sparse import harden


@pytest.mark.parametrize("mask", [None, "causal", "window(3)", "dilated(4) | anchor(0)"])
def test_agrees_with_torch_at_the_reference_sizes(mask):
    q, k, v = torch.randn(3, 128, 32, 20)
    allowed = mask and torch.from_numpy(ac.masks.parse(mask).allowed(32, 32))
    output, weights = ac.attend(q, k, v, allowed)
    assert weights.shape == (128, 32, 32)
    assert output.shape == (128, 32, 20)
    torch.testing.assert_close(output, scaled_dot_product_attention(q, k, v, allowed))


def test_a_case_worked_by_hand():
    q = torch.tensor([[2 * math.log(3), 0, 0, 0]])  # √d is 2, so the scores are ln 3 and 0
    k = torch.tensor([[1.0, 0, 0, 0], [0, 1, 0, 0]])
    output, weights = ac.attend(q, k, torch.tensor([[4.0], [8.0]]))
    assert weights[0].tolist() == pytest.approx([0.75, 0.25])
    assert output.item() == pytest.approx(5)


def test_a_row_without_keys_is_zero_and_has_finite_gradients():
    q, k, v = (torch.randn(3, 4, requires_grad=True) for _ in range(3))
    allowed = torch.tensor([[True, False, True], [False] * 3, [True] * 3])
    output, weights = ac.attend(q, k, v, allowed)
    assert weights[1].tolist() == [0, 0, 0]
    assert output[1].tolist() == [0, 0, 0, 0]
    assert weights[0, 1] == 0
    output.sum().backward()
    assert all(each.grad.isfinite().all() for each in (q, k, v))


def test_a_mask_may_be_a_numpy_array_but_must_be_boolean():
    q = torch.randn(2, 4)
    assert ac.attend(q, q, q, ac.masks.causal.allowed(2, 2))[1][0].tolist() == [1, 0]
    with pytest.raises(ac.InputError, match="bool"):
        ac.attend(q, q, q, torch.zeros(2, 2))


@pytest.mark.parametrize("mask", ["causal", ac.masks.causal], ids=str)
@pytest.mark.parametrize("queries", [5, 2])
def test_a_mask_may_be_an_expression(mask, queries):
    q, (k, v) = torch.randn(2, queries, 8), torch.randn(2, 2, 5, 8)
    expected = scaled_dot_product_attention(q, k, v, is_causal=True)
    torch.testing.assert_close(ac.attend(q, k, v, mask)[0], expected)


X = torch.ones(1, 4, 5, 8)


@pytest.mark.parametrize(
    ("given", "says"),
    [
        ((X, X[:, :2], X[:, :2]), "in groups.*repeat_interleave"),
        ((X, X[..., :3], X), "Tq, D"),
        ((X, X, X[:, :, :3]), "Tq, D"),
        ((X, X.double(), X), "one float type"),
        ((X.long(), X.long(), X.long()), "one float type"),
        ((X.numpy(), X, X), "must be tensors"),
        ((X, X, X, torch.ones(3, 3).bool()), r"shape \(3, 3\)"),
        ((X, X, X, "keys(9)"), "no token at position 9"),
        ((X, X, X, "casual"), "Did you mean causal"),
        ((X, X, X, {"encoder": "causal"}), "got dict"),
    ],
)
def test_what_does_not_fit_is_named(given, says):
    with pytest.raises(ac.InputError, match=says):
        ac.attend(*given)


def test_one_shared_key_head_one_query_and_autocast_fit():
    assert ac.attend(X, X[:, :1], X[:, :1])[0].shape == X.shape
    assert ac.attend(X[0, 0, 0], X[0, 0], X[0, 0], "hide(-1)")[0].numel() == 8
    with torch.autocast("cpu"):
        assert ac.attend(X, X.bfloat16(), X)[0].dtype == torch.bfloat16


@pytest.mark.parametrize("seed", [None, 0, 1])
def test_hard_attention_leaves_an_empty_row_empty(seed):
    weights = torch.tensor([[[0.0, 0, 0], [0, 1, 0]]])
    assert harden(weights, seed).tolist() == weights.tolist()


def test_argmax_takes_the_largest():
    assert harden(torch.tensor([[[0.2, 0.5, 0.3]]])).tolist() == [[[0, 1, 0]]]


def test_draws_follow_the_soft_weights_and_the_seed():
    weights = torch.tensor([0.0, 0.35, 0.0, 0.15]).expand(2, 4000, 4)  # local-p rows sum to less
    drawn = harden(weights, seed=7)
    assert drawn.mean(dim=(0, 1)).tolist() == pytest.approx([0, 0.7, 0, 0.3], abs=0.02)
    assert drawn[..., [0, 2]].sum() == 0
    assert drawn.equal(harden(weights, seed=7))
    assert not drawn.equal(harden(weights, seed=99))
    assert not drawn[0].equal(drawn[1])


@pytest.mark.parametrize("rows", [1, 15, 16, 17, 40])
def test_later_rows_change_no_earlier_draw(rows):
    weights = torch.rand(2, 64, 9)
    assert harden(weights[:, :rows], seed=3).equal(harden(weights, seed=3)[:, :rows])


def test_attend_takes_another_way_to_weigh():
    q, v = torch.randn(3, 4), torch.eye(3)
    output, weights = ac.attend(q, q, v, weigh=lambda scores, allowed: scores.sigmoid())
    torch.testing.assert_close(weights, (q @ q.T / 2).sigmoid())
    torch.testing.assert_close(output, weights)
