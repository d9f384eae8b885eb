import textwrap

import pytest

import tiny
from attn_core.analysis.answers import typed_units
from attn_core.text.chat import chat_of
from attn_core.text.sentences import sentence_spans

PROSE = [
    "The village fair opens on Saturday and closes when Mr. Baker has sold 3.5 tonnes of pies.",
    "300 people from North Yorkshire, Durham and London are expected before 10 a.m. that day.",
    "iPhones are the prize for the biggest pumpkin, says Mary Smith of the Garden Club.",
    "Dogs must stay on a lead.",
]
CHINESE = ["村里的集市星期六开张，门票在老磨坊出售，面包房会带来四十个苹果派。", "狗必须拴好。"] * 2


def split(text):
    return [text[start:end] for start, end in sentence_spans(text)]


@pytest.mark.parametrize(
    "sentences",
    [
        ["It opens on Saturday.", "300 people are expected.", "iPhones are the prize."],
        ["it opens at 10.", "mr. li said no.", "is it free?", "yes!", "it's tom's.", "$5 is all."],
        ["See Fig. 3 and p. 12, e.g. the U.S. figures of Jan. 5.", "No.", "It costs approx. 3.50."],
        ["Apples, pears etc. are sold by Smith Bros. today.", "Bring bags etc.", "Then pay."],
        ['"Why?" she asked... and left.', "J. K. Rowling studied E. coli at example.org today."],
        ["Steps: 1. mix it well."],
        ["好吃！", "It is good.", "真的。"],
    ],
)
def test_a_stop_ends_a_sentence_whatever_follows_unless_it_belongs_to_a_word(sentences):
    assert split(" ".join(sentences)) == sentences


@pytest.mark.parametrize("newline", ["\n", "\r\n", " \n"])
@pytest.mark.parametrize("case", [str, str.lower])
def test_wrapped_lines_are_whole_sentences_at_any_width(newline, case):
    for width in range(30, 130):
        text = newline.join(textwrap.wrap(case(" ".join(PROSE)), width))
        assert [" ".join(each.split()) for each in split(text)] == list(map(case, PROSE)), width


def test_wrapped_chinese_lines_are_whole_sentences():
    for width in range(14, 45):
        text = "\n".join(textwrap.wrap("".join(CHINESE), width))
        assert [each.replace("\n", "") for each in split(text)] == CHINESE, width


@pytest.mark.parametrize(
    "lines",
    [
        ["Bring these things to the fair on Saturday:", "apples", "pears", "and a bag."],
        ["Forty apple pies from the bakery", "A red bicycle from the garage", "Two brass bands"],
        ["forty apple pies from the bakery", "a red bicycle from the garage", "two brass bands"],
        ["- forty apple pies from the bakery,", "- a red bicycle from the garage."],
        ["1. Bake forty pies in the morning", "2. Carry them to the old mill", "3. Sell them."],
        ["The story of the village fair", "It opens on Saturday."],
        ["The village fair", "It opens on Saturday and closes on Sunday night.", "Come early."],
        ["Anna: shall we go to the fair today", "Paul: only if it does not rain", "Anna: Good."],
        ["集市须知", "村里的集市星期六开张，门票在老磨坊出售。"],
    ],
)
def test_lists_and_headings_keep_their_lines(lines):
    assert split("\n".join(lines)) == lines


def test_an_empty_line_always_ends_a_sentence_and_an_item_may_take_two_lines():
    item = "- forty apple pies from the bakery on the\n  main street"
    assert split(f"{item}\n- a bag\n\nthe fair opens on saturday and\n\nends.") == [
        *(item, "- a bag", "the fair opens on saturday and", "ends.")
    ]


def test_another_message_changes_nothing_in_a_passage():
    text = "\n".join(textwrap.wrap(" ".join(PROSE), 40))
    system = "Say it " * 20 + "now."
    words, _ = typed_units(tiny.chat_model().read(chat_of(text, system)).axis, "sentence")
    assert [word.label for word in words] == [system, *split(text)]
