"""check_cache, and recordings of code that writes step by step."""

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn import functional as F
from torch.nn.attention.bias import causal_lower_right

import attn_core as ac
import tiny
from planted import IDS, D, H, lower

X = torch.randn(3, 9, D, generator=torch.Generator().manual_seed(0))


class Layer(nn.Module):
    """With a `mistake`, or with none."""

    def __init__(self, mistake=None):
        super().__init__()
        self.mistake, self.qkv = mistake, nn.Linear(D, 3 * D)

    def forward(self, x, past):
        start, count = 0 if past is None else past[0].shape[2], x.shape[1]
        at = torch.arange(count) + start
        q, k, v = self.qkv(x + at.sin()[:, None]).unflatten(-1, (3, H, -1)).permute(2, 0, 3, 1, 4)
        if past is not None:
            k, v = (torch.cat(each, dim=2) for each in zip(past, (k, v), strict=True))
        state, back = (k, v), torch.arange(start, start + count)[:, None] - torch.arange(k.shape[2])
        allowed = {
            "corner": torch.ones_like(back).tril().bool(),
            "mask_lacks_cache": lower(count),
            "chunk_unmasked": (back >= 0) | (past is not None),
            "window_forgotten": (back >= 0) & ((back < 3) | (past is not None)),
            "not_causal": None,
        }.get(self.mistake, back >= 0)
        if self.mistake == "no_cached_keys":
            k, v, allowed = k[:, :, start:], v[:, :, start:], lower(count)
        if self.mistake == "unknown" and past is not None:
            v = v * 1.1
        return x + F.scaled_dot_product_attention(q, k, v, allowed).transpose(1, 2).flatten(
            2
        ), state


class Stack(nn.Module):
    def __init__(self, mistake=None):
        torch.manual_seed(0)
        super().__init__()
        self.layers = nn.ModuleList([Layer(), Layer(mistake)])

    def forward(self, x, state):
        states = []
        for layer, past in zip(self.layers, state or [None] * 2, strict=True):
            x, past = layer(x, past)
            states.append(past)
        return x, states


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16], ids=str)
def test_a_sound_cache_passes(dtype):
    module = Stack().to(dtype)
    for layer in module.layers:
        layer.qkv.register_forward_pre_hook(lambda _, given: given[0].to(dtype))
    report = ac.check_cache(module, X.to(dtype))
    assert report.ok and "several tokens at a time" in report, report


@pytest.mark.parametrize(
    ("mistake", "step", "layer"),
    [
        ("corner", 1, 1),
        ("mask_lacks_cache", 1, None),
        ("chunk_unmasked", 1, 1),
        ("window_forgotten", 1, 1),
        ("no_cached_keys", 1, 1),
        ("not_causal", 0, 1),
        ("unknown", 1, None),
    ],
)
def test_the_first_step_and_layer_that_differ_are_named_with_the_cause(mistake, step, layer):
    report = ac.check_cache(Stack(mistake), X)
    assert [(it.cause, it.step, it.layer) for it in report.problems] == [(mistake, step, layer)]
    assert "分步送入" in report.in_language("zh")


@pytest.mark.parametrize("family", ["gpt2", "llama"])
def test_a_transformers_cache_is_checked(family):
    model, more = tiny.network(family).eval(), {}

    def step(chunk, state):
        given = {name: each(chunk.shape[1])[None] for name, each in more.items()}
        result = model(chunk, past_key_values=state, use_cache=True, **given)
        return result.logits[:, -1], result.past_key_values

    assert ac.check_cache(step, IDS).ok
    more["position_ids"] = torch.arange
    assert [each.cause for each in ac.check_cache(step, IDS).problems] == ["positions_restart"]


def test_a_cache_in_the_module_must_be_emptied_by_the_step():
    model, kept = Stack(), {}

    def step(chunk, state, empties=True):
        if state is None and empties:
            kept.clear()
        output, kept["state"] = model(chunk, kept.get("state"))
        return output, True

    assert ac.check_cache(step, X).ok
    with pytest.raises(ac.InputError, match="empty it first"):
        ac.check_cache(lambda chunk, state: step(chunk, state, empties=False), X)


