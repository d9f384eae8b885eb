"""By hand, against the formula in NumPy."""

import numpy as np
import pytest

from attn_core import attention
from attn_lab.scenes.hand.calculation import calculate
from attn_lab.state.request import Request
from reading import Shown, text_of
from support import softmax


@pytest.mark.parametrize("scaled", [True, False])
def test_the_numbers_follow_the_formula(scaled):
    q, k, v = matrices = np.random.default_rng(0).uniform(-3, 3, (3, 3, 2)).round(1)
    values = {f"{'qkv'[m]}{i + 1}{j + 1}": str(x) for (m, i, j), x in np.ndenumerate(matrices)}
    run = calculate(Request("hand", values | {"cut": "12,13,23"}), scaled)
    weights = softmax(np.where(np.tri(3), q @ k.T / np.sqrt(1 + scaled), -np.inf))
    np.testing.assert_allclose(run.weights, weights, atol=1e-12)
    np.testing.assert_allclose(run.mixed, weights @ v, atol=1e-12)


def test_it_runs_the_real_attend(monkeypatch):
    real = attention.attend
    monkeypatch.setattr(attention, "attend", lambda q, k, v, *a, **o: real(q, k, 0 * v, *a, **o))
    assert not calculate(Request("hand"), True).mixed.any()


def test_every_step_is_written_out():
    shown = Shown("hand", cut="13")
    for card, working in {
        "products": "1×1 + (−1)×1= 0",
        "scale": "−1 ÷ √2= −0.71",
        "mask": "I0.710−∞",
        "softmax": "2.03 ÷ 3.03= 0.67",
        "mix": "0.67×0 + 0.33×3 + 0×1= 0.99",
    }.items():
        assert working in text_of(shown[card])


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("", "Empty"),
        ("abc", "Not a number"),
        ("nan", "Not a number"),
        ("1e999", "−10 to 10"),
        ("-11", "−10 to 10"),
    ],
)
def test_a_wrong_number_gets_a_message_at_its_cell(typed, said):
    shown = Shown("hand", k21=typed)
    (cell,) = (node for node in shown.nodes if node.tag == "td" and said in text_of(node))
    assert cell.children[0].attributes["key"] == "k21"
    assert "nan" not in text_of(shown.parts["working"])


@pytest.mark.parametrize("typed", ["-1.5", "−1,5", " －１。５ "])
def test_a_number_is_read_as_people_type_it(typed):
    assert calculate(Request("hand", {"q11": typed}), True).q[0, 0] == -1.5


def test_the_extremes_stay_finite_and_an_empty_row_is_zero():
    largest = dict.fromkeys(["q11", "q12", "k11", "k12"], 10) | {"k21": -10, "k22": -10}
    working = text_of(Shown("hand", scale=0, cut="21,22,23", **largest).parts["working"])
    assert "nan" not in working and "inf" not in working
    assert working.count("no key is left= 0.00") == 3
