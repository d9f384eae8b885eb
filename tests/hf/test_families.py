"""Every family against its stock eager run, and under the contract that the bundled models keep."""

import re
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import torch

import attn_core as ac
import tiny
from attn_core.analysis.summaries import norm_weighted
from attn_core.trace import main_map
from support import drawn

TEXT, TARGET = "The food was very good", "a bad day"  # longer than each sliding window
WRITERS = [
    family
    for family, (name, _) in (tiny.FAMILIES | tiny.READ_ONLY).items()
    if re.search("CausalLM|GPT2LMHead|Generation|MTModel", name)
]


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
    elif family == "t5-bare":
        inputs["decoder_input_ids"] = torch.nn.functional.pad(inputs["input_ids"][:, :-1], (1, 0))
    expected, maps = tiny.stock_run(stock, inputs)
    trace = run(family)
    assert model.read_only == (family in tiny.READ_ONLY)
    assert list(trace.maps) == list(maps)
    np.testing.assert_allclose(logits(trace), expected, atol=2e-5, rtol=0)
    for name, weights in maps.items():
        np.testing.assert_allclose(trace[name].weights[trace[name].layers], weights, atol=1e-5)
        assert (trace[name].allowed[trace[name].layers] == weights.any(1, keepdims=True)).all()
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
    cores = [torch.get_num_threads()]  # a sum that is split over other cores rounds differently
    with ThreadPoolExecutor(4, initializer=torch.set_num_threads, initargs=cores) as pool:
        together = list(pool.map(lambda options: run(family, **options), jobs))
    for one, other in zip(alone, together, strict=True):
        np.testing.assert_allclose(logits(one), logits(other), atol=1e-5)


@pytest.mark.parametrize(
    ("family", "name", "layer", "picture"),
    [
        ("gemma2", "decoder", 0, "#.... ##... ###.. .###. ..###"),
        ("gemma2", "decoder", 1, "#.... ##... ###.. ####. #####"),
        ("gpt-neo", "decoder", 1, "#.... ##... ###.. .###. ..###"),
        ("modernbert", "encoder", 0, "##### ##### ##### ##### #####"),
        ("modernbert", "encoder", 1, "###.. ####. ##### .#### ..###"),
    ],
)
def test_allowed_holds_the_models_own_sliding_window(family, name, layer, picture):
    assert drawn(run(family, "a bad day")[name].allowed[layer, 0]) == picture.split()


def test_a_mask_can_be_confined_to_a_layer_and_can_lift_the_causal_rule():
    weights = run("gpt2", mask="full", layers=[1])["decoder"].weights
    assert [bool(np.triu(layer, 1).any()) for layer in weights] == [False, True]


@pytest.mark.parametrize("family", WRITERS)
def test_writing_equals_stock_greedy_decoding(family):
    stock, model = opened(family)
    ids = tiny.tokenizer()(TEXT, return_tensors="pt").input_ids
    written = stock.generate(ids, do_sample=False, num_beams=1, max_new_tokens=5)
    ends = stock.generation_config.eos_token_id
    written = written[:, : -1 if written[0, -1] == ends else None]
    inputs = (
        {"input_ids": ids, "decoder_input_ids": written}
        if stock.config.is_encoder_decoder
        else {"input_ids": written}
    )
    trace = model.run(TEXT, max_new_tokens=5, detail=["logits"])
    assert len(trace["decoder"].queries) == written.shape[1] == len(trace.prediction.steps)
    np.testing.assert_allclose(logits(trace), tiny.stock_run(stock, inputs)[0], atol=5e-5)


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


def test_the_docs_say_how_each_family_opens():
    page = (Path(__file__).parents[2] / "docs/own-model.md").read_text("utf-8")
    rows = dict(re.findall(r"^\| (With interventions|Read-only|Refused) \| (.*) \|$", page, re.M))
    found = {row: set() for row in rows}
    for family in tiny.FAMILIES | tiny.READ_ONLY | tiny.REFUSED:
        try:
            stock, model = opened(family)
            row = "Read-only" if model.read_only else "With interventions"
        except ac.InputError:
            stock, row = tiny.network(family), "Refused"
        found[row].add(stock.config.model_type)
    assert found == {row: set(re.findall("`(.+?)`", names)) for row, names in rows.items()}


