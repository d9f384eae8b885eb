"""Compare masks: when paint is set aside, and how typed words go with buttons and strokes."""

import pytest

import tiny
from reading import Shown, text_of

TEXT = "the food was not good"
CELL = "queries(5) & keys(2)"
PAINT = {"cut": {"mask2": f"~({CELL})"}, "boost": {"boost2": CELL}}


def compare(**values):
    return Shown("compare", **{"text": TEXT, "panels": 2, "mask2": "full"} | values)


def paint(shown):
    return shown["figure-panel2"].content.options["paint"]


def changes(shown):
    return shown["figure-panel2"].content.drawing.trace.intervention.changes()


def painted(brush, **values):
    return PAINT[brush] | paint(compare(brush=brush, **values))["also"]


@pytest.mark.parametrize("brush", PAINT)
def test_paint_returns_with_the_model_that_it_was_made_with(brush):
    values = painted(brush)
    away = compare(model2="bilstm-classifier", **values)
    assert "set aside" in away.text and CELL not in str(changes(away))
    assert "the same positions here" not in away.text  # a pooling map has no rows
    back = compare(model2="transformer-classifier", **values)
    assert "set aside" not in back.text and CELL in str(changes(back))


@pytest.mark.parametrize("brush", PAINT)
def test_paint_holds_in_another_model_just_if_its_tokens_are_the_same(brush, tmp_path):
    two = {name: tiny.saved(tmp_path / name, "bert") for name in ("own", "other")}
    values = two | painted(brush, model2="own", **two)
    assert CELL in str(changes(compare(model2="other", **values)))
    other = compare(model2="transformer-classifier", **values)
    assert "set aside" in other.text
    again = other.button(f"{brush.title()} the same positions here").attributes["action"]
    assert CELL in str(changes(other.doing(again)))
    assert "set aside" in compare(**values | again["put"], model2="own").text


@pytest.mark.parametrize(
    ("mask", "word", "then"),
    [
        ('hide("not")', "not", "full"),
        (
            'own & causal & hide("not", "food") & hide(1)',
            "not",
            'own & causal & hide("food") & hide(1)',
        ),
        ('hide("not") & hide(4)', "not", "full"),
        ('own & hide("not good")', "good", "own"),
        ("own & hide(-2)", "good", "own"),
        ("own & hide(4..)", "not", "own & hide(5, 6)"),
    ],
)
def test_a_word_that_the_expression_hides_is_pressed_and_a_click_frees_it(mask, word, then):
    shown = compare(mask2=mask)
    button = shown.button(word, "panel2").attributes
    assert (button["aria-pressed"], button["action"]) == ("true", {"put": {"mask2": then}})
    freed = shown.doing(button["action"]).button(word, "panel2")
    assert freed.attributes["aria-pressed"] == "false"


def test_a_clicked_word_joins_a_typed_one():
    shown = compare(mask2='hide("not")', hide2="food@4")
    assert changes(shown) == ['mask encoder: hide("not") & hide(2)']


def test_a_boosted_word_follows_the_text_while_the_strokes_are_set_aside():
    stamp = paint(compare(brush="boost"))["also"]
    shown = compare(text=f"well {TEXT}", brush="boost", boost2='keys("not") | keys(2)', **stamp)
    assert "set aside" in text_of(shown["panel2"])
    assert changes(shown) == changes(compare(boost2='keys("not")'))
    assert (paint(shown)["base"], paint(shown)["now"]) == ('keys("not")', None)
