"""A long text's maps, worked out from Q and K, against the same run with all weights kept."""

from functools import cache

import numpy as np
import pytest

import attn_core as ac
import tiny
from attn_core.attention import scoring
from attn_core.trace import long_maps, main_map
from support import shown

TEXT = "The cat sat on the mat. The food was good! A very bad film day?"
CHANGES = [
    {},
    {"mask": "own & hide(2..4) & ~queries(6)"},
    {"mask": "own & ~(queries(-1) & keys(1))", "heads": [1], "layers": [1]},
    {"mask": "full"},
    {"hard": True, "seed": 3},
    {"temperature": 0.3, "heads": [0]},
    {"mask": 'own & hide("the") & ~(queries(12..) & keys(1))', "heads": [(1, 0)]},
    {"boost": {'keys("food")': 6, "queries(-1) & keys(2)": 0.1}},
    {"top_k": 3},
    {"sparsemax": True},
    {"pad_to": 30},
]


@cache
def whole(family):
    return ac.load(tiny.network(family), tokenizer=tiny.tokenizer(), max_tokens=39)


@pytest.fixture
def in_blocks(monkeypatch):
    """Runs a text as if it were long: 8 tokens count as that, and a block has 5 rows."""

    def run(family, **options):
        with monkeypatch.context() as patch:
            patch.setattr(whole(family).runner, "short_tokens", 8)
            patch.setattr(whole(family), "short_tokens", 8)
            return whole(family).run(TEXT, **options)

    for module in (scoring, long_maps):
        monkeypatch.setattr(module, "BLOCK", 5)
    return run


@pytest.mark.parametrize("change", CHANGES, ids=str)
@pytest.mark.parametrize("family", ["llama", "gemma2", "gpt-oss", "qwen3.5", "t5", "modernbert"])
def test_weights_and_predictions_equal_those_of_a_short_run(family, change, in_blocks, tmp_path):
    options = change | ({} if family == "modernbert" else {"max_new_tokens": 4})
    expected, found = whole(family).run(TEXT, **options), in_blocks(family, **options)
    assert found[main_map(found.maps)].kept
    assert found.prediction.text == expected.prediction.text
    assert found.prediction.probabilities == pytest.approx(
        expected.prediction.probabilities, abs=1e-4
    )
    found.save(tmp_path / "long.trace")
    for trace in (found, ac.load_trace(tmp_path / "long.trace")):
        for name, attention in expected.maps.items():
            np.testing.assert_allclose(trace[name].weights, attention.weights, atol=1e-4)
            np.testing.assert_array_equal(np.asarray(trace[name].allowed), attention.allowed)


@pytest.mark.parametrize(
    "index",
    [
        0,
        -1,
        (1, 2),
        (1, 2, -3),
        np.s_[:, :, -7:, 2:9],
        np.s_[..., 3],
        np.s_[0, 1, ::-4],
        ([1, 0],),
        (0, 0, 3, 2),
    ],
    ids=str,
)
def test_it_is_indexed_as_an_array(index, in_blocks):
    expected = whole("llama").run(TEXT)["decoder"].weights[index]
    np.testing.assert_allclose(
        in_blocks("llama")["decoder"].weights[index], expected, atol=1e-5, strict=True
    )


def test_more_than_fits_in_memory_is_refused(in_blocks, monkeypatch):
    weights = in_blocks("llama")["decoder"].weights
    monkeypatch.setattr(long_maps, "MAX_MAP_BYTES", 4 * weights.size - 1)
    assert weights[0].shape == weights.shape[1:]
    with pytest.raises(ac.InputError, match=r"Ask for a part, such as weights\[layer, head\]"):
        weights.mean()


def test_it_is_drawn_by_sentences_and_zooms_to_words(in_blocks):
    trace, short = in_blocks("llama"), whole("llama").run(TEXT)
    figure = ac.plot.heatmap(trace, layer=0, head=1, hide_special=True)
    sentences = ["The cat sat on the mat.", "The food was good!", "A very bad film day?"]
    assert [shown(tick).strip("“”") for tick in figure.layout.yaxis.ticktext] == sentences
    expected = short["decoder"].weights[0, 1, 8:13, 1:8].sum(axis=1).mean()
    assert figure.data[0].z[1, 0] == pytest.approx(expected, abs=1e-5)
    zoomed = ac.plot.heatmap(trace, zoom=(2, 1)).layout
    assert " ".join(map(shown, zoomed.yaxis2.ticktext)) == "A very bad film day ?"
    assert " ".join(map(shown, zoomed.xaxis.ticktext)) == "“The” “food” “was” “good” “!”"
    assert ac.plot.heads(trace).data
    assert "<iframe" in trace._repr_html_()
    with pytest.raises(ac.InputError, match="zoom takes whole numbers from 0 to 2"):
        ac.plot.heatmap(trace, zoom=(3, 0))
