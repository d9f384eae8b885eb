"""Rotary positions, the cache's bytes and eviction, against transformers and plain loops."""

import numpy as np
import pytest
import torch
from transformers.models.llama.modeling_llama import apply_rotary_pos_emb

import attn_core as ac
import tiny
from attn_core import annotated_decoder
from attn_core.assets import measured
from support import assert_same_run, model

TEXT = "The cat sat on the mat, a good film, a very bad day"
DECODER = model("rotary-decoder")
ROTARY = ["llama", "qwen3", "mistral", "gemma3-text", "glm4", "phi3", "gpt-oss", "lfm2", "olmo2"]


def ids_of(subject, text=TEXT):
    return torch.tensor([subject.encode(text).ids])


@pytest.mark.parametrize("family", [*ROTARY, "qwen3.5-text"])
@pytest.mark.parametrize(("stretch", "shift"), [(1, 20), (2, 3), (0, 0)])
def test_moved_positions_are_those_of_stock_transformers(family, stretch, shift):
    subject = tiny.model(family)
    ids, trace = ids_of(subject), subject.run(TEXT, stretch=stretch, shift=shift)
    places = torch.arange(ids.shape[1])[None] * stretch + shift
    with torch.no_grad():  # without a mask, uneven positions are taken for packed texts
        stock = tiny.network(family)(ids, torch.ones_like(ids), position_ids=places).logits
    np.testing.assert_allclose(trace.prediction.distribution, stock[0, -1].softmax(-1), atol=2e-5)
    plain = subject.run(TEXT)["decoder"].weights
    assert np.allclose(trace["decoder"].weights, plain, atol=1e-4) == (stretch == 1)


def test_q_and_k_before_the_turn_are_turned_by_transformers_into_those_after_it():
    detail = DECODER.run(TEXT, detail=True).detail
    q, k, q_after, k_after = (
        torch.from_numpy(detail["decoder", 2, stage])[None]
        for stage in ("q_unturned", "k_unturned", "q", "k")
    )
    angles = DECODER.runner.network.model.rotary_emb(q, torch.arange(q.shape[2])[None])
    for ours, theirs in zip((q_after, k_after), apply_rotary_pos_emb(q, k, *angles), strict=True):
        torch.testing.assert_close(ours, theirs, atol=1e-4, rtol=1e-4)
    assert not torch.allclose(q, q_after, atol=1e-2)


def test_a_stretch_can_be_confined_to_one_head_of_a_group():
    plain, moved = DECODER.run_each(TEXT, [{}, {"stretch": 3, "heads": [(5, 1)]}])
    changed = np.abs(plain["decoder"].weights - moved["decoder"].weights).max(axis=(2, 3)) > 1e-4
    assert np.argwhere(changed).tolist() == [[5, 1]]


@pytest.mark.parametrize(
    ("name", "change", "said"),
    [
        ("gpt2", {"shift": 1}, "no rotary positions"),
        ("transformer-classifier", {"stretch": 2}, "no rotary positions"),
        ("transformer-translator", {"budget": 4}, "language model's cache"),
        ("llama", {"keep": "first"}, "needs a size"),
        ("llama", {"budget": 1}, "budget"),
        ("llama", {"budget": 4, "keep": "oldest"}, "newest"),
        ("llama", {"stretch": -1}, "from 0 to"),
    ],
)
def test_what_does_not_fit_is_refused(name, change, said):
    with pytest.raises(ac.InputError, match=said):
        tiny.any_model(name).run(TEXT, **change)


@pytest.mark.parametrize("family", ["gpt2", "llama", "qwen3", "lfm2"])
def test_the_bytes_are_those_of_a_stock_cache_and_each_step_is_the_full_pass(family):
    subject = tiny.model(family)
    steps = ac.cache_steps(subject, TEXT, 3)
    layers = tiny.network(family)(ids_of(subject), use_cache=True).past_key_values.layers
    real = sum(it.keys.nbytes + it.values.nbytes for it in layers if hasattr(it, "keys"))
    assert steps["cache_bytes"][0] == real and len(steps) > 1
    assert steps["cache_bytes"].tolist() == list(map(subject.cache_size.bytes, steps["keys"]))
    assert steps["difference"].max() < 1e-5


def test_a_cache_that_the_formula_does_not_describe_has_no_size():
    assert tiny.model("deepseek-v3").cache_size is None
    with pytest.raises(ac.InputError, match="no language model"):
        ac.cache_steps(model("transformer-translator"), TEXT)


