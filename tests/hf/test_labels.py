import pytest

import tiny
from attn_core.models.hf.tokens import HubTokenizer
from attn_core.text.words import group_words, merge


@pytest.fixture(params=["wordpiece", "bytes", "unigram", "marian"])
def tokenizer(request, tmp_path):
    if request.param != "marian":
        return HubTokenizer(tiny.tokenizer(request.param))
    return HubTokenizer(tiny.marian_tokenizer(tmp_path))


def test_labels_are_the_users_characters_and_merge_into_words(tokenizer):
    text = "The cats sat 好吃 😀 food"
    axis = tokenizer.encode(text, 64).axis
    assert all(
        token.label.strip() == text[token.start : token.end].strip()
        for token in axis.tokens
        if token.typed
    )
    words = merge(axis, group_words(axis)).tokens
    assert [word.label for word in words if word.typed] == text.split()


def test_a_character_in_several_bytes_labels_each_of_them():
    assert HubTokenizer(tiny.tokenizer("bytes")).encode("😀", 64).axis.labels == ["😀"] * 4


def test_written_tokens_are_labelled_like_typed_ones():
    tokenizer = HubTokenizer(tiny.tokenizer("bytes"))
    before, after = tokenizer.encode("a", 64), tokenizer.encode("鱼😀 b", 64)
    text, tokens = tokenizer.written(before.ids, after.ids)
    assert text == "鱼😀 b"
    assert tokens == after.axis.tokens
