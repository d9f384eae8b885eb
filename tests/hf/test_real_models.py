"""Published models, which are downloaded. `make test-real` runs these; `make test` does not."""

from functools import lru_cache

import numpy as np
import pytest
import torch
import transformers

import attn_core as ac
import tiny
from attn_core.analysis.heads import head_table, repetition
from support import assert_same_run

pytestmark = pytest.mark.real

SST2 = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
BERT, CHINESE_BERT = "google-bert/bert-base-uncased", "google-bert/bert-base-chinese"
XLMR, RERANKER = "FacebookAI/xlm-roberta-base", "cross-encoder/ms-marco-MiniLM-L6-v2"
GPT2, SMOL = "openai-community/gpt2", "HuggingFaceTB/SmolLM2-135M-Instruct"
T5 = "google-t5/t5-small"
NOT_ON_EVERY_MIRROR = (CHINESE_BERT, SMOL)

TEXT = "The unbelievably good 菜很好吃 😀, didn’t last."
SENTENCE = "The old man who lives next door walked his dog along the river every morning."


@lru_cache(maxsize=3)
def opened(name):
    try:
        return ac.load(name)
    except ac.InputError as error:
        if name in NOT_ON_EVERY_MIRROR and str(error).startswith("Could not get"):
            pytest.skip(str(error))
        raise


@pytest.mark.parametrize("name", [SST2, BERT, CHINESE_BERT, XLMR, RERANKER, GPT2, SMOL, T5])
def test_it_runs_as_the_stock_model_and_keeps_the_users_characters(name):
    model = opened(name)
    assert not model.read_only
    assert not model.untrained_head
    network_type = getattr(transformers, model.config.architectures[0])
    stock = network_type.from_pretrained(name, attn_implementation="eager", dtype=torch.float32)
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    inputs, options = {"input_ids": tokenizer(TEXT, return_tensors="pt").input_ids}, {}
    if name == T5:
        options["target"] = "Das ist gut."
        inputs["decoder_input_ids"] = torch.tensor(
            [[0, *tokenizer(options["target"]).input_ids[:-1]]]
        )
    logits, maps = tiny.stock_run(stock, inputs)
    trace = model.run(TEXT, detail=["logits"], **options)
    np.testing.assert_allclose(trace.detail["output", 0, "logits"], logits, atol=1e-5, rtol=0)
    for map_name, weights in maps.items():
        np.testing.assert_allclose(trace[map_name].weights, weights, atol=1e-5, rtol=0)

    words = next(iter(trace.maps.values())).by_word().key_axis.tokens
    assert "".join(word.label for word in words if word.typed).replace(" ", "") == TEXT.replace(
        " ", ""
    )


@pytest.mark.parametrize(
    ("name", "text", "label"),
    [
        (SST2, "A wonderful film.", "POSITIVE"),
        (BERT, "The capital of France is [MASK].", "paris"),
        (CHINESE_BERT, "今天天气很[MASK]。", "好"),
        (XLMR, "The capital of France is <mask>.", "Paris"),
        (GPT2, "One, two, three, four,", "five"),
        (SMOL, "The capital of France is", "Paris"),
    ],
)
def test_predictions(name, text, label):
    assert opened(name).run(text).prediction.label == label


def test_writing():
    assert (
        opened(T5).run("translate English to German: The house is small.").prediction.text
        == "Das Haus ist klein."
    )
    assert opened(GPT2).run("One, two, three,", max_new_tokens=3).prediction.text == " four, five"


def test_a_reranker_scores_pairs():
    answers = ("Berlin has 3.5 million inhabitants.", "Bananas are yellow.")
    good, bad = (
        opened(RERANKER).run("How many people live in Berlin?", pair=each).prediction.score
        for each in answers
    )
    assert good > 0 > bad


def test_a_classifier_that_reads_its_first_token_is_blind_under_a_causal_mask():
    assert opened(SST2).reads_first_token
    for text in ("Wonderful!", "Dreadful."):
        assert opened(SST2).run(text, mask="causal").prediction.probabilities[
            "POSITIVE"
        ] == pytest.approx(0.538, abs=0.001)


@pytest.mark.parametrize(
    ("name", "column", "heads", "among"),
    [
        (GPT2, "previous", {(4, 11)}, 1),
        (GPT2, "induction", {(5, 5), (6, 9)}, 4),
        (BERT, "next", {(2, 0), (2, 9)}, 2),
    ],
)
def test_the_table_finds_the_known_heads(name, column, heads, among):
    model = opened(name)
    (map_name,) = model.maps
    table = head_table(
        model.run(SENTENCE)[map_name], model.run(**repetition(model.maps, map_name))[map_name]
    )
    best = table.nlargest(among, column)
    assert heads <= set(zip(best["layer"], best["head"], strict=True))


@pytest.mark.parametrize("name", [GPT2, SMOL, T5])
def test_a_cached_batch_writes_what_uncached_runs_do(name, monkeypatch):
    model = opened(name)
    assert model.caches
    rules = ("own", "own & (window(4) | anchor(0))")
    changes = [{"mask": {"decoder": rule}, "max_new_tokens": 8} for rule in rules]
    cached = model.run_each(SENTENCE, changes)
    monkeypatch.setattr(model, "caches", False)
    for trace, change in zip(cached, changes, strict=True):
        assert_same_run(trace, model.run(SENTENCE, **change))
