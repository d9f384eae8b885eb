"""Which sentences an answer came from, and which words a next token rests on."""

import numpy as np
import pytest
import torch

import attn_core as ac
import tiny
from attn_core.analysis.answers import Answer

SENTENCES = ["The cat sat on the mat.", "The food was good!", "菜很好吃。", "A bad day?"]
TEXT, TARGET = " ".join(SENTENCES), "good food"
MESSAGES = [{"role": "system", "content": "Say it."}, {"role": "user", "content": TEXT}]


@torch.no_grad()
def stock_log_probability(prompt, answer):
    logs = tiny.chat_network()(torch.tensor([[*prompt, *answer]])).logits[0].log_softmax(dim=-1)
    return float(logs[range(len(prompt) - 1, len(logs) - 1), list(answer)].sum())


@pytest.mark.parametrize("method", ["attention", "mean-attention", "leave-one-out"])
@pytest.mark.parametrize("target", [None, TARGET])
def test_each_sentence_of_each_message_gets_a_score(method, target):
    model = tiny.chat_model()
    table = ac.importance(model, MESSAGES, method, unit="sentence", target=target, max_new_tokens=3)
    assert list(table) == ["word", "start", "end", "score"]
    text = model.run(MESSAGES).text
    assert [text[a:b] for a, b in zip(table["start"], table["end"], strict=True)] == list(
        table["word"]
    )
    assert list(table["word"]) == ["Say it.", *SENTENCES]
    assert np.isfinite(table["score"]).all()


def test_a_head_counts_for_what_it_adds_to_its_usual_weight():
    answer = Answer(tiny.chat_model(), MESSAGES, TARGET)
    usual = np.tile([0.6, 0.0, 0.0, 0.0, 0.1], (20, 1))  # all heads always favour sentence 0
    answering = np.repeat(usual[:, None], len(answer.ids) + 1, axis=1)
    answering[:10, :, 4] = 0.4  # half of them turn to the question
    answering[17, :, 2] = 0.3  # and one to the source
    answer._attention = usual, answering
    assert answer.scores("mean-attention").argmax() == 0
    assert answer.scores("attention")[:4] == pytest.approx([0, 0, 0.3 / 5, 0])


def test_leave_one_out_is_the_fall_of_the_stock_log_probability():
    answer = Answer(tiny.chat_model(), MESSAGES, TARGET)
    prompt, gone = answer.source.ids, answer.pieces[2]
    whole = stock_log_probability(prompt, answer.ids)
    without = stock_log_probability(prompt[: gone.start] + prompt[gone.stop :], answer.ids)
    assert answer.logs.sum() == pytest.approx(whole, abs=1e-3)
    assert answer.scores("leave-one-out")[2] == pytest.approx(whole - without, abs=1e-3)


@pytest.mark.parametrize("family", ["chat", "llama", "t5"])
def test_a_masked_sentence_no_longer_reaches_the_answer(family):
    def logs(text):
        model = tiny.chat_model() if family == "chat" else tiny.model(family)
        prompt = [{"role": "user", "content": text}] if family == "chat" else text
        answer = Answer(model, prompt, TARGET)
        return answer.logs, answer.masked(1).logs

    one, other = logs("A day. The cat sat! A film?"), logs("A day. The sat cat! A film?")
    assert not np.allclose(one[0], other[0], atol=1e-4)
    np.testing.assert_allclose(one[1], other[1], atol=1e-4)


@pytest.mark.parametrize(
    "method", ["attention", "rollout", "leave-one-out", "integrated-gradients"]
)
def test_words_are_scored_for_a_next_token(method):
    model = tiny.model("gpt2")
    table = ac.importance(model, "a very bad day", method, label="cat")
    assert list(table["word"]) == ["a", "very", "bad", "day"]
    if method == "leave-one-out":
        shares = (
            model.run(each).prediction.distribution for each in ("a very bad day", "a bad day")
        )
        with_it, without = (each[model.choice("cat")] for each in shares)
        assert table["score"][1] == pytest.approx(with_it - without, abs=1e-6)


def test_a_classifier_can_be_asked_by_sentence():
    table = ac.importance(
        tiny.any_model("bilstm-classifier"), "I love it! It is Monday.", unit="sentence"
    )
    assert list(table["word"]) == ["I love it!", "It is Monday."]
    assert table["score"].idxmax() == 0


@pytest.mark.parametrize(
    ("text", "options", "said"),
    [
        (TEXT, {"unit": "page"}, "Use: word, sentence"),
        (TEXT, {"unit": "sentence", "method": "rollout"}, "Use: attention, mean-attention"),
        (TEXT, {"unit": "sentence", "label": "a"}, "as target"),
        (MESSAGES, {"unit": "sentence", "target": ""}, "The answer is empty"),
        (TEXT * 30, {"unit": "sentence"}, "no room for an answer"),
    ],
    ids=range(5),
)
def test_what_cannot_be_traced_says_why(text, options, said):
    with pytest.raises(ac.InputError, match=said):
        ac.importance(tiny.chat_model(), text, **options)


def test_a_paragraphs_line_breaks_belong_to_no_sentence():
    answer = Answer(tiny.chat_model(), [{"role": "user", "content": "A cat.\n\nA day?"}], TARGET)
    assert answer.source.axis.tokens[answer.pieces[0][-1]].label == "."
