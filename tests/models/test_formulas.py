"""Each formula against a calculation of its own, in NumPy or by torch's stock layers."""

import numpy as np
import pytest
import torch
from torch import nn

from attn_core.attention import RunState, Site
from attn_core.intervention import Intervention
from attn_core.models.networks.bilstm_classifier import BiLstmClassifier, BiLstmSizes
from attn_core.models.networks.layers import DecoderBlock, EncoderBlock, TransformerSizes
from attn_core.models.networks.luong_translator import (
    SCORES,
    LuongAttention,
    LuongSizes,
    LuongTranslator,
)
from attn_core.models.networks.sinusoidal_translator import sinusoids
from support import drawn, softmax

SIZES = TransformerSizes(
    vocabulary=20, max_tokens=8, layers=1, width=8, heads=2, feed_forward=12, dropout=0
)
STOCK = {"dropout": 0, "activation": "gelu", "layer_norm_eps": 1e-12, "batch_first": True}


@pytest.fixture(autouse=True)
def without_gradients():
    with torch.no_grad():
        yield


def real(*lengths):
    return torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def numpy(*tensors):
    return [tensor.detach().double().numpy() for tensor in tensors]


def copy_attention(ours, stock):
    parts = (ours.query, ours.key, ours.value)
    stock.in_proj_weight.copy_(torch.cat([part.weight for part in parts]))
    stock.in_proj_bias.copy_(torch.cat([part.bias for part in parts]))
    stock.out_proj = ours.output


@pytest.mark.parametrize("pre_norm", [False, True])
def test_encoder_block(pre_norm):
    ours, stock = (
        EncoderBlock(SIZES, pre_norm),
        nn.TransformerEncoderLayer(8, 2, 12, norm_first=pre_norm, **STOCK),
    )
    copy_attention(ours.attention, stock.self_attn)
    stock.linear1, stock.linear2 = ours.feed_forward.expand, ours.feed_forward.shrink
    x, kept, state = torch.randn(2, 5, 8), real(5, 3), RunState()
    output = ours(x, Site(state, "encoder", 0, kept, kept))
    torch.testing.assert_close(output[kept], stock(x, src_key_padding_mask=~kept)[kept])
    assert drawn(state.weights["encoder", 0][1, 0] > 0) == [
        "###..",
        "###..",
        "###..",
        ".....",
        ".....",
    ]


@pytest.mark.parametrize("pre_norm", [False, True])
def test_decoder_block(pre_norm):
    ours, stock = (
        DecoderBlock(SIZES, pre_norm),
        nn.TransformerDecoderLayer(8, 2, 12, norm_first=pre_norm, **STOCK),
    )
    copy_attention(ours.attention, stock.self_attn)
    copy_attention(ours.cross_attention, stock.multihead_attn)
    stock.linear1, stock.linear2 = ours.feed_forward.expand, ours.feed_forward.shrink
    y, memory, target, source, state = (
        torch.randn(2, 3, 8),
        torch.randn(2, 5, 8),
        real(3, 3),
        real(5, 2),
        RunState(),
    )
    output = ours(
        y,
        memory,
        Site(state, "decoder", 0, target, target),
        Site(state, "cross", 0, target, source),
    )
    future = torch.ones(3, 3, dtype=torch.bool).triu(1)
    torch.testing.assert_close(
        output, stock(y, memory, tgt_mask=future, memory_key_padding_mask=~source)
    )
    assert drawn(state.weights["decoder", 0][0, 0] > 0) == ["#..", "##.", "###"]
    assert drawn(state.weights["cross", 0][1, 0] > 0) == ["##..."] * 3


def test_sinusoids():
    assert sinusoids(3, 4)[2].tolist() == pytest.approx(
        [np.sin(2), np.cos(2), np.sin(0.02), np.cos(0.02)]
    )


def test_bilstm_reference_sizes():
    network, state = BiLstmClassifier(BiLstmSizes(50, 128, embedding=8), 2), RunState(detail=True)
    network(torch.randint(50, (64, 128)), real(*[128] * 64), state)
    shapes = {stage: value.shape for (_, _, stage), value in state.values.items()}
    assert network.w.shape == (100, 1)
    assert shapes["states"] == (64, 128, 100)
    assert shapes["alpha"] == (64, 128, 1)
    assert shapes["pooled"] == (64, 100)


