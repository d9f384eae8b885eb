"""By hand's topics, against torch and transformers."""

from itertools import product

import numpy as np
import pytest
import torch
from torch.nn.functional import scaled_dot_product_attention as sdpa

from attn_core.cache_size import CacheSize
from attn_lab.controls.cache_memory import calculator, in_units
from attn_lab.controls.softness import TEMPERATURES
from attn_lab.pages.hand import cache, groups, rotary, sharpness, tiles
from attn_lab.pages.hand.topics import TOPICS
from attn_lab.state.request import Request
from reading import Shown, text_of

NAMES = (
    *("query_at", "key_at", "both", "step", "cached", "key_heads", "tile", "tile_size"),
    *("hard", "top", "temperature", "slope"),
    *(f"cache_{name}" for name in (*CacheSize._fields, "tokens")),
)


def asked(**values):
    return Request("hand", {name: str(value) for name, value in values.items()})


def facts(topic, **values):
    return TOPICS[topic](asked(**values)).facts


def torchs_weights(q, k, **options):
    """With the identity as V, the output is the map."""
    q, k = torch.tensor(q), torch.tensor(k)
    eye = torch.eye(k.shape[-2], dtype=k.dtype).expand(*k.shape[:-1], -1)
    return sdpa(q, k, eye, **options).numpy()


def test_without_a_topic_the_page_is_the_first_one():
    first = Shown("hand")
    assert "Products QKᵀ" in first.text
    assert Shown("hand", topic="nonsense").text == first.text
    assert "topics" not in Shown("hand", learn="qkv.1").parts


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize("topic", TOPICS)
def test_each_topic_shows_a_figure_and_a_result_whatever_the_address(topic, lang):
    for value in ("", "-3", "0", "2", "9" * 30, "nan"):
        shown = Shown("hand", topic=topic, lang=lang, **dict.fromkeys(NAMES, value))
        assert shown.figures and text_of(shown["result"]) and "{" not in shown.text


@pytest.mark.parametrize("topic", TOPICS)
def test_each_figure_is_valid_and_its_numbers_can_be_saved(topic):
    for node in Shown("hand", topic=topic).nodes:
        if node.content:
            node.content.drawing.plotly()
            assert list(node.content.drawing.table()[1])


def test_starting_over_stays_with_the_topic():
    shown = Shown("hand", topic="rotary", both=4)
    again = shown.doing(shown.button("Back to the first numbers").attributes["action"])
    assert again.values == {"topic": "rotary"}


def test_the_turn_is_that_of_transformers():
    from transformers import LlamaConfig
    from transformers.models.llama.modeling_llama import LlamaRotaryEmbedding, apply_rotary_pos_emb

    config = LlamaConfig(hidden_size=4, num_attention_heads=1, rope_theta=float(rotary.BASE))
    q, k = (torch.tensor(each).expand(1, 1, 16, 4) for each in (rotary.Q, rotary.K))
    cos, sin = LlamaRotaryEmbedding(config)(q, torch.arange(16)[None])
    q, k = (each[0, 0] for each in apply_rotary_pos_emb(q, k, cos, sin))
    for ours, theirs in ((rotary.Q, q), (rotary.K, k)):
        np.testing.assert_allclose([rotary.turned(ours, at) for at in range(16)], theirs, atol=1e-5)
    for query, key, both in product(rotary.PLACES, rotary.PLACES, (0, 3, 8)):
        found = facts("rotary", query_at=query, key_at=key, both=both)
        assert found["score"] == pytest.approx(float(q[query + both] @ k[key + both]) / 2, abs=1e-5)
        assert found["score"] == pytest.approx(rotary.score(query - key, 0))
        assert (found["distance"], found["both_moved"]) == (query - key, both > 0)


@pytest.mark.parametrize("step", range(1, cache.STEPS + 1))
def test_a_cached_step_is_a_row_of_the_full_pass(step):
    whole = torchs_weights(cache.Q, cache.K, is_causal=True)
    np.testing.assert_allclose(cache.cached_row(step), whole[step - 1, :step])
    np.testing.assert_allclose(cache.full_pass(step), whole[:step, :step])
    kept, lost = (facts("cache", step=step, cached=each) for each in (1, 0))
    assert (kept["step_keys"], kept["step_scores"], kept["same"]) == (1, step, True)
    assert (lost["step_keys"], lost["step_scores"]) == (step, np.count_nonzero(whole[:step]))
    assert (kept["keys_with"], kept["keys_without"]) == (step, sum(range(step + 1)))


