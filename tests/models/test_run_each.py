"""Several runs as one batch."""

import pytest

import attn_core as ac
import tiny
from attn_core.pacing import paced
from support import CLASSIFIERS, TRANSLATORS, assert_same_run, changes_of_each_kind, model

TEXT = "The food was good"
MASKS = [{"mask": mask} for mask in ("own", "own & hide(1)", "own & hide(2)")]


def sites_passed(subject, changes, text=TEXT):
    calls = []
    with paced(lambda: calls.append(None)):
        subject.run_each(text, changes)
    return len(calls)


@pytest.mark.parametrize("name", [*CLASSIFIERS, *TRANSLATORS, *tiny.FAMILIES])
def test_each_row_equals_its_run_alone(name):
    subject = tiny.any_model(name)
    shared = {"detail": True} | ({"max_new_tokens": 4} if "max_new_tokens" in subject.takes else {})
    changes = [shared | change for change in changes_of_each_kind(subject)]
    if "target" in subject.takes:
        changes += [change | {"target": "a bad day"} for change in changes[::4]]
    for trace, change in zip(subject.run_each(TEXT, changes), changes, strict=True):
        assert_same_run(trace, subject.run(TEXT, **change))


@pytest.mark.parametrize("name", [*CLASSIFIERS, *TRANSLATORS, "bert", "bert-mlm", "gpt2", "t5"])
def test_masks_share_one_pass(name):
    subject = tiny.any_model(name)
    target = {"target": "a bad day"} if subject.can_rewrite else {}
    layers = sum(size.layers for size in subject.maps.values())
    assert sites_passed(subject, [mask | target for mask in MASKS]) == layers


def test_long_texts_run_a_few_at_a_time():
    changes = [{"mask": f"hide({position})"} for position in range(9)]
    assert sites_passed(model("bilstm-classifier"), changes, "good " * 128) == 3


def test_a_classifier_without_a_padding_token_runs_them_in_turn():
    network = tiny.network("gpt2-classifier", pad_token_id=None)
    subject = ac.load(network, tokenizer=tiny.tokenizer())
    for trace, change in zip(subject.run_each(TEXT, MASKS), MASKS, strict=True):
        assert_same_run(trace, subject.run(TEXT, **change))


def test_equal_changes_run_once_and_none_give_nothing():
    subject = model("bilstm-classifier")
    one, _, same = subject.run_each(TEXT, [{"hard": True}, {}, {"hard": ["pooling"]}])
    assert one is same
    assert subject.run_each(TEXT, []) == []


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"mask": "full"}, "list of dicts"),
        (["full"], "list of dicts"),
        (3, "list of dicts"),
        ([{"masks": "full"}], "no keyword 'masks'"),
        ([{"text": "a"}], "no keyword 'text'"),
        ([{}, {"target": "a"}], "takes no target"),
    ],
)
def test_wrong_changes_are_refused(changes, message):
    with pytest.raises(ac.InputError, match=message) as refusal:
        model("bilstm-classifier").run_each(TEXT, changes)
    assert refusal.value.zh != str(refusal.value)