@torch.no_grad()
def really_dropping(ids, budget, keep):
    """The decoder's own layers, a token at a time. Each key head has a list that loses entries."""
    network, net = annotated_decoder.load()[0], annotated_decoder
    group, caches = net.HEADS // net.KEY_HEADS, {}
    for at, id_ in enumerate(ids):
        x = network.embed_tokens(id_)
        for layer, block in enumerate(network.layers):
            normed, attention, mixed = block.input_layernorm(x), block.self_attn, []
            q, k, v = (
                getattr(attention, f"{name}_proj")(normed).view(1, -1, 1, net.HEAD_WIDTH)
                for name in "qkv"
            )
            q, k, v = net.turned(q, at)[0, :, 0], net.turned(k, at)[0, :, 0], v[0, :, 0]
            for head in range(net.KEY_HEADS):
                held = caches.setdefault((layer, head), [])
                held.append({"at": at, "k": k[head], "v": v[head], "received": 0})
                if len(held) > budget:
                    older = range(len(held) - (budget + 1) // 2)
                    least = min(older, key=lambda n, held=held: held[n]["received"])
                    del held[{"newest": 0, "first": min(4, budget // 2), "attended": least}[keep]]
                keys, values = (torch.stack([each[part] for each in held]) for part in "kv")
                ours = q[head * group :][:group]
                weights = (ours @ keys.T / net.HEAD_WIDTH**0.5).softmax(-1)
                for each, weight in zip(held, weights.sum(0), strict=True):
                    each["received"] += weight
                mixed.append(weights @ values)
            x = x + attention.o_proj(torch.cat(mixed).flatten())
            x = x + block.mlp(block.post_attention_layernorm(x))
    return (network.norm(x) @ network.embed_tokens.weight.T).softmax(-1), caches


@pytest.mark.parametrize("budget", [2, 5, 10])
@pytest.mark.parametrize("keep", ["newest", "first", "attended"])
def test_eviction_is_a_plain_loop_that_really_drops_the_keys(keep, budget):
    trace = DECODER.run(TEXT, budget=budget, keep=keep)
    expected, caches = really_dropping(ids_of(DECODER)[0], budget, keep)
    np.testing.assert_allclose(trace.prediction.distribution, expected, atol=2e-5)
    allowed = np.broadcast_to(trace["decoder"].allowed, trace["decoder"].weights.shape)
    for (layer, head), held in caches.items():
        assert np.flatnonzero(allowed[layer, 3 * head, -1]).tolist() == [it["at"] for it in held]


@pytest.mark.parametrize(
    "change",
    [{"stretch": 2, "shift": 5}, {"budget": 4, "keep": "first"}, {"budget": 4, "keep": "attended"}],
)
def test_it_writes_the_same_without_its_cache_and_the_trace_is_saved(change, monkeypatch, tmp_path):
    cached, _ = DECODER.run_each(
        "The soup was", [change | {"max_new_tokens": 6}, {"max_new_tokens": 6}]
    )
    monkeypatch.setattr(DECODER, "caches", False)
    assert_same_run(cached, DECODER.run("The soup was", max_new_tokens=6, **change))
    cached.save(tmp_path / "a.trace")
    assert_same_run(cached, ac.load_trace(tmp_path / "a.trace"))


@pytest.mark.parametrize("change", [{"stretch": 2}, {"budget": 4, "keep": "first"}])
def test_a_long_text_is_changed_as_a_short_one_is(change, monkeypatch):
    short = DECODER.run(TEXT, max_new_tokens=3, **change)
    monkeypatch.setattr(DECODER, "short_tokens", 8)
    long = DECODER.run(TEXT, max_new_tokens=3, **change)
    assert long.prediction.text == short.prediction.text
    np.testing.assert_allclose(long["decoder"].weights[:], short["decoder"].weights, atol=1e-4)


@pytest.mark.parametrize("prompt", ["The soup was", "这家店的"])
def test_the_one_file_writes_what_the_product_writes(prompt):
    assert (
        annotated_decoder.write(prompt, 8) == DECODER.run(prompt, max_new_tokens=8).prediction.text
    )
    assert ac.check_cache(annotated_decoder.load()[0], ids_of(DECODER)).ok


def test_the_decoder_was_trained_and_needs_its_positions():
    entry = measured()["rotary-decoder"]
    for language, plain in entry["costs"]["soft"]["scores"].items():
        assert plain < entry["baseline"][language] / 4
        assert entry["costs"]["unturned"]["scores"][language] > 2 * plain
    assert DECODER.run(TEXT, positions=False).intervention == DECODER.intervention(stretch=0)
