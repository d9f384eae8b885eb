"""Words and open ranges in a mask: they follow the text."""

import numpy as np
import pytest
import torch

import attn_core as ac
import tiny
from attn_core import masks
from support import assert_same_run, model, output

TEXT = "Not another meal that was not good, 不好吃。"


@pytest.mark.parametrize(
    ("typed", "printed"),
    [
        ("hide('Not good')", 'hide("Not good")'),
        ("keys（“不”，「好」, ‘吃’）", 'keys("不", "好", "吃")'),
        ('hide("a & b)", 3, 7..)', 'hide("a & b)", 3, 7..)'),
        (r'hide("a\"b\\")', r'hide("a\"b\\")'),
        ('hide("don’t")', 'hide("don’t")'),
        ("queries(-2..)", "queries(-2..)"),
    ],
)
def test_they_are_read_and_print_as_they_are_read(typed, printed):
    mask = masks.parse(typed)
    assert str(mask) == printed and masks.parse(printed) == mask


def test_python_writes_them_as_strings_and_slices():
    assert masks.hide("not", slice(7, None)) == masks.parse('hide("not", 7..)')


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("hide(not)", "between two quotes"),
        ('hide("not)', "between two quotes"),
        ("hide(不)", "between two quotes"),
        ('hide(" ")', "empty word"),
        ('window("not")', 'whole numbers.*not "not"'),
        ("window(2..)", "whole numbers"),
    ],
)
def test_a_mistake_is_named(typed, said):
    with pytest.raises(ac.InputError, match=said):
        masks.parse(typed)


@pytest.mark.parametrize("name", ["transformer-classifier", "bilstm-classifier"])
def test_a_word_is_every_token_of_every_whole_occurrence(name):
    trace = model(name).run(TEXT, mask='own & hide("NOT")')
    attention = next(iter(trace.maps.values()))
    hidden = np.flatnonzero(~attention.allowed.any(axis=(0, 1, 2)))
    assert [attention.keys[at] for at in hidden] == ["Not", "not"]
    assert output(trace) == output(model(name).run(TEXT, mask=masks.hide(*hidden)))
    assert output(trace) != output(model(name).run(TEXT))


@pytest.mark.parametrize(
    "change",
    [
        {"mask": 'own & hide("tea")'},
        {"mask": 'own & keys("tea")'},
        {"mask": 'causal & ~hide("tea")'},
        {"mask": 'own & ~(queries("tea") & keys(2))'},
        {"boost": {'keys("tea")': 9}},
    ],
    ids=str,
)
def test_a_text_without_the_word_is_left_alone_and_a_remark_says_so(change):
    subject = model("transformer-classifier")
    with pytest.warns(ac.RunWarning, match="no whole word 'tea'"):
        trace = subject.run(TEXT, **change)
    assert output(trace) == pytest.approx(output(subject.run(TEXT)), abs=1e-6)


@pytest.mark.filterwarnings("ignore:The model read no whole word")
@pytest.mark.parametrize("name", ["transformer-classifier", "bilstm-classifier", "bert"])
def test_each_text_of_a_batch_has_the_word_in_its_own_place(name):
    subject, texts = tiny.any_model(name), ["a bad film", "bad a film", "good food", "the cat"]
    change = {"mask": 'own & hide("bad")', "boost": {'keys("film", "food")': 7}}
    found = subject.outputs(list(map(subject.read, texts)), subject.intervention(**change))
    np.testing.assert_allclose(found, [output(subject.run(t, **change)) for t in texts], atol=1e-5)


def test_a_cross_map_finds_its_queries_in_the_target_and_needs_one():
    subject, mask = (
        model("transformer-translator"),
        {"cross": 'own & ~(queries("茶") & keys("tea"))'},
    )
    cross = subject.run("I like tea.", target="我喜欢茶。", mask=mask)["cross"]
    ((query, key),) = np.argwhere(~cross.allowed[0, 0])
    assert (cross.queries[query], cross.keys[key]) == ("茶", "tea")
    with pytest.raises(ac.InputError, match="not written yet"):
        subject.run("I like tea.", mask=mask)
    assert (
        "茶"
        not in subject.run(
            "I like tea.", mask=dict.fromkeys(["encoder", "cross"], 'hide("tea")')
        ).prediction.text
    )


def test_in_cached_steps_a_word_stays_hidden_and_an_open_range_grows(monkeypatch):
    subject = tiny.model("gpt2")
    asked = {"mask": 'own & hide("cat") & ~(queries(7..) & keys(0))', "max_new_tokens": 8}
    cached = subject.run("The cat sat", **asked)
    monkeypatch.setattr(subject, "caches", False)
    assert_same_run(cached, subject.run("The cat sat", **asked))
    allowed = cached["decoder"].allowed[0, 0]
    assert not allowed[:, cached["decoder"].keys.index("cat")].any()
    assert allowed[:7, 0].all() and len(allowed) > 8 and not allowed[7:, 0].any()


def test_an_open_range_may_begin_after_a_short_text():
    subject = model("transformer-classifier")
    assert output(subject.run("good", mask="hide(40..)")) == output(subject.run("good"))


def test_a_saved_trace_keeps_where_its_words_were(tmp_path):
    change = {"mask": 'own & hide("not", 9..)', "boost": {'keys("good")': 3}, "heads": [(1, 2)]}
    trace = model("transformer-classifier").run(TEXT, top_k=4, sparsemax=True, **change)
    trace.save(tmp_path / "a.trace")
    opened = ac.load_trace(tmp_path / "a.trace")
    assert_same_run(trace, opened)
    ours, theirs = (each.intervention.words for each in (trace, opened))
    assert [word.found for word in ours] == [word.found for word in theirs] != []


def test_where_there_is_no_text_a_word_is_refused():
    with pytest.raises(ac.InputError, match="no text here"):
        ac.attend(*torch.ones(3, 4, 2), 'hide("not")')


@pytest.mark.parametrize(("text", "word"), [("I don’t care", "don't"), ("I don't care", "don’t")])
def test_an_apostrophe_matches_however_it_was_typed(text, word):
    trace = model("transformer-classifier").run(text, mask=masks.hide(word))
    assert trace.intervention.words[0].found and not trace.remarks
