import numpy as np
import pytest

import attn_core as ac
import tiny
from attn_core.analysis.heads import head_table
from attn_core.analysis.summaries import norm_weighted, rollout
from attn_core.drawings.heads import thumbnails
from attn_core.text.tokens import START, Axis, Token
from attn_core.trace import AttentionMap
from attn_core.trace.slices import map_slice
from support import model, softmax


def built(labels, weights):
    axis = Axis("", (START, *map(Token, labels)))
    weights = np.asarray(weights, dtype=np.float32)
    return AttentionMap("encoder", weights, np.ones_like(weights[:, :1], dtype=bool), axis, axis)


def test_the_table_names_heads_that_were_built_to_a_pattern():
    targets = {  # the key that each row of "[start] a b c a b c" looks at
        "previous": [0, 0, 1, 2, 3, 4, 5],
        "next": [1, 2, 3, 4, 5, 6, 6],
        "self": [0, 1, 2, 3, 4, 5, 6],
        "special": [0] * 7,
        "duplicate": [0, 0, 0, 0, 1, 2, 3],
        "induction": [0, 0, 0, 0, 2, 3, 4],
    }
    attention = built(
        "abcabc", [[*(np.eye(7)[keys] for keys in targets.values()), np.full((7, 7), 1 / 7)]]
    )
    table = head_table(attention, attention)
    for head, name in enumerate(targets):
        assert (table[name].idxmax(), table[name].max()) == (head, pytest.approx(1))
    assert table["entropy"].tolist() == pytest.approx([0] * 6 + [np.log2(7)])
    assert table["distance"][:4].tolist() == pytest.approx([1, 5 / 6, 0, 3.5])


def test_rollout_by_hand():
    swap, first = [[0, 1], [1, 0]], [[1, 0], [1, 0]]
    weights = np.array([[first, first], [swap, first]], dtype=np.float32)
    expected = np.array([[0.75, 0.25], [0.5, 0.5]]) @ np.array([[1, 0], [0.5, 0.5]])
    np.testing.assert_allclose(rollout(weights), expected)


def test_norm_weighted_against_the_vectors_themselves():
    random = np.random.default_rng(0)
    weights, values, projection = (
        softmax(random.normal(size=(2, 3, 4))),
        random.normal(size=(2, 4, 5)),
        random.normal(size=(10, 6)),
    )
    vectors = np.einsum("hqk,hkd,hdo->hqko", weights, values, projection.reshape(2, 5, 6))
    np.testing.assert_allclose(
        norm_weighted(weights, values, projection, 1), np.linalg.norm(vectors[1], axis=-1)
    )
    np.testing.assert_allclose(
        norm_weighted(weights, values, projection, None), np.linalg.norm(vectors.sum(0), axis=-1)
    )


@pytest.mark.parametrize(
    ("family", "name", "path"),
    [
        ("bert", "encoder", "bert.encoder.layer.1.attention.output.dense"),
        ("gpt2", "decoder", "transformer.h.1.attn.c_proj"),
        ("t5", "cross", "decoder.block.1.layer.1.EncDecAttention.o"),
    ],
)
def test_the_output_projection_is_found(family, name, path):
    stock = tiny.network(family)
    weight = stock.get_submodule(path).weight.detach().numpy()
    found = ac.load(stock, tokenizer=tiny.tokenizer()).output_projection(name, 1)
    np.testing.assert_array_equal(found, weight if family == "gpt2" else weight.T)


def test_hiding_special_tokens_states_their_share():
    whole = map_slice(model("transformer-classifier").run("good food"), "encoder")
    rest, share = whole.without_special_tokens()
    assert rest.keys.labels == rest.queries.labels == ["good", "food"]
    assert share == pytest.approx(whole.values[1:3][:, [0, 3]].sum() / 2, abs=1e-6)


def test_the_thumbnails_size_does_not_grow_with_the_text():
    noise = softmax(3 * np.random.default_rng(0).normal(size=(1, 12, 512, 512))).astype(np.float32)
    attention = built("a" * 511, np.broadcast_to(noise, (12, 12, 512, 512)))
    assert len(thumbnails(attention, (0, 0), []).plotly().to_json()) < 1e6
