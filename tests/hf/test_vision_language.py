"""Asking about a picture."""

import json

import numpy as np
import pytest
import torch
import transformers as hf

import attn_core as ac
import seeing
import tiny
from attn_core.analysis.answers import Answer
from attn_core.text.chat import chat_of
from attn_core.text.patches import patches_of
from attn_core.trace.trace import trace_from
from support import assert_same_run, output

PICTURE = seeing.noise()
CHAT = chat_of("What is it?", picture=PICTURE)
LONG = chat_of("Is it a zebra? " * 60, picture=PICTURE)
LEFT = "own & hide(box(0, 0, 0.5, 1))"
IMAGE = {"type": "image", "image": PICTURE}


def text(words):
    return {"type": "text", "text": words}


def user(*parts):
    return {"role": "user", "content": list(parts)}


def stock_inputs(chat):
    processor = seeing.chat_processor()
    pictures = [[PICTURE]] if any(IMAGE in each["content"] for each in chat) else None
    prompt = processor.apply_chat_template(chat, add_generation_prompt=True)
    options = {"do_image_splitting": False, "add_special_tokens": False, "return_tensors": "pt"}
    return processor(text=prompt, images=pictures, return_token_type_ids=False, **options)


@torch.no_grad()
def assert_as_stock(model, network, chat):
    inputs, trace = stock_inputs(chat), model.run(chat)
    assert list(model.read(chat).ids) == inputs["input_ids"][0].tolist()
    found = network(**inputs, output_attentions=True)
    np.testing.assert_allclose(trace["decoder"].weights[:], torch.cat(found.attentions), atol=2e-5)
    shares = found.logits[0, -1].softmax(-1)
    np.testing.assert_allclose(trace.prediction.distribution, shares, atol=1e-5)
    written = network.generate(**inputs, max_new_tokens=6, do_sample=False)[0, len(trace.source) :]
    assert list(model.run(chat, max_new_tokens=6).prediction.ids) == written.tolist()


@pytest.mark.parametrize(
    "chat",
    [
        CHAT,
        LONG,
        [user(text("What is it?"), IMAGE)],
        [user(text("Here: "), IMAGE, text(" What is it?"))],
        [user(IMAGE), {"role": "assistant", "content": [text("A cat.")]}, user(text("Sure?"))],
        [user(text("No picture here."))],
    ],
    ids=["usual", "long", "text first", "between texts", "earlier turn", "text alone"],
)
def test_it_reads_and_writes_as_the_stock_model(chat):
    assert_as_stock(seeing.chat_model(), seeing.chat_network(), chat)


def test_the_type_smolvlm(tmp_path):
    settings = seeing.chat_network().config.to_dict()
    del settings["model_type"], settings["vision_config"]["model_type"]
    config = hf.SmolVLMConfig(**settings, attn_implementation="eager")
    network = hf.SmolVLMForConditionalGeneration(config).eval()
    pictures = hf.SmolVLMImageProcessorPil(
        size={"longest_edge": 64}, max_image_size={"longest_edge": 32}
    )
    for part in (network, pictures, seeing.chat_processor().tokenizer):
        part.save_pretrained(tmp_path)
    assert_as_stock(ac.load(tmp_path), network, CHAT)


def test_the_users_words_and_the_patches_stand_out_from_the_template():
    axis = seeing.chat_model().read([user(text("user:"), IMAGE, text("a cat"))]).axis
    assert "".join(token.label for token in axis.tokens if token.typed) == "user:a cat"
    assert patches_of(axis)[1:] == (4, 4, (0, 0, 1, 1))


@torch.no_grad()
def test_hiding_a_box_is_dropping_its_tokens_while_the_others_keep_their_places():
    trace, inputs = seeing.chat_model().run(CHAT, mask=LEFT), stock_inputs(CHAT)
    slots = np.flatnonzero(inputs["input_ids"][0] == seeing.chat_network().config.image_token_id)
    inputs["attention_mask"][0, slots.reshape(4, 4)[:, :2].ravel()] = 0
    expected = seeing.chat_network()(**inputs).logits[0, -1].softmax(-1)
    np.testing.assert_allclose(trace.prediction.distribution, expected, atol=1e-5)


@pytest.mark.parametrize("chat", [CHAT, LONG], ids=["short", "long"])
@pytest.mark.parametrize(
    "change", [{"mask": LEFT}, {"mask": "own & near(1)"}, {"boost": {"keys(box(0, 0, 1, .5))": 9}}]
)
def test_the_cache_changes_nothing(chat, change, monkeypatch):
    model = seeing.chat_model()
    assert model.caches
    cached = model.run(chat, max_new_tokens=5, **change)
    assert cached.prediction.steps != model.run(chat, max_new_tokens=5).prediction.steps
    monkeypatch.setattr(model, "caches", False)
    anew = model.run(chat, max_new_tokens=5, **change)
    assert cached.prediction.ids == anew.prediction.ids
    np.testing.assert_allclose(output(cached), output(anew), atol=1e-5)
    np.testing.assert_allclose(cached["decoder"].weights[:], anew["decoder"].weights[:], atol=2e-5)


def test_a_batch_and_a_padded_chat_give_the_same():
    model, changes = (
        seeing.chat_model(),
        [{"mask": each} for each in (LEFT, "own", "own & near(0)")],
    )
    changes = [each | {"max_new_tokens": 3} for each in changes]
    for trace, change in zip(model.run_each(CHAT, changes), changes, strict=True):
        assert_same_run(trace, model.run(CHAT, **change))
        assert model.run(CHAT, pad_to=90, **change).prediction.ids == trace.prediction.ids


