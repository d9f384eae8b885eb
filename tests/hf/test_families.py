"""Every family against its stock eager run, and under the contract that the bundled models keep."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import pytest
import torch

import attn_core as ac
import tiny
from attn_core.trace import main_map
from support import drawn

TEXT, TARGET = "The food was very good", "a bad day"


@cache
def opened(family):
    stock = tiny.network(family)
    return stock, ac.load(stock, tokenizer=tiny.tokenizer())


def run(family, text=TEXT, **options):
    model = opened(family)[1]
    fixed = {"target": TARGET} if model.task == "text-to-text" else {}
    return model.run(text, detail=["logits"], **fixed | options)


def logits(trace):
    return trace.detail["output", 0, "logits"]


@pytest.mark.parametrize("family", tiny.FAMILIES | tiny.READ_ONLY)
def test_weights_and_logits_equal_the_stock_models(family):
    stock, model = opened(family)
    inputs = {"input_ids": tiny.tokenizer()(TEXT, return_tensors="pt").input_ids}
    if model.task == "text-to-text":
        ids = [stock.config.decoder_start_token_id, *tiny.tokenizer()(TARGET).input_ids[:-1]]
        inputs["decoder_input_ids"] = torch.tensor([ids])
    expected, maps = tiny.stock_run(stock, inputs)
    trace = run(family)
    assert model.read_only == (family in tiny.READ_ONLY)
    assert list(trace.maps) == list(maps)
    np.testing.assert_allclose(logits(trace), expected, atol=1e-5, rtol=0)
    for name, weights in maps.items():
        np.testing.assert_allclose(trace[name].weights, weights, atol=1e-5, rtol=0)
        assert trace[name].weights.shape[2:] == (len(trace[name].queries), len(trace[name].keys))


@pytest.mark.parametrize("family", tiny.FAMILIES)
def test_padding_changes_no_real_token(family):
    plain, padded = run(family), run(family, pad_to=12)
    np.testing.assert_allclose(logits(padded)[: len(logits(plain))], logits(plain), atol=1e-4)
    name = main_map(plain.maps)
    length = len(plain[name].keys)
    assert len(padded[name].keys) == 12 > length
    np.testing.assert_allclose(
        padded[name].weights[..., :length, :length], plain[name].weights, atol=1e-5
    )
    assert not padded[name].weights[..., length:, :].any()
    assert run(family, pad_to=12, padding=[], mask="full")[name].weights[..., 0, length:].any()


@pytest.mark.parametrize("family", tiny.FAMILIES)
def test_each_intervention_acts_inside_the_pass_and_threads_get_their_own(family):
    before = run(family)
    jobs = [{}]
    for name in before.maps:
        jobs += [
            {"mask": {name: "own & hide(2, 3, 4, 5)"}},
            {"hard": [name]},
            {"temperature": {name: 0.2}},
            {"mute": [(name, 1, 0)]},
        ]
    alone = [run(family, **options) for options in jobs]
    for options, trace in zip(jobs[1:], alone[1:], strict=True):
        assert np.abs(logits(trace) - logits(before)).max() > 1e-5, options
        for attention in trace.maps.values():
            assert not (attention.weights * ~attention.allowed).any()
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda options: run(family, **options), jobs))
    for one, other in zip(alone, together, strict=True):
        np.testing.assert_allclose(logits(one), logits(other), atol=1e-5)


@pytest.mark.parametrize(
    ("family", "name", "layer", "picture"),
    [
        ("gemma2", "decoder", 0, "#.... ##... ###.. .###. ..###"),
        ("gemma2", "decoder", 1, "#.... ##... ###.. ####. #####"),
        ("modernbert", "encoder", 0, "##### ##### ##### ##### #####"),
        ("modernbert", "encoder", 1, "###.. ####. ##### .#### ..###"),
    ],
)
def test_allowed_holds_the_models_own_sliding_window(family, name, layer, picture):
    assert drawn(run(family, "a bad day")[name].allowed[layer, 0]) == picture.split()


def test_a_mask_can_be_confined_to_a_layer_and_can_lift_the_causal_rule():
    weights = run("gpt2", mask="full", layers=[1])["decoder"].weights
    assert [bool(np.triu(layer, 1).any()) for layer in weights] == [False, True]


@pytest.mark.parametrize("family", ["gpt2", "qwen2", "gemma2", "t5", "bart", "marian"])
def test_writing_equals_stock_greedy_decoding(family):
    stock, model = opened(family)
    ids = tiny.tokenizer()(TEXT, return_tensors="pt").input_ids
    written = stock.generate(ids, do_sample=False, num_beams=1, max_new_tokens=5)
    inputs = (
        {"input_ids": ids, "decoder_input_ids": written}
        if stock.config.is_encoder_decoder
        else {"input_ids": written}
    )
    trace = model.run(TEXT, max_new_tokens=5, detail=["logits"])
    assert len(trace["decoder"].queries) == written.shape[1] == len(trace.prediction.steps)
    np.testing.assert_allclose(logits(trace), tiny.stock_run(stock, inputs)[0], atol=1e-5)


def test_a_language_model_continues_only_when_asked():
    trace = run("gpt2")
    assert trace.prediction.text == ""
    assert trace["decoder"].key_axis.text == TEXT
    assert (
        max(trace.prediction.probabilities, key=trace.prediction.probabilities.get)
        == trace.prediction.label
    )


@pytest.mark.parametrize("family", ["bert", "xlm-roberta", "gpt2", "bart-classifier"])
def test_a_text_past_the_models_positions_is_cut(family):
    trace = run(family, "good " * 500)
    assert trace.source.cut
    assert len(trace.source) == opened(family)[1].max_tokens


def test_a_read_only_model_refuses_interventions():
    with pytest.raises(ac.InputError, match="read-only"):
        run("mpnet", mask="causal")


@pytest.mark.parametrize(("family", "expected"), [("bert", True), ("modernbert", False)])
def test_a_classifier_that_reads_its_first_token_is_known(family, expected):
    assert opened(family)[1].reads_first_token == expected


POST_NORM, PRE_NORM = (16, False, 24, "LayerNorm"), (16, True, 24, "RMSNorm")


@pytest.mark.parametrize(
    ("family", "name", "block"),
    [
        *((family, "encoder", POST_NORM) for family in ("bert", "albert", "distilbert", "marian")),
        ("gpt2", "decoder", (16, True, 64, "LayerNorm")),
        ("llama", "decoder", PRE_NORM),
        ("t5", "cross", PRE_NORM),
        ("bart", "decoder", (16, False, None, "LayerNorm")),  # cross-attention comes next
        ("gemma2", "decoder", None),  # it normalises both before and after
        ("modernbert", "encoder", None),  # its first layer differs
        ("mpnet", "encoder", None),
    ],
)
def test_the_block_around_attention_is_found_or_left_unsaid(family, name, block):
    assert opened(family)[1].block(name) == block
