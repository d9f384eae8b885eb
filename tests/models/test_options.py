import numpy as np
import pytest

import attn_core as ac
from support import CHINESE, ENGLISH, drawn, model, output, softmax


def classify(text=CHINESE, **options):
    return model("transformer-classifier").run(text, **options)


def test_a_mask_in_one_layer_reaches_the_later_ones_only():
    plain, masked = classify()["encoder"], classify(mask="causal", layers=[2])["encoder"]
    assert masked.allowed.all(axis=(1, 2, 3)).tolist() == [True, True, False, True, True, True]
    np.testing.assert_array_equal(masked.weights[:2], plain.weights[:2])
    assert np.abs(masked.weights[3] - plain.weights[3]).max() > 0.01


def test_under_a_causal_mask_the_encoder_ignores_the_future():
    one, other = (classify(f"it was {end}", mask="causal")["encoder"] for end in ("good", "bad"))
    np.testing.assert_allclose(one.weights[:, :, :3], other.weights[:, :, :3], atol=1e-6)


def test_a_hidden_word_still_reaches_the_pooled_vector_until_hidden_there_too():
    def both(mask):
        return [output(classify(f"it was {word}", mask=mask)) for word in ("good", "bad")]

    good, bad = both("hide(3)")
    assert good[1] > bad[1] + 0.05
    good, bad = both({"encoder": "hide(3)", "pooling": "hide(3)"})
    assert good == pytest.approx(bad, abs=1e-6)


def test_temperature_divides_the_scores():
    trace = classify(temperature=2.5, detail=True)
    scores = classify(detail=True).detail["encoder", 0, "scores"]
    np.testing.assert_allclose(trace["encoder"].weights[0], softmax(scores / 2.5), atol=1e-6)
    np.testing.assert_allclose(classify("good", temperature=np.inf)["encoder"].weights, 1 / 3)


def test_a_muted_head_outputs_zero():
    mixed = classify(mute=[("encoder", 1, 4)], detail=True).detail["encoder", 1, "mixed"]
    assert [head for head in range(12) if not mixed[head].any()] == [4]


@pytest.mark.parametrize(
    ("padding", "encoder", "pooling"),
    [
        (None, "###. ###. ###. ....", "###."),
        (["keys", "pooling"], "###. ###. ###. ###.", "###."),
        (["queries", "pooling"], "#### #### #### ....", "###."),
        (["keys", "queries"], "###. ###. ###. ....", "####"),
    ],
)
def test_each_padding_mask_has_its_own_switch(padding, encoder, pooling):
    trace = classify("good", pad_to=4, padding=padding, mask="full")
    assert drawn(trace["encoder"].weights[0, 0] > 0) == encoder.split()
    assert drawn(trace["pooling"].weights[0, 0] > 0) == [pooling]


def test_a_bare_window_lets_the_decoder_see_ahead():
    def decoder(mask):
        trace = model("transformer-translator").run(CHINESE, target="It is", mask={"decoder": mask})
        return drawn(trace["decoder"].weights[0, 0] > 0)

    assert decoder("window(1)") == ["##.", "###", ".##"]
    assert decoder("own & window(1)") == ["#..", "##.", ".##"]


def test_by_word_sums_keys_and_averages_queries():
    pieces = classify("zorbtastic")["encoder"]
    words = pieces.by_word()
    assert words.keys == words.queries == ["[start]", "zorbtastic", "[end]"]
    inner = pieces.weights[:, :, 1:-1, 1:-1]
    np.testing.assert_allclose(words.weights[:, :, 1, 1], inner.sum(-1).mean(-1), atol=1e-6)
    np.testing.assert_array_equal(words.by_word().weights, words.weights)


@pytest.mark.parametrize(
    ("name", "options", "says"),
    [
        ("transformer-classifier", {"mask": {"cross": "full"}}, "Its maps are: encoder, pooling"),
        ("transformer-classifier", {"mask": 3}, "A mask is a text"),
        ("transformer-classifier", {"hard": ["decoder"]}, "no map 'decoder'"),
        ("transformer-classifier", {"temperature": 0}, "use hard=True"),
        ("transformer-classifier", {"temperature": float("nan")}, "temperature"),
        ("transformer-classifier", {"layers": [6]}, "from 0 to 5"),
        ("transformer-classifier", {"mute": [("encoder", 0, 12)]}, "from 0 to 11"),
        ("transformer-classifier", {"mute": ("encoder", 0, 0)}, "a list of"),
        ("transformer-classifier", {"pad_to": 10**9}, "from 0 to 128"),
        ("transformer-classifier", {"padding": ["rows"]}, "keys, queries, pooling"),
        ("transformer-classifier", {"seed": 1}, "needs hard"),
        ("transformer-classifier", {"target": "x"}, "takes no target"),
        ("transformer-classifier", {"pair": "x"}, "takes no pair"),
        ("bilstm-classifier", {"mask": "causal"}, "one vector"),
        ("bilstm-classifier", {"mask": "hide(1) & ~window(2)"}, "one vector"),
        ("transformer-translator", {"mode": "local-p"}, "Use: global"),
        ("transformer-translator", {"direction": "fr-en"}, "zh-en, en-zh"),
        ("transformer-translator", {"target": 5}, "one string"),
    ],
)
def test_a_wrong_argument_names_the_cause(name, options, says):
    with pytest.raises(ac.InputError, match=says) as caught:
        model(name).run(ENGLISH, **options)
    assert caught.value.zh != str(caught.value)


def test_a_missing_map_names_those_that_exist():
    with pytest.raises(ac.InputError, match="encoder, pooling"):
        classify()["cross"]