def test_a_long_chats_trace_keeps_its_box_and_its_picture():
    trace = seeing.chat_model().run(LONG, mask=f"{LEFT} & near(1)", max_new_tokens=2)
    opened = trace_from(trace.to_bytes())
    assert opened["decoder"].kept and opened.picture == trace.picture
    np.testing.assert_array_equal(opened["decoder"].weights[1], trace["decoder"].weights[1])
    last = patches_of(opened.source).as_grid(opened["decoder"].weights[1, 0, -1])
    assert (last > 0).tolist() == [[False, False, True, True]] * 4


def test_the_tower_runs_once_for_a_picture(tmp_path):
    network, runs = seeing.chat_network(), []
    network.model.vision_model.register_forward_hook(lambda *_: runs.append(1))
    model = ac.load(network, tokenizer=seeing.chat_processor())
    PICTURE.save(path := tmp_path / "a.png")
    model.run(chat_of("What is it?", picture=path), max_new_tokens=2)
    model.run(chat_of("Which colour?", picture=str(path)), mask=LEFT)
    Answer(model, chat_of("Why?", picture=path), max_new_tokens=3).masked(0, 5)
    assert len(runs) == 1
    seeing.noise(seed=1).save(path)
    model.run(chat_of("What is it?", picture=path))
    assert len(runs) == 2


def test_an_answer_is_traced_to_patches():
    model = seeing.chat_model()
    answer = Answer(model, CHAT, max_new_tokens=3)
    masked = answer.masked(*(at for at in range(16) if at % 4 < 2))
    assert (
        masked.trace.prediction.ids == model.run(CHAT, mask=LEFT, max_new_tokens=3).prediction.ids
    )
    assert not np.allclose(masked.logs, answer.logs)
    for method in ("attention", "leave-one-out"):
        table = ac.importance(model, CHAT, method, max_new_tokens=3)
        assert list(table.token) == list(answer.patches.positions) and table.score.any()
    for mask in (LEFT, "own & near(1)"):
        with pytest.raises(ac.InputError, match="no whole grid"):
            ac.importance(model, CHAT, "leave-one-out", max_new_tokens=3, mask=mask)


@torch.no_grad()
def test_a_deleted_patch_takes_its_own_features_along():
    model, network = seeing.chat_model(), seeing.chat_network()
    answer, embedded = Answer(model, CHAT, max_new_tokens=1), []
    with network.model.text_model.layers[0].register_forward_pre_hook(
        lambda _, inputs: embedded.append(inputs[0])
    ):
        network(**stock_inputs(CHAT))
    rest = np.delete(range(len(answer.source.ids)), answer.patches.first + 5)
    logs = network(inputs_embeds=embedded[0][:, rest]).logits[0, -1].log_softmax(-1)
    assert answer.logs[0] - answer.losses()[5, 0] == pytest.approx(
        logs[answer.ids[0]].item(), abs=1e-4
    )


def test_with_text_alone_it_is_a_language_model():
    model = seeing.chat_model()
    trace = model.run("The cat sat", max_new_tokens=2)
    ids = torch.tensor([model.read("The cat sat").ids])
    written = seeing.chat_network().generate(ids, max_new_tokens=2, do_sample=False)
    assert list(trace.prediction.ids) == written[0, -2:].tolist() and trace.picture is None
    assert list(ac.importance(model, "The cat sat").word) == ["The", "cat", "sat"]
    assert model.read(chat_of("Hello")) == model.read([user(text("Hello"))])


def test_the_processors_template_counts_and_not_the_tokenizers(tmp_path):
    (seeing.saved_chat(tmp_path) / "chat_template.jinja").write_text("{{ messages[0].content }}")
    with pytest.raises(ac.InputError, match="template leaves the picture out"):
        ac.load(tmp_path).run(CHAT)
    (tmp_path / "chat_template.json").write_text(json.dumps({"chat_template": seeing.TEMPLATE}))
    assert_same_run(ac.load(tmp_path).run(CHAT), seeing.chat_model().run(CHAT))


def test_without_its_processor_it_still_chats_and_says_what_it_lacks(tmp_path):
    for part in (seeing.chat_network(), seeing.chat_processor().tokenizer):
        part.save_pretrained(tmp_path)
    model = ac.load(tmp_path)
    assert not model.can_see
    assert_same_run(model.run(chat_of("Hello")), seeing.chat_model().run(chat_of("Hello")))
    with pytest.raises(ac.InputError, match="no image processor"):
        model.run(CHAT)


@pytest.mark.parametrize(
    ("given", "said"),
    [
        (PICTURE, "one picture, in a chat"),
        ([user(IMAGE, IMAGE, text("Which?"))], "one picture, in a chat"),
        ([user(IMAGE, text("What is <image>?"))], "stands for the picture"),
        ([user(IMAGE)], "not empty"),
        ([user({"type": "image", "url": "http://127.0.0.1/a.png"}, text("?"))], "on this computer"),
        (chat_of("What is it?", picture="no-such.png"), "Cannot read the picture"),
        (chat_of("zq " * 9000, picture=PICTURE), "It is not cut"),
    ],
)
def test_a_faulty_question_is_explained(given, said):
    with pytest.raises(ac.InputError, match=said):
        seeing.chat_model().run(given)


def test_a_chat_model_without_eyes_takes_parts_but_no_picture():
    model = ac.load(tiny.network("llama"), tokenizer=tiny.chat_tokenizer())
    assert model.read([user(text("go"), text("od"))]) == model.read(chat_of("good"))
    with pytest.raises(ac.InputError, match="reads no pictures"):
        model.run(CHAT)