@pytest.mark.parametrize(
    ("step", "x", "said"),
    [
        (lambda x, state: (x, state), X, "no cache could be wrong"),
        (lambda x, state: x, X, r"must return \(output, state\)"),
        (lambda x, state: (x * torch.nan, state), X, "NaN already"),
        (Stack(), X[:, :3], "5 or more positions"),
        (Stack, X, "Make one first"),
    ],
)
def test_what_cannot_be_judged_is_refused(step, x, said):
    with pytest.raises(ac.InputError, match=said):
        ac.check_cache(step, x)


@pytest.mark.parametrize("mask", ["own", "own & window(2)"])
@pytest.mark.parametrize("family", ["gpt2", "llama"])
def test_the_cached_steps_of_generate_are_joined_into_the_full_passes_map(family, mask):
    model = tiny.network(family).eval()
    with ac.record(model, mask=mask) as steps:
        ids = model.generate(IDS[:1], min_new_tokens=4, max_new_tokens=4, do_sample=False)
    with ac.record(model, mask=mask) as whole:
        model(ids[:, :-1])
    joined, full = steps.trace(ids[0])["decoder"], whole.trace(ids[0, :-1])["decoder"]
    assert joined.weights.shape[2:] == (10, 10)
    np.testing.assert_allclose(joined.weights, full.weights, atol=1e-5)


def test_a_cache_that_is_a_buffer_is_seen_in_every_run():
    class Buffered(nn.Module):
        def __init__(self):
            super().__init__()
            self.register_buffer("values", torch.zeros(3, 12, D))

        def forward(self, x):
            self.values[:, :9] = x
            return (x @ x.mT).softmax(-1) @ self.values[:, :9]

    module = Buffered()
    for _ in range(2):
        with ac.record(module, mask="causal") as run:
            first, second = module(X), module(X)
        assert len(run.calls) == 2 and torch.equal(first, second)
        torch.testing.assert_close(first[:, 0], X[:, 0])


def test_the_first_step_of_a_decoding_loop_is_cross_and_is_masked():
    decoder = nn.TransformerDecoder(
        nn.TransformerDecoderLayer(D, 2, 24, batch_first=True), 1
    ).eval()
    with ac.record(decoder, mask={"cross": "hide(2)"}) as run:
        for length in (1, 2, 3):
            decoder(X[:, :length], X, tgt_mask=~lower(length))
    assert [call.map for call in run.calls] == ["decoder", "cross"] * 3
    assert not any(call.weights[..., 2].any() for call in run.calls[1::2])


class Plain(nn.Module):
    def forward(self, queries, keys, mask=None):
        return F.scaled_dot_product_attention(queries, keys, keys, mask)


def test_torchs_lower_right_triangle_is_followed():
    with ac.record(module := Plain()) as run:
        output = module(X[:, None, 6:], X[:, None], causal_lower_right(3, 9))
    weights = torch.from_numpy(run.calls[0].weights)
    assert not weights.triu(7).any()
    torch.testing.assert_close(weights @ X[:, None], output)


def test_a_recording_inside_one_that_masks_shows_the_weights_that_were_used():
    with ac.record(module := Plain(), mask="causal"), ac.record(module) as inner:
        output = module(X, X)
    weights = torch.from_numpy(inner.calls[0].weights)
    assert not weights.triu(1).any()
    torch.testing.assert_close(weights[:, 0] @ X, output)


def test_heads_that_are_folded_into_the_batch_are_unfolded():
    class Folded(nn.Module):
        def __init__(self):
            super().__init__()
            self.attention, self.num_heads = Plain(), H

        def forward(self, x):
            heads = x.unflatten(-1, (H, -1)).transpose(1, 2).flatten(0, 1)
            return self.attention(heads, heads)

    with ac.record(module := Folded()) as run:
        module(X)
    with ac.record(module) as alone:
        module(X[1:2])
    ours, theirs = run.trace(range(9), item=1), alone.trace(range(9))
    assert ours["encoder"].weights.shape == (1, H, 9, 9)
    np.testing.assert_allclose(ours["encoder"].weights, theirs["encoder"].weights, atol=1e-6)


def test_two_sequences_of_one_length_are_cross():
    with ac.record(module := Plain()) as run:
        module(X, X.flip(0))
        module(X, X)
    assert [call.map for call in run.calls] == ["cross", "encoder"]


