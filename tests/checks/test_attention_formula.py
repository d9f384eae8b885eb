"""`check_attention` passes right code, and names a mistake only when the output shows it."""

import math

import pytest
import torch
from torch import nn
from torch.nn import functional as F

import attn_core as ac


def scores(q, k):
    return q @ k.mT / math.sqrt(q.shape[-1])


def plain(q, k, v):
    return scores(q, k).softmax(-1) @ v


def hiding(blocked):
    def attention(q, k, v):
        ones = torch.ones(q.shape[2], k.shape[2], dtype=torch.bool)
        return scores(q, k).masked_fill(blocked(ones), -math.inf).softmax(-1) @ v

    return attention


def masking(weigh):
    return lambda q, k, v, mask: weigh(scores(q, k), mask) @ v


def grouping(spread):
    return lambda q, k, v: plain(q, *(spread(it, q.shape[1] // it.shape[1]) for it in (k, v)))


def viewed(x):
    return x.transpose(1, 2).reshape(x.shape)


def merged(y):
    return y.reshape(y.transpose(1, 2).shape).transpose(1, 2)


def naive(q, k, v):
    return (e := scores(q, k).exp()) / e.sum(-1, keepdim=True) @ v


class Dropping(nn.Module):
    def forward(self, q, k, v):
        weights = F.dropout(scores(q, k).softmax(-1), 0.5, self.training)
        return weights @ v, weights


CAUSAL = {"causal": True}
BLOCKING = masking(lambda s, m: s.masked_fill(m, -1e9).softmax(-1))
RIGHT = [
    (plain, {}, "Not checked: grouped heads"),
    (lambda q, k, v: plain(q.float(), k.float(), v.double().float()), {}, "gradients"),
    (Dropping(), {}, "Checked: fewer queries"),
    (ac.attend, {}, "True means allowed"),
    (F.scaled_dot_product_attention, {"grouped": True}, "Checked: k and v with fewer heads"),
    (F.scaled_dot_product_attention, CAUSAL, "for the first positions"),
    (hiding(lambda it: it.triu(1 + it.shape[1] - it.shape[0])), CAUSAL, "for the last positions"),
    (hiding(lambda it: it[:, : len(it)].triu(1)), CAUSAL, "Not checked: fewer queries"),
    (BLOCKING, {}, "True means blocked"),
    (masking(lambda s, m: (s + m).softmax(-1)), {}, "added to the scores"),
    (lambda q, k, v, m: ac.attend(q, k, v, m), {"mask": "allowed"}, "True means allowed"),
    (grouping(lambda it, n: it.repeat_interleave(n, 1)), {}, "Checked: k and v with fewer"),
    (lambda q, k, v: plain(q[:, : k.shape[1]], k, v), {}, "Not checked: grouped heads"),
    (plain, {"heads": 1, "width": 3}, "gradients"),
]
WRONG = [
    ("no_scale", lambda q, k, v: (q @ k.mT).softmax(-1) @ v, {}),
    ("no_scale", lambda q, k, v, mask: BLOCKING(q * 8**0.5, k, v, mask), {}),
    ("wrong_axis", lambda q, k, v: scores(q, k).softmax(-2) @ v, {}),
    ("after_softmax", masking(lambda s, m: s.softmax(-1) * m), {}),
    ("zero_score", masking(lambda s, m: (s * m).softmax(-1)), {}),
    ("zero_one", masking(lambda s, m: (s + m).softmax(-1)), {"mask": "allowed"}),
    ("inverted", BLOCKING, {"mask": "allowed"}),
    ("inverted", hiding(torch.tril), CAUSAL),
    ("mask_ignored", masking(lambda s, m: s.softmax(-1)), {}),
    ("missing_causal", plain, CAUSAL),
    ("flipped", hiding(lambda it: it.tril(-1)), CAUSAL),
    ("off_by_one", hiding(lambda it: it.triu(2)), CAUSAL),
    ("hides_itself", hiding(torch.triu), CAUSAL),
    ("causal_unasked", hiding(lambda it: it.triu(1)), {}),
    ("k_for_v", lambda q, k, v: plain(q, k, k), {}),
    ("q_k_swapped", lambda q, k, v: plain(k, q, v), {}),
    ("group_order", grouping(lambda it, n: it.repeat(1, n, 1, 1)), {}),
    ("split_by_view", lambda q, k, v: plain(*map(viewed, (q, k, v))), {}),
    ("merged_by_view", lambda q, k, v: merged(plain(q, k, v)), {}),
    ("split_and_merged_by_view", lambda *qkv: merged(plain(*map(viewed, qkv))), {}),
    ("detached", lambda q, k, v: plain(q, k.detach(), v), {}),
    ("detached", torch.no_grad()(plain), {}),
    ("exp_overflow", naive, {}),
    ("returns_q", lambda q, k, v: q, {}),
    ("returns_v", lambda q, k, v: v, {}),
    ("returns_weights", lambda q, k, v: scores(q, k).softmax(-1), {}),
    ("output_varies", lambda q, k, v: F.dropout(plain(q, k, v)), {}),
    ("unknown", lambda q, k, v: plain(q, k, v) * 1.01, {}),
    ("unknown", lambda q, k, v: plain(q, k, v) * math.nan, {}),
    ("unknown", lambda q, k, v: plain(q, k, 2 * v - v.detach()), {}),
    ("unknown", lambda q, k, v: (q @ k.mT).softmax(-2) @ k, {}),
    ("unknown", plain, {"grouped": True}),
]


@pytest.mark.parametrize(("function", "keywords", "said"), RIGHT)
def test_right_code_passes_and_the_report_says_what_was_checked(function, keywords, said):
    report = ac.check_attention(function, **keywords)
    assert report.ok, report
    assert said in report and "已检查" in report.in_language("zh")


@pytest.mark.parametrize(("cause", "function", "keywords"), WRONG)
def test_a_mistake_is_named(cause, function, keywords):
    report = ac.check_attention(function, **keywords)
    assert [(each.kind, each.cause) for each in report.problems] == [("formula", cause)], report
    assert "{" not in report + report.in_language("zh")


@pytest.mark.parametrize(
    ("scale", "said"),
    [(1 / 8, "1/D = 0.125"), (8**0.5, "√D = 2.83"), (48**-0.5, "1/√(H·D) = 0.144"), (0.3, "0.3")],
)
def test_a_wrong_scale_is_stated(scale, said):
    report = ac.check_attention(lambda q, k, v: (q @ k.mT * scale).softmax(-1) @ v)
    assert f"multiplied by {said}, not by 1/√D = 0.354" in report


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
def test_the_callers_modes_neither_matter_nor_change(mode):
    module, state = Dropping(), torch.get_rng_state()
    with mode():
        assert ac.check_attention(module).ok
    assert module.training and torch.get_rng_state().equal(state)


@pytest.mark.parametrize(
    ("function", "keywords", "said"),
    [
        (Dropping, {}, "instance"),
        (nn.Linear(2, 2), {}, "lambda q, k, v: "),
        (plain, {"mask": "allowed"}, "lambda q, k, v, mask: "),
        (plain, {"mask": "causal"}, "allowed, blocked, added"),
    ],
)
def test_a_refusal_shows_what_would_work(function, keywords, said):
    with pytest.raises(ac.InputError, match=said):
        ac.check_attention(function, **keywords)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16], ids=str)
def test_half_precision_is_refused_and_not_blamed(dtype):
    with pytest.raises(ac.InputError, match="half precision"):
        ac.check_attention(lambda *qkv: plain(*(each.to(dtype) for each in qkv)).float())


def test_a_mask_may_be_read_as_numbers():
    report = ac.check_attention(masking(lambda s, mask: (s - 1e4 * (1.0 - mask)).softmax(-1)))
    assert report.ok and "True means allowed" in report, report


def test_a_function_that_fails_on_every_mask_does_not_pass():
    def attention(q, k, v, mask=None):
        return F.scaled_dot_product_attention(q, k, v, mask) if mask else plain(q, k, v)

    assert "Boolean value" in ac.check_attention(attention)
