"""By hand, against the formula in NumPy."""

import math
import re
from decimal import Decimal

import numpy as np
import pytest

from attn_core import attention
from attn_lab.pages.hand.calculation import calculate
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


def lines_of(shown):
    """Each working beside its result, as a calculator takes them."""
    signs = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻−×÷", "0123456789--*/")
    for cell in shown["working"].walk():
        if cell.tag == "td" and [each.tag for each in cell.children] == ["small", "b"]:
            working, result = (
                re.sub("×10(?=[⁻⁰¹²³⁴-⁹])", "e", text_of(each)).translate(signs)
                for each in cell.children
            )
            yield re.sub("^e(.*)", r"exp(\1)", working).replace("√2", "2**0.5"), result[2:]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("scale", [0, 1])
def test_a_calculator_confirms_every_line_to_its_last_digit(seed, scale):
    drawn = np.random.default_rng(seed).uniform(-2 * seed, 2 * seed, (3, 3, 2)).round(seed % 4)
    values = {f"{'qkv'[m]}{i + 1}{j + 1}": x for (m, i, j), x in np.ndenumerate(drawn)}
    lines = list(
        lines_of(Shown("hand", scale=scale, **[{"q11": 4}, {"q11": 8}, values][min(seed, 2)]))
    )
    assert len(lines) == 4 * 9 + 6
    for working, result in lines:
        half_a_digit = 0.5001 * 10.0 ** Decimal(result).as_tuple().exponent
        assert abs(eval(working, {"exp": math.exp}) - float(result)) <= half_a_digit, working


def test_a_large_power_is_written_as_in_school():
    assert "e11.3137= 8.19×10⁴" in text_of(Shown("hand", q11=8)["softmax"])


def test_the_extremes_stay_finite_and_an_empty_row_is_zero():
    largest = dict.fromkeys(["q11", "q12", "k11", "k12"], 10) | {"k21": -10, "k22": -10}
    working = text_of(Shown("hand", scale=0, cut="21,22,23", **largest).parts["working"])
    assert "nan" not in working and "inf" not in working
    assert working.count("no key is left= 0.00") == 3
