"""What check_masks asks beyond the two masks, and the ordinary code that it must take."""

import pytest
import torch
from torch import nn
from torch.nn import functional as F

import attn_core as ac
import planted
from attn_core.checks.report import say
from planted import IDS, D, lower

X = torch.randn(3, 7, D, generator=torch.Generator().manual_seed(0))
LEFT = (IDS != 0).flip(1)


class Written(planted.Attention):
    """Its attention is the function that it is given."""

    def __init__(self, mixing):
        torch.manual_seed(0)
        super().__init__(False)
        self.mixing = mixing
        self.eval()

    def forward(self, x, extra=None):
        return super().forward(x, extra)

    def mix(self, q, k, v, extra, n):
        return self.mixing(q, k, v, extra) if extra is not None else self.mixing(q, k, v)


def causal(q, k, v):
    return F.scaled_dot_product_attention(q, k, v, is_causal=True)


def found(module, *inputs, **asked):
    report = ac.check_masks(module, *inputs, **asked)
    assert report.in_language("zh") != report
    return [f"{each.kind}/{each.cause}" for each in report.problems]


def stock():
    torch.manual_seed(0)
    layer = nn.TransformerEncoderLayer(D, 2, 24, batch_first=True)
    return nn.TransformerEncoder(layer, 2, enable_nested_tensor=False).eval()


def test_nan_that_only_the_fast_path_gives_is_found():
    module, given = stock(), {"mask": ~lower(7), "src_key_padding_mask": ~LEFT}
    with torch.no_grad():
        assert module(X, **given)[LEFT].isnan().any()
    assert found(module, X, **given, causal=True, real=LEFT) == ["nan/fast_path_empty_row"]
    assert found(module, X, mask=~lower(7), causal=True) == []


def test_a_lone_causal_hint_masks_nothing_on_the_fast_path():
    assert found(stock(), X, is_causal=True, causal=True) == ["future/fast_path_hint"]


def test_a_mask_that_holds_only_in_training_passes_in_training():
    module = Written(
        lambda q, k, v: F.scaled_dot_product_attention(
            q, k, v, None, 0.2 * module.training, module.training
        )
    )
    assert found(module.train(), X, causal=True, real=IDS != 0) == []
    assert found(module.eval(), X, causal=True) == ["future/missing_causal"]


def test_a_source_as_long_as_the_target_is_not_told_to_be_causal():
    module = planted.PLANTED["cross"].module(False).eval()
    with pytest.raises(ac.InputError, match="causal=1"):
        ac.check_masks(module, IDS, IDS.roll(1, 0), causal=True)


def test_an_input_without_a_batch_axis_is_refused_with_the_call_that_works():
    attention = nn.MultiheadAttention(D, 2, batch_first=True).eval()

    def run(x):
        return attention(x, x, x, attn_mask=~lower(7))[0]

    with pytest.raises(ac.InputError, match=r"x\[None\]"):
        ac.check_masks(run, X[0], causal=True)
    assert found(run, X[0][None], causal=True) == []


def test_a_leak_below_the_rounding_of_bfloat16_is_found_or_the_precision_is_named():
    class Leaky(Written):
        def forward(self, x):
            return super().forward(x) + 1e-3 * x.mean(dim=1, keepdim=True)

    assert found(Leaky(causal).bfloat16(), X.bfloat16(), causal=True) == ["future/beside"]
    sound = ac.check_masks(Written(causal).bfloat16(), X.bfloat16(), causal=True)
    assert sound.ok and say("note.low_precision", "en") in sound


class LastOnly(nn.Module):
    def __init__(self, mixing):
        super().__init__()
        self.block, self.head = Written(mixing), nn.LazyLinear(5)

    def forward(self, x, targets=None):
        states = self.block(x[0] if isinstance(x, tuple) else x)
        return self.head(states[:, [-1]] if targets is None else states), None


def compiled(module):
    module.compile()
    return module


@pytest.mark.parametrize(
    "call",
    [
        lambda mixing: (LastOnly(mixing), X),
        lambda mixing: (LastOnly(mixing), (X, "meta"), IDS),
        lambda mixing: (compiled(Written(mixing)), X),
        lambda mixing: (torch.compile(Written(mixing)), X),
        lambda mixing: (lambda x: mixing(x, x, x), X),
    ],
    ids=["last position, lazy", "tuple", "compile()", "torch.compile", "function"],
)
def test_ordinary_code_is_checked_at_the_first_try(call):
    assert found(*call(causal), causal=True) == []
    assert found(*call(F.scaled_dot_product_attention), causal=True) == ["future/missing_causal"]


@pytest.mark.parametrize(
    ("mixing", "expected"),
    [
        (lambda q, k, v: causal(q, k, v - v.mean(dim=0)), "batch/across_batch"),
        (lambda q, k, v: F.dropout(causal(q, k, v), 0.2), "random/dropout"),
        (lambda q, k, v: causal(q, k, v) + torch.rand_like(v), "random/unknown"),
        (lambda q, k, v: (q @ k.mT).softmax(-2) @ v, "axis/wrong_axis"),
    ],
)
def test_some_questions_are_always_asked(mixing, expected):
    assert found(Written(mixing), X) == [expected]


@pytest.mark.parametrize("counts_padding", [False, True])
def test_left_padding_must_not_shift_the_positions(counts_padding):
    class Placed(Written):
        def forward(self, x, real):
            at = torch.arange(x.shape[1]) if counts_padding else real.cumsum(1)
            return super().forward(x + at.sin()[..., None], real[:, None, None])

    module = Placed(F.scaled_dot_product_attention)
    assert found(module, X, LEFT, real=LEFT) == ["padding/left_positions"] * counts_padding


def test_packed_documents_must_not_see_each_other():
    documents = torch.tensor([[0, 0, 0, 1, 1, 2, 2], [0, 0, 1, 1, 1, 1, 1], [5] * 7])
    apart = (documents[:, :, None] == documents[:, None])[:, None] & lower(7)
    module, asked = Written(F.scaled_dot_product_attention), {"documents": documents}
    assert found(module, X, apart, causal=True, **asked) == []
    assert found(Written(causal), X, causal=True, **asked) == ["documents/documents"]


@pytest.mark.parametrize(("shift", "expected"), [(0, []), (-3e4, ["future/finite_fill"])])
def test_a_finite_fill_leaks_only_once_the_scores_are_lower(shift, expected):
    module = Written(
        lambda q, k, v: (q @ k.mT + shift).masked_fill(~lower(7), -1e4).softmax(-1) @ v
    )
    assert found(module, X, causal=True) == expected
    assert say("note.finite", "en") in ac.check_masks(module, X, causal=True)


def test_a_leak_in_calls_that_cannot_be_judged_gets_no_cause():
    def in_two_steps(q, k, v):
        first = causal(*(each[:, :, :3] for each in (q, k, v)))
        return torch.cat([first, F.scaled_dot_product_attention(q[:, :, 3:], k, v)], dim=2)

    assert found(nn.Sequential(Written(in_two_steps)).eval(), X, causal=True) == ["future/unknown"]
