from dataclasses import replace

import pytest

import attn_core as ac
import seeing
import tiny
from support import model


def abilities(subject):
    names = (name for name in dir(subject) if name.startswith("can_") and getattr(subject, name))
    return " ".join(name.removeprefix("can_") for name in names if name != "can_read_text")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("bilstm-classifier", "classify explain intervene predict"),
        (
            "transformer-translator",
            "choose_direction drop_positions intervene predict rewrite show_decoding",
        ),
        ("luong-translator", "choose_direction intervene predict rewrite"),
    ],
)
def test_bundled_models(name, expected):
    assert abilities(model(name)) == expected


@pytest.mark.parametrize(
    ("family", "expected"),
    [
        ("bert", "classify explain intervene judge_pairs predict"),
        ("bert-mlm", "intervene predict"),
        ("gpt2", "answer continue intervene predict show_decoding"),
        ("t5", "answer intervene predict rewrite show_decoding"),
        ("mpnet", "judge_pairs"),
    ],
)
def test_hugging_face_models(family, expected):
    assert abilities(replace(tiny.model(family), untrained_head=False)) == expected


def test_models_of_pictures():
    models = seeing.model("vit"), seeing.model("vit-bare"), seeing.chat_model()
    assert [(each.can_read_text, abilities(each)) for each in models] == [
        (False, "intervene predict see"),
        (False, "intervene see"),
        (True, "answer chat continue intervene predict see show_decoding turn"),
    ]


def test_an_untrained_head_gives_nothing_and_a_single_score_no_class():
    classifier = tiny.model("bert")
    assert abilities(replace(classifier, untrained_head=True)) == "intervene judge_pairs"
    scorer = ac.load(tiny.network("bert", num_labels=1), tokenizer=tiny.tokenizer())
    assert abilities(scorer) == "explain intervene judge_pairs predict"
