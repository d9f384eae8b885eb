import json
import math

import pytest

import attn_core as ac
import tiny
from attn_core.analysis.answers import Answer
from attn_core.text.chat import chat_of

TEXT = "The cat sat on the mat. The food was good! A bad day?"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tiny.saved_chat(tmp_path_factory.mktemp("chat"))


def test_explain_reads_a_system_and_a_users_message(command, folder):
    flags = ["--system", "Say it.", "--sentences", "--hide-special", "--json", "--out", "a.trace"]
    out, _ = command("explain", TEXT, "--model", folder, *flags)
    assert ac.load_trace("a.trace").text == tiny.chat_model().run(chat_of(TEXT, "Say it.")).text
    assert json.loads(out)["map"]["keys"][:4] == [
        "Say it.",
        "The cat sat on the mat.",
        "The food was good!",
        "A bad day?",
    ]


def test_sources_ranks_the_sentences_and_masks_the_top_one(command, folder):
    flags = ["--model", folder, "--target", "good", "--method", "leave-one-out"]
    flags += ["--max-new-tokens", 2]
    found = json.loads(command("sources", TEXT, *flags, "--json")[0])
    answer = Answer(tiny.chat_model(), chat_of(TEXT), "good", 2)
    scores = answer.scores("leave-one-out")
    assert [each["score"] for each in found["sentences"]] == pytest.approx(scores, abs=1e-4)
    top, other = found["masked"]
    assert top["sentence"] == scores.argmax() != other["sentence"]
    assert top["probability"] == pytest.approx(math.exp(answer.masked(top["sentence"]).logs.sum()))
    assert (
        f"With the top sentence ({top['sentence']}) masked" in command("sources", TEXT, *flags)[0]
    )


def test_a_chat_that_cannot_be_read_gets_its_cure(command, folder):
    assert "no chat template" in command("explain", TEXT, "--chat", code=2)[1]
    flags = ["--model", folder, "--max-tokens", 20]
    assert "the limit is 20" in command("sources", TEXT, *flags, code=2)[1]