@pytest.mark.parametrize("key_heads", groups.KEY_HEADS)
def test_grouped_heads_are_torchs_and_their_maps_differ(key_heads):
    keys = groups.K[:key_heads]
    theirs = torchs_weights(groups.Q[None], keys[None], enable_gqa=True)[0]
    np.testing.assert_allclose(groups.maps(key_heads), theirs)
    found = facts("groups", key_heads=key_heads)
    assert found["bytes"] == 2 * torch.tensor(keys).float().nbytes
    assert found["different_maps"] == groups.HEADS


def test_typed_sizes_override_the_calculators_first_ones():
    start = CacheSize(30, 9, 3, 64)
    assert calculator(asked(), start, 10).value == 2 * torch.empty(30, 3, 10, 64).nbytes
    typed = calculator(asked(cache_tokens=7, cache_number_bytes=2, cache_key_heads=1), start, 10)
    assert typed.value == 2 * torch.empty(30, 1, 7, 64, dtype=torch.half).nbytes
    assert "9 times" in text_of(typed.node)
    for uneven in (2, 18):
        assert "must divide" in text_of(calculator(asked(cache_key_heads=uneven), start, 10).node)


def test_bytes_are_given_in_units():
    counts = 0, 1023, 1024, 23_592_960, 2**31
    assert [*map(in_units, counts)] == ["0 B", "1,023 B", "1 KiB", "22.5 MiB", "2 GiB"]


@pytest.mark.parametrize("size", tiles.SIZES)
def test_each_tile_gives_the_softmax_over_the_keys_so_far(size):
    scores, values = torch.tensor(tiles.SCORES), torch.tensor(tiles.VALUES)
    for tile, seen in enumerate(range(size, len(scores) + 1, size), 1):
        found = facts("tiles", tile_size=size, tile=tile)
        assert found["output"] == pytest.approx(float(scores[:seen].softmax(0) @ values[:seen]))
        assert found["maximum"] == scores[:seen].max()
        assert found["finished"] == found["same"] == (seen == len(scores))


def test_tiles_survive_scores_whose_powers_overflow():
    last = tiles.states(1000 + tiles.SCORES, tiles.VALUES, 3)[-1]
    assert last.output / last.total == pytest.approx(tiles.plain_output())


@pytest.mark.parametrize("slope", sharpness.SLOPES)
def test_each_rule_follows_its_definition(slope):
    for temperature in TEMPERATURES:
        scores = (torch.tensor(sharpness.SCORES) - slope * torch.arange(5, -1, -1)) / temperature
        ours = sharpness.adjusted(slope, temperature)
        assert np.diff(np.sort(ours)).min() > 1e-6  # so "gets the most" is never a tie
        np.testing.assert_allclose(sharpness.weigh(ours, "soft", 0), scores.softmax(0))
        assert facts("sharpness", slope=slope, temperature=temperature)["zeros"] == 0
        for top in range(1, 7):
            kept = scores.masked_fill(scores < scores.topk(top).values[-1], -torch.inf)
            np.testing.assert_allclose(sharpness.weigh(ours, "top_k", top), kept.softmax(0))
        sparse = torch.tensor(sharpness.weigh(ours, "sparsemax", 0))
        np.testing.assert_allclose(sparse, (scores - scores.max() + sparse.max()).relu(), atol=1e-9)
        assert float(sparse.sum()) == pytest.approx(1)


def test_a_tiny_weight_is_not_shown_as_zero():
    cold = text_of(Shown("hand", topic="sharpness", temperature=0.1, slope=2).parts["working"])
    assert ">99.9%" in cold and "<0.1%" in cold and "no key gets exactly 0" in cold
    assert "0 goes to 4 of the 6 keys" in Shown("hand", topic="sharpness", hard="sparsemax").text
