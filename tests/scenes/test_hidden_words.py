import pytest

from attn_lab.pages.compare.hidden_words import locate, spelling, words_of
from reading import Shown, text_of
from support import AWKWARD, CHINESE, model


def axis(text):
    return model("transformer-classifier").read(text).axis


def hidden(listed, text):
    positions = sorted(frozenset().union(*locate(listed, axis(text)).values()))
    return [(axis(text).labels[at], axis(text).tokens[at].start) for at in positions]


@pytest.mark.parametrize("text", [AWKWARD, CHINESE, "100% of the the 50%@3 didn’t a@1"])
def test_every_word_is_found_again_by_its_name(text):
    for word in words_of(axis(text)):
        assert locate(word.item, axis(text)) == {word.item: frozenset(word.positions)}
        assert spelling(word.item) == word.token.label


@pytest.mark.parametrize(
    ("listed", "text", "expected"),
    [
        ("good@4", "Well, the food was good", [("good", 19)]),
        ("the@13", "the food and the wine", [("the", 13)]),
        ("the", "the food and the wine", [("the", 0)]),
        ("the@0", "there is another", []),
        ("菜@0", "我的菜很好", [("菜", 2)]),
        ("[end]@2", "a b c", [("[end]", 0)]),
        ("@ @@ %zz a@99999999999", "b", []),
    ],
)
def test_a_word_is_found_wherever_it_now_stands(listed, text, expected):
    assert hidden(listed, text) == expected


def test_the_run_hides_the_word_in_the_edited_sentence():
    shown = Shown("compare", text="Well it was not good", hide2="not@0")
    trace = shown["figure-panel2"].content.drawing.trace
    assert trace["encoder"].keys[4] == "not"
    assert str(trace.intervention.masks["encoder"]) == "own & causal & hide(4)"


def test_a_word_that_is_gone_is_named_and_nothing_else_is_hidden():
    shown = Shown("compare", text="very good", mask2="full", hide2="not@0")
    assert "Not in this sentence, so not hidden: not." in text_of(shown["panel2"])
    assert shown["figure-panel2"].content.drawing.trace["encoder"].allowed.all()


def test_a_position_in_the_expression_keeps_its_meaning_and_a_click_frees_it():
    shown = Shown("compare", text="not good", mask2="own & causal & hide(1)")
    word = shown.button("not", within="panel2").attributes
    assert (word["aria-pressed"], word["action"]) == ("true", {"put": {"mask2": "own & causal"}})


def test_a_word_is_struck_out_only_if_all_its_pieces_are_hidden():
    shown = Shown("compare", text="goodnot food", mask2="hide(1)")
    assert shown.button("goodnot", within="panel2").attributes["aria-pressed"] == "mixed"