def test_labels_for_a_word_may_be_an_array_and_must_fit():
    module, labels = Plain(), np.array([list("abcdefghi"), list("ihgfedcba"), list("xxxxxxxxx")])
    with ac.record(module, mask='hide("b")', tokens=labels) as run:
        module(X, X)
    assert np.argwhere(~run.calls[0].allowed[:, 0, 0]).tolist() == [[0, 1], [1, 7]]
    with (
        pytest.raises(ac.InputError, match="has 3 labels"),
        ac.record(module, mask='hide("b")', tokens=list("abc")),
    ):
        module(X, X)
    with (
        pytest.warns(ac.RunWarning, match="no whole word"),
        ac.record(module, mask='hide("q")', tokens=labels),
    ):
        module(X, X)


class Buffered(nn.Module):
    """Its state is a position. With fewer slots than tokens it is a ring, and has a window."""

    def __init__(self, slots, mistake=None):
        torch.manual_seed(0)
        super().__init__()
        self.slots, self.mistake, self.qkv = slots, mistake, nn.Linear(D, 3 * D)

    def forward(self, x, start):
        if start is None:
            start, self.held = 0, torch.full((self.slots,), 99)
            self.kv = torch.zeros(2, len(x), H, self.slots, D // H)
        own = torch.arange(x.shape[1])
        at, slots = own + start, self.slots
        x = x + (own if self.mistake == "positions_restart" else at).sin()[:, None]
        qkv = self.qkv(x).unflatten(-1, (3, H, -1)).permute(2, 0, 3, 1, 4)
        joined = torch.cat([self.kv, qkv[1:]], dim=3), torch.cat([self.held, at])
        self.kv[:, :, :, at[-slots:] % slots] = qkv[1:, :, :, -slots:]
        self.held[at[-slots:] % slots] = at[-slots:]
        kv, held = joined if len(at) > 1 and at[-1] >= slots else (self.kv, self.held)
        back = (own if self.mistake == "corner" else at)[:, None] - held
        allowed = (back >= 0) & (back < slots)
        if len(at) == 1:
            allowed = {"empty_slots": None, "unknown": back > 0}.get(self.mistake, allowed)
        y = F.scaled_dot_product_attention(qkv[0], *kv, allowed)
        return y.transpose(1, 2).flatten(2), start + len(at)


@pytest.mark.parametrize("slots", [4, 9, 16])
def test_a_buffer_or_a_ring_passes(slots):
    assert ac.check_cache(Buffered(slots), X).problems == ()


@pytest.mark.parametrize("mistake", ["corner", "positions_restart", "empty_slots", "unknown"])
def test_a_mistake_in_a_buffer_is_named(mistake):
    (problem,) = ac.check_cache(Buffered(16, mistake), X).problems
    assert (problem.cause, problem.step, problem.layer) == (mistake, 1, 0)


@pytest.mark.parametrize("source", [3, 7, 9])
@pytest.mark.parametrize("mistake", [None, "corner"])
def test_an_encoder_may_run_in_the_first_step(source, mistake):
    decoder, given = Stack(mistake), torch.randn(3, source, D)
    encoder, cross = (nn.MultiheadAttention(D, H, batch_first=True) for _ in range(2))

    def step(chunk, state):
        memory, past = state or (encoder(given, given, given)[0], None)
        y, past = decoder(chunk, past)
        return y + cross(y, memory, memory)[0], (memory, past)

    found = [(it.cause, it.path, it.layer) for it in ac.check_cache(step, X).problems]
    assert found == [("corner", "decoder.layers.1", 1)] * bool(mistake)


def test_a_model_in_place_of_a_step_is_shown_the_glue():
    with pytest.raises(ac.InputError, match=r"step\(chunk, state\)"):
        ac.check_cache(nn.Linear(D, D), X)


def test_half_precision_is_allowed_for_when_the_output_is_widened():
    model = Stack()

    def step(chunk, state):
        with torch.autocast("cpu", torch.bfloat16):
            output, state = model(chunk, state)
        return output + 2e-3 * output.abs().max() * (chunk.shape[1] == 1), state  # as if rounded

    for report in (ac.check_cache(step, X), ac.check_masks(lambda x: step(x, None)[0], X)):
        assert report.ok and "half precision" in report, report


def test_the_logit_of_a_banned_token_hides_no_mistake():
    model = Stack("unknown")

    def banned(logits):
        return logits.index_fill(-1, torch.tensor([0]), -1e9)

    def step(chunk, state):
        output, state = model(chunk, state)
        return banned(output), state

    assert not ac.check_cache(step, X).ok
    assert not ac.check_masks(lambda x: banned(x - x.mean(1, keepdim=True)), X, causal=True).ok
