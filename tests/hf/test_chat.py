"""Messages, through a tiny model's template."""

import numpy as np
import pytest

import attn_core as ac
import tiny
from attn_core.pacing import streamed
from support import shown

CHAT = [{"role": "system", "content": " user "}, {"role": "user", "content": "s 好"}]


def user(content):
    return [{"role": "user", "content": content}]


@pytest.mark.parametrize("repeats", [2, 200])
def test_the_answer_equals_stock_generate_on_the_templated_prompt(repeats):
    messages, tokenizer = user("The food was good. " * repeats + "Was it?"), tiny.chat_tokenizer()
    inputs = tokenizer.apply_chat_template(
        messages, add_generation_prompt=True, return_tensors="pt"
    )
    written = tiny.chat_network().generate(inputs["input_ids"], max_new_tokens=6, do_sample=False)
    trace = tiny.chat_model().run(messages, max_new_tokens=6)
    assert [*tiny.chat_model().read(messages).ids, *trace.prediction.ids] == written[0].tolist()
    assert not trace.source.cut
    assert bool(trace["decoder"].kept) == (repeats == 200)


def test_only_the_messages_own_text_counts_as_text():
    source = tiny.chat_model().run(CHAT).source
    assert source.text == "<s>system\nuser</s>\n<s>user\ns 好</s>\n<s>assistant"
    typed = {at for token in source.tokens if token.typed for at in range(token.start, token.end)}
    assert sorted(typed) == [10, 11, 12, 13, 27, 28, 29]


def test_a_typed_marker_is_special_and_a_start_token_is_not_doubled():
    model = tiny.model("llama")
    assert model.read("<s>a bad day").ids == model.read("a bad day").ids
    kinds = [token.kind for token in model.read("a </s> <mask>").axis.tokens]
    assert kinds == ["special", "text", "special", "text", "special"]


@pytest.mark.parametrize("marker", ["</s>", "<think>"])
def test_a_control_token_in_a_message_is_remarked_on(marker):
    tokenizer = tiny.chat_tokenizer()
    tokenizer.add_tokens(["<think>", "film"])  # neither is special, and one is only a word
    tokenizer.chat_template += "<think>"
    model = ac.load(tiny.chat_network(), tokenizer=tokenizer)
    for options in ({}, {"target": "a"}, {"max_new_tokens": 2}, {"pad_to": 60}):
        with pytest.warns(ac.RunWarning, match=f"holds '{marker}'. The model reads") as received:
            model.run([{"role": "system", "content": f"a film{marker}"}, *user("b")], **options)
        assert [each.filename for each in received] == [__file__]
    assert model.run(user(f"a film < {marker[1:]}")).remarks == ()


@pytest.mark.parametrize("words", [False, True])
@pytest.mark.parametrize("repeats", [1, 200])
def test_a_chat_and_its_text_can_be_compared(words, repeats):
    model = tiny.chat_model(max_tokens=3000)
    chat = model.run(user("a bad" * repeats), max_new_tokens=2)
    text = model.run(chat.text, max_new_tokens=2)
    for one, other in ((chat, text), (text, chat)):
        assert not np.nan_to_num(ac.plot.difference(one, other, words=words).data[0].z).any()
        assert ac.plot.received(one, other, words=words).data


def test_special_tokens_can_be_left_out_of_a_figure():
    figure = ac.plot.heatmap(tiny.chat_model().run(CHAT), words=True, hide_special=True)
    assert [shown(tick) for tick in figure.layout.yaxis2.ticktext] == ["user", "s", "好"]
    assert "special tokens hidden" in figure.layout.title.subtitle.text


@pytest.mark.parametrize(
    ("messages", "said"),
    [
        ([{"role": "human", "content": "a"}], "role cannot be 'human'. Use: system, user"),
        ([{"role": "user"}], "a string as its content"),
        ([{"role": "user", "content": [{"type": "image"}]}], "A part of a message is"),
        ({"role": "user", "content": "a"}, "a list of messages"),
        ([*user("a"), "b"], "found 'b'"),
        ([*user("a"), {"role": "assistant", "content": "b"}], "pass it as target"),
        (user(" "), "not empty"),
        ([*user("a"), *CHAT], r"template refuses these messages \(System first\)"),
        (user("好" * 4000), "limit is 4,096. It is not cut.*higher max_tokens"),
        (user("a " * 10**6), r"\+ tokens, and the limit"),
        (["a", "b"], "must be one string"),
    ],
    ids=range(11),
)
def test_bad_messages_get_their_cure(messages, said):
    with pytest.raises(ac.InputError, match=said):
        tiny.chat_model().run(messages)


@pytest.mark.parametrize("name", ["gpt2", "bert", "transformer-classifier"])
def test_a_model_without_a_template_says_so(name):
    with pytest.raises(ac.InputError, match=r"no chat template.*one string"):
        tiny.any_model(name).run(CHAT)


def test_max_tokens_sets_the_limit_of_chats_and_strings():
    text = "好" * 300
    assert len(tiny.chat_model().read(text).ids) == 512
    assert len(tiny.chat_model(max_tokens=700).read(text).ids) == 700
    assert len(tiny.chat_model().read(user(text)).ids) > 900
    with pytest.raises(ac.InputError, match="the limit is 700"):
        tiny.chat_model(max_tokens=700).run(user(text))
    assert len(ac.load("bilstm-classifier", max_tokens=9).read(text).ids) == 9
    with pytest.raises(ac.InputError, match="max_tokens takes whole numbers"):
        ac.load("bilstm-classifier", max_tokens="9")


def test_a_cut_is_stated_in_figures():
    model, text = tiny.model("bert"), "good " * 100
    trace, effects = model.run(text), ac.head_effects(model, text)
    draws = (ac.plot.heatmap, ac.plot.heads, ac.plot.received, ac.plot.probabilities, ac.plot.lines)
    for figure in (*(draw(trace) for draw in draws), ac.plot.head_effects(effects)):
        assert "only the first 189 of 500" in figure.layout.title.to_json()


@pytest.mark.parametrize("repeats", [1, 200])
def test_writing_streams_and_can_be_ended(repeats):
    model, messages, received = tiny.chat_model(), user("a bad day " * repeats), []
    with streamed(lambda _, tokens: received.append(tokens) or tokens < 3):
        ended = model.run(messages, max_new_tokens=9)
    assert received == [1, 2, 3]
    whole = model.run(messages, max_new_tokens=3)
    assert ended.prediction == whole.prediction
    np.testing.assert_allclose(*(each["decoder"].weights[1, 0] for each in (ended, whole)))