def lstm_states(lstm, suffix, inputs):
    w_i, w_h, b_i, b_h = numpy(
        *(
            getattr(lstm, f"{name}_l0{suffix}")
            for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        )
    )
    h = c = np.zeros(lstm.hidden_size)
    states = []
    for x in inputs:
        i, f, g, o = np.split(w_i @ x + b_i + w_h @ h + b_h, 4)
        c = sigmoid(f) * c + sigmoid(i) * np.tanh(g)
        h = sigmoid(o) * np.tanh(c)
        states.append(h)
    return np.array(states)


def test_bilstm_with_attention():
    network, state = (
        BiLstmClassifier(BiLstmSizes(9, 8, embedding=4, hidden=3), 2).eval(),
        RunState(),
    )
    network.w.normal_()
    logits = network(torch.tensor([[1, 2, 3, 4, 5], [6, 7, 8, 0, 0]]), real(5, 3), state)

    x, w, w_c, b_c = numpy(
        network.embedding.weight[6:9], network.w, *network.classifier.parameters()
    )
    h = lstm_states(network.lstm, "", x) + lstm_states(network.lstm, "_reverse", x[::-1])[::-1]
    alpha = softmax((np.tanh(h) @ w)[:, 0])
    np.testing.assert_allclose(state.weights["pooling", 0][1, 0, 0], [*alpha, 0, 0], atol=1e-6)
    np.testing.assert_allclose(logits[1], w_c @ np.tanh(alpha @ h) + b_c, atol=1e-6)


FORMULAS = {
    "dot": lambda t, s: t @ s,
    "general": lambda t, s, w: t @ w @ s,
    "concat": lambda t, s, w, v: v[0] @ np.tanh(w @ np.concatenate([t, s])),
}


@pytest.mark.parametrize("mode", ["global", "local-m", "local-p"])
@pytest.mark.parametrize("score", SCORES)
def test_luong_attention(score, mode):
    radius, length = 2, 6
    attention, state = LuongAttention(4, score, radius), RunState()
    attention.v_p.weight.mul_(8)  # so that p moves
    h_t, h_s = torch.randn(1, 8, 4), torch.randn(1, 9, 4)
    context = attention(h_t, h_s, Site(state, "cross", 0, real(8), real(length, 9)[:1]), mode)

    targets, sources, w_p, v_p = numpy(h_t[0], h_s[0], attention.w_p.weight, attention.v_p.weight)
    for t, h_t in enumerate(targets):
        p = (
            min(t, length - 1)
            if mode == "local-m"
            else length * sigmoid(v_p[0] @ np.tanh(w_p @ h_t))
        )
        window = [s for s in range(length) if mode == "global" or p - radius <= s <= p + radius]
        scores = [
            FORMULAS[score](h_t, sources[s], *numpy(*attention.score.parameters())) for s in window
        ]
        alpha = np.zeros(9)
        alpha[window] = softmax(np.array(scores))
        if mode == "local-p":
            alpha *= np.exp(-((np.arange(9) - p) ** 2) / (2 * (radius / 2) ** 2))
        np.testing.assert_allclose(state.weights["cross", 0][0, 0, t], alpha, atol=1e-5)
        np.testing.assert_allclose(context[0, t], alpha @ sources, atol=1e-5)
        if mode != "global":
            assert state.centres["cross"][0, t].item() == pytest.approx(p, abs=1e-5)


def test_local_p_learns_its_position():
    network = LuongTranslator(LuongSizes(20, 8, embedding=6, hidden=4, layers=1, score="dot"))
    ids, state = torch.tensor([[5, 6, 7, 8]]), RunState(Intervention(mode="local-p"))
    with torch.enable_grad():
        network.decode(ids, real(4), network.encode(ids, real(4), state), state).sum().backward()
    assert network.attention.v_p.weight.grad.abs().sum() > 0
