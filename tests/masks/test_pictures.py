"""box and near, which are about a picture's patches."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch

import attn_core as ac
from attn_core import InputError, masks
from attn_core.masks.extents import extent_of
from attn_core.text.patches import CLASS, Patches, patches_of
from attn_core.text.tokens import END, Axis, Box
from attn_core.training.custom import Recipe, starting_model
from support import drawn, model

AXIS = Axis("", (CLASS, *Patches(1, 2, 3).tokens(), END))
ROWS = {  # a class token, two rows of three patches, and a token after them
    "near(0)": "######## ##.....# #.#....# #..#...# #...#..# #....#.# #.....## ########",
    "near(1)": "######## ###.##.# ######## #.##.### ###.##.# ######## #.##.### ########",
    "near(2)": "######## " * 8,
    "hide(box(0, 0, 1, 0.5))": "#...#### " * 8,
    "hide(box(0, 0, 0.5, 1))": "#.##.### " * 8,  # a centre on the edge is in the next box
    "hide(box(0.5, 0, 1, 1), 0)": ".#..#..# " * 8,
    "keys(box(0.8, 0.7, 0.9, 0.8))": "......#. " * 8,
    "queries(box(0, 0, 0.3, 0.3))": "........ ######## " + "........ " * 6,
    "~near(1) & keys(1..3)": "........ " + "...#.... ........ .#...... " * 2 + "........",
}
OF_PICTURES = ["near(1)", "hide(box(0, 0, 0.5, 1))"]


def located(expression, axis=AXIS):
    return masks.parse(expression).located(extent_of(axis), extent_of(axis))


@pytest.mark.parametrize("expression", ROWS)
def test_what_each_mask_allows(expression):
    assert drawn(located(expression).allowed(8, 8)) == ROWS[expression].split()
    assert drawn(located(expression).allowed(2, 8, start=3)) == ROWS[expression].split()[3:5]
    assert str(located(expression)) == expression and located(expression) == masks.parse(expression)


def test_a_box_is_in_fractions_of_the_picture_and_not_of_its_crop():
    cropped = Axis("", Patches(0, 1, 4, Box(0.25, 0, 0.75, 1)).tokens())
    assert drawn(located("keys(box(0, 0, 0.4, 1))", cropped).allowed(1, 4)) == ["#..."]


def test_only_a_whole_grid_counts():
    assert patches_of(AXIS) == (1, 2, 3, (0, 0, 1, 1))
    for gone in range(1, 7):
        assert patches_of(Axis("", AXIS.tokens[:gone] + AXIS.tokens[gone + 1 :])) is None


def test_each_way_to_write_a_box():
    half, box = masks.hide(masks.box(0, 0, 0.5, 1)), Box(0, 0, 0.5, 1)
    for typed in ("hide(box(0,0,.5,1.))", "HIDE（Box（-0，0.0，０.５，1））"):
        assert masks.parse(typed) == half
    assert masks.hide(box) == masks.hide([box]) == masks.hide([masks.box(*np.float32(box))]) == half
    thin = masks.keys(masks.box(1e-5, 1 / 3, 1, 1))
    assert str(thin) == "keys(box(0.00001, 0.333333, 1, 1))" and masks.parse(str(thin)) == thin


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ("box(0, 0, 0.5, 1)", "Say what to do with them"),
        (masks.box(0, 0, 0.5, 1), "Say what to do with them"),
        ("hide(box)", "left, top, right and bottom"),
        ("hide(box(0, 0, 1))", "left, top, right and bottom"),
        ("hide(box(10, 10, 200, 100))", "from 0 to 1"),
        ("hide(box(-0.1, 0, 1, 1))", "from 0 to 1"),
        ("hide(box(0.6, 0, 0.2, 1))", "not a size"),
        ("hide(box(0, 0, half, 1))", "Expected a number"),
        ("hide(box(0, 0, 1, 1)", "closing bracket"),
        ("hide(0.5)", "whole number"),
        ("window(box(0, 0, 1, 1))", "whole numbers.*not box"),
        ("near", "takes one number"),
        ("near(1, 2)", "takes one number"),
        ("near(-1)", "near"),
    ],
)
def test_a_slip_is_explained(given, said):
    with pytest.raises(InputError, match=said):
        masks.parse(given)


@pytest.mark.parametrize("side", [float("nan"), "0.5", True, None])
def test_a_boxs_numbers_are_checked(side):
    with pytest.raises(InputError, match="from 0 to 1"):
        masks.box(0, 0, side, 1)


@pytest.mark.parametrize("mask", OF_PICTURES)
def test_without_a_picture_they_are_refused(mask):
    classifier, texts = model("transformer-classifier"), ["good", "bad"]
    labels = ["positive", "negative"]
    for call in (
        lambda: classifier.run("good", mask=mask),
        lambda: classifier.run("good", boost={mask: 2}),
        lambda: model("transformer-translator").run("good", mask={"cross": mask}),
        lambda: ac.attend(*torch.ones(3, 4, 2), mask),
        lambda: ac.importance(classifier, "good", mask=mask),
        lambda: ac.compare({"a": classifier}, {"full": {}, "b": {"mask": mask}}, texts, labels),
    ):
        with pytest.raises(InputError, match="there is no picture here"):
            call()


@pytest.mark.parametrize("mask", OF_PICTURES)
def test_no_model_of_text_is_trained_under_them(mask):
    splits = SimpleNamespace(train=[SimpleNamespace(text="good food")], labels=("a", "b"))
    with pytest.raises(InputError, match="there is no picture here"):
        starting_model(splits, Recipe(under={"mask": mask}))