@pytest.mark.parametrize(
    ("family", "task"),
    [
        *((family, "language-model") for family in ("gemma3", "qwen3.5", "bloom")),
        *((family, "encoding") for family in ("xlnet", "t5-bare", "bart-bare")),
        ("xlm", "fill-mask"),
        ("electra", "tagging"),
    ],
)
def test_a_model_whose_name_misleads_gets_its_true_task(family, task):
    assert opened(family)[1].task == task


@pytest.mark.parametrize(("family", "layers"), [("qwen3.5", [1, 3]), ("lfm2", [0, 1])])
def test_a_hybrid_model_keeps_its_true_layer_numbers(family, layers, tmp_path):
    model, absent = opened(family)[1], 2
    trace = run(family, mask="own & hide(1)", layers=layers[-1:])
    trace.save(tmp_path / "hybrid.trace")
    decoder = ac.load_trace(tmp_path / "hybrid.trace")["decoder"]
    assert decoder.layers == layers
    assert [bool(decoder.weights[at, ..., 1].any()) for at in layers] == [True, False]
    assert f"layer {layers[-1]}" in ac.plot.heatmap(trace).layout.title.text
    assert model.caches
    for table in (ac.head_effects(model, TEXT, method="mean"), ac.head_statistics(model, TEXT)):
        assert sorted(set(table["layer"])) == layers
    assert ac.knockout(model, TEXT, keys=1)["first_layer"].tolist() == layers
    for ask in (
        lambda: run(family, hard=True, layers=[absent]),
        lambda: ac.plot.heatmap(trace, layer=absent),
    ):
        with pytest.raises(ac.InputError, match="Layer 2 of this model has no attention"):
            ask()


def test_learned_sinks_take_a_share_of_each_row():
    assert run("gpt-oss")["decoder"].weights.sum(axis=-1).max() < 1


def test_an_argument_that_we_would_drop_makes_a_model_read_only():
    stock = tiny.network("llama")
    stock.model.layers[0].self_attn.register_forward_pre_hook(
        lambda _, given, named: (given, named | {"chosen_keys": torch.ones(1)}), with_kwargs=True
    )
    assert ac.load(stock, tokenizer=tiny.tokenizer()).read_only


def test_patching_and_norms_respect_a_gate():
    (stock, model), other = opened("qwen3.5-text"), "a very bad film day"
    projection, seen = stock.model.layers[3].self_attn.o_proj, []

    def share(text, hook):
        with projection.register_forward_pre_hook(lambda _, given: hook(given[0])), torch.no_grad():
            ids = tiny.tokenizer()(text, return_tensors="pt").input_ids
            return stock(ids).logits[0, -1].softmax(dim=0)

    share(other, seen.append)
    before = share(TEXT, seen.append)
    after = share(TEXT, lambda x: torch.cat([seen[0][..., :16], x[..., 16:]], dim=-1))
    effects = ac.head_effects(model, TEXT, method="patch", against=other)
    found = effects.set_index(["layer", "head"])["effect"][3, 0]
    assert found == pytest.approx(float((after - before)[before.argmax()]), abs=1e-6)

    # The first row has one key, so its norm is that of all that the layer adds there.
    trace = model.run(TEXT, detail=["v"])
    parts = [trace.detail["decoder", 3, stage] for stage in ("v", "gate")]
    matrix = model.output_projection("decoder", 3)
    norms = norm_weighted(trace["decoder"].weights[3], parts[0], matrix, None, parts[1])
    assert norms[0, 0] == pytest.approx(float(projection(seen[1])[0, 0].norm().detach()), rel=1e-4)
