import pytest
from hypothesis import given
from hypothesis import strategies as st

from attn_core.text.folding import fold
from attn_core.text.language import detect_direction
from attn_core.text.words import group_words, merge
from support import AWKWARD, model

VOCABULARIES = ["transformer-classifier", "transformer-translator"]


def typed(name, text):
    return [token for token in model(name).encode(text).axis.tokens if token.typed]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("I DIDN’T like it", "i didn't like it"),
        ("Ｇｏｏｄ！１２", "good! 12"),
        ("Good,but slow.", "good , but slow ."),
        ("這家餐廳很難吃", "这家餐厅很难吃"),
        ("👍🏽❤️", "👍❤"),
        ("cafe\u0301", "café"),
        ("\ufeffgo\u200bod\u00a0\tfood", "good food"),
    ],
)
def test_ways_of_typing_fold_to_one(one, other):
    assert fold(one).text == fold(other).text


@pytest.mark.parametrize("name", VOCABULARIES)
@pytest.mark.parametrize(
    "text",
    [
        AWKWARD,
        "Ｉ DIDN’T 喜歡 it… 👨‍👩‍👧👍🏽🇨🇳",
        "  ##ing <unk> </s> <pad> [end] <zh-en>",
        "𠮷野家 привет",
    ],
)
def test_labels_are_the_users_own_characters(name, text):
    tokens = typed(name, text)
    assert "".join(token.label for token in tokens) == text.replace(" ", "")
    assert all(token.label == text[token.start : token.end] for token in tokens)


@pytest.mark.parametrize("name", VOCABULARIES)
@given(text=st.text(max_size=30))
def test_any_text_gives_labels_in_order(name, text):
    tokens = typed(name, text)
    assert all(
        token.label.strip() and token.label == text[token.start : token.end] for token in tokens
    )
    assert [token.start for token in tokens] == sorted(token.start for token in tokens)
    words = group_words(model(name).encode(text).axis)
    assert [position for word in words for position in word] == list(
        range(len(model(name).encode(text).ids))
    )


@pytest.mark.parametrize("name", VOCABULARIES)
def test_typed_special_tokens_are_ordinary_text(name):
    ids = model(name).tokenizer.encode("<s> </s> <pad> <unk>", 64).ids
    assert min(ids) > 3


@pytest.mark.parametrize("name", VOCABULARIES)
def test_an_unknown_piece_is_marked_and_a_new_word_is_split(name):
    assert [(t.label, t.kind) for t in typed(name, "好𠮷")] == [("好", "text"), ("𠮷", "unknown")]
    pieces = typed(name, "zorbtastic")
    assert len(pieces) > 1
    assert {piece.kind for piece in pieces} == {"text"}


@pytest.mark.parametrize("name", VOCABULARIES)
@pytest.mark.parametrize(
    "text", ["good " * 10**5, "𠮷" * 10**5, " " * 10**5 + "好，" * 200], ids=range(3)
)
def test_a_long_text_is_cut_and_says_where(name, text):
    axis = model(name).encode(text).axis
    assert axis.cut
    assert len(axis) <= model(name).max_tokens
    assert axis.characters_read == max(token.end for token in axis.tokens) < len(text)


def test_a_text_that_just_fits_is_not_cut():
    assert not model("transformer-classifier").encode("good " * 126).axis.cut
    assert model("transformer-classifier").encode("good " * 127).axis.cut


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("I didn’t pay 3.50, zorbtastic!", ["I", "didn’t", "pay", "3.50", ",", "zorbtastic", "!"]),
        ("服務員太慢", ["服務員", "太慢"]),
        ("喜欢zorb手机", ["喜欢", "zorb", "手机"]),
    ],
)
def test_pieces_merge_into_words(text, words):
    axis = model("transformer-classifier").encode(text).axis
    assert merge(axis, group_words(axis)).labels == ["[start]", *words, "[end]"]


@pytest.mark.parametrize(
    ("text", "direction"),
    [
        ("我喜欢 iPhone", "zh-en"),
        ("I really like 饺子 a lot", "en-zh"),
        ("好", "zh-en"),
        ("123", "en-zh"),
    ],
)
def test_direction(text, direction):
    assert detect_direction(text) == direction


def test_a_name_to_be_copied_has_one_spelling_in_both_languages():
    for text in ("我用PyTorch写", "I use PyTorch."):
        for written in (False, True):
            assert " PyTorch" in fold(text, keep_style=written, copying=True).text
    assert fold("I LIKE TEA", copying=True).text == " i like tea"
    assert fold("NASA", copying=True).text == " NASA"
