from contextlib import suppress

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from attn_core import InputError, masks

numbers = st.integers(1, 8)
simple = st.one_of(
    st.sampled_from([masks.own, masks.full, masks.causal]),
    *(
        st.builds(rule, numbers)
        for rule in (masks.window, masks.dilated, masks.block, masks.prefix)
    ),
    *(st.builds(rule, numbers, numbers) for rule in (masks.anchor, masks.hide)),
)
any_mask = st.recursive(
    simple,
    lambda inner: st.one_of(
        inner.map(lambda a: ~a),
        st.builds(lambda a, b: a & b, inner, inner),
        st.builds(lambda a, b: a | b, inner, inner),
    ),
    max_leaves=8,
)
OWN = np.random.default_rng(0).random((7, 9)) < 0.5


def grid(mask):
    return mask.allowed(7, 9, OWN)


@given(any_mask)
def test_prints_as_text_that_parses_back(mask):
    again = masks.parse(str(mask))
    assert again == mask
    assert hash(again) == hash(mask)


@given(any_mask)
def test_python_reads_the_printed_text_the_same_way(mask):
    assert eval(str(mask), {name: getattr(masks, name) for name in masks.__all__}) == mask


@given(any_mask, any_mask)
def test_operators_act_cell_by_cell(a, b):
    assert (grid(a & b) == grid(a) & grid(b)).all()
    assert (grid(a | b) == grid(a) | grid(b)).all()
    assert (grid(~a) == ~grid(a)).all()


@given(any_mask)
def test_a_longer_text_changes_no_cell(mask):
    assert (mask.allowed(4, 5) == mask.allowed(9, 12)[:4, :5]).all()


@given(st.lists(st.sampled_from([*"()~&|, -.1０²İ", "own", "window", "hide", "causal", "\n"])))
def test_any_text_parses_or_raises_input_error(parts):
    with suppress(InputError):
        assert masks.parse("".join(parts)).allowed(3, 4).shape == (3, 4)
