"""What holds for every model."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import attn_core as ac
from attn_core.trace import main_map
from support import CHINESE, CLASSIFIERS, ENGLISH, TRANSLATORS, model, output

VARIANTS = [(name, None) for name in CLASSIFIERS + TRANSLATORS]
VARIANTS += [("luong-translator", "local-m"), ("luong-translator", "local-p")]


class Subject:
    def __init__(self, name, mode):
        self.model, self.mode = model(name), mode
        self.main = main_map(self.model.maps)
        # With one target, runs of a translator line up.
        self.fixed = {"target": "The food is good."} if name in TRANSLATORS else {}

    def run(self, text=CHINESE, **options):
        return self.model.run(text, mode=self.mode, **self.fixed | options)


@pytest.fixture(params=VARIANTS, ids=lambda variant: "-".join(filter(None, variant)))
def subject(request):
    return Subject(*request.param)


def interventions(subject):
    return [
        {"mask": "own & hide(1, 2)"},
        {"hard": True},
        {"hard": True, "seed": 1},
        {"temperature": 4},
        {"mute": [(subject.main, 0, 0)]},
    ]


def test_maps_have_the_stated_form(subject):
    trace = subject.run()
    assert list(trace.maps) == list(subject.model.maps)
    for name, size in subject.model.maps.items():
        attention = trace[name]
        assert attention.weights.dtype == np.float32
        assert attention.weights.shape == (*size, len(attention.queries), len(attention.keys))
        assert attention.allowed.dtype == bool
        assert (
            np.broadcast_shapes(attention.allowed.shape, attention.weights.shape)
            == attention.weights.shape
        )


@pytest.mark.parametrize("mask", ["own", "own & hide(0, 3)", "~full"])
@pytest.mark.parametrize("hard", [False, True])
def test_rows_sum_to_one_or_zero_and_masked_cells_are_zero(subject, mask, hard):
    maps = list(subject.model.maps)
    trace = subject.run(mask=dict.fromkeys(maps, mask), hard=maps if hard else False, pad_to=20)
    assert np.isfinite(output(trace)).all()
    for attention in (each for whole in trace.maps.values() for each in (whole, whole.by_word())):
        allowed = np.broadcast_to(attention.allowed, attention.weights.shape)
        assert (attention.weights[~allowed] == 0).all()
    for attention in trace.maps.values():
        sums = attention.weights.sum(axis=-1)
        expected = np.broadcast_to(attention.allowed.any(axis=-1), sums.shape)
        if subject.mode == "local-p" and not hard:
            assert (sums <= 1 + 1e-6).all()
            assert ((sums > 0) == expected).all()
        else:
            np.testing.assert_allclose(sums, expected, atol=1e-5)
        if hard:
            assert np.isin(attention.weights, (0, 1)).all()


@pytest.mark.parametrize("options", [{}, {"mask": "full"}, {"hard": True, "seed": 5}], ids=str)
def test_padding_changes_no_prediction(subject, options):
    plain, padded = subject.run(**options), subject.run(pad_to=40, **options)
    assert len(padded[subject.main].keys) == 40
    assert output(padded) == pytest.approx(output(plain), abs=1e-4)
    queries, keys = plain[subject.main].weights.shape[-2:]
    weights = padded[subject.main].weights
    np.testing.assert_allclose(
        weights[..., :queries, :keys], plain[subject.main].weights, atol=1e-4
    )
    assert not weights[..., keys:].any()
    assert not weights[..., queries:, :].any()


def test_unmasked_padding_draws_attention(subject):
    plain = subject.run("好吃")
    leaking = subject.run("好吃", pad_to=30, padding=[])
    assert leaking[subject.main].weights[..., 0, len(plain.source) :].sum() > 0
    assert output(leaking) != output(plain)


def test_a_sentence_gives_the_same_alone_and_in_a_padded_batch(subject):
    texts = [CHINESE, "好。", "我昨天买了一本书，可是今天还没有开始看。"]
    alone = [subject.model.run(text, mode=subject.mode).prediction for text in texts]
    if subject.model.task == "translation":
        together = subject.model.translate(texts, "zh-en", mode=subject.mode)
        assert together == [prediction.text for prediction in alone]
    else:
        expected = [list(prediction.probabilities.values()) for prediction in alone]
        np.testing.assert_allclose(subject.model.logits(texts).softmax(-1), expected, atol=1e-5)


def test_an_intervention_changes_the_output_and_leaves_the_next_run_alone(subject):
    before = output(subject.run())
    for options in interventions(subject):
        assert output(subject.run(**options)) != pytest.approx(before, abs=1e-6), options
        assert output(subject.run()) == before


def test_threads_that_share_a_model_get_their_own_results(subject):
    jobs = interventions(subject) * 3
    with ThreadPoolExecutor(5) as pool:
        results = list(pool.map(lambda options: output(subject.run(**options)), jobs))
    np.testing.assert_allclose(
        results, [output(subject.run(**options)) for options in jobs], atol=1e-5
    )


def test_detail_is_recorded_only_on_request(subject):
    plain, detailed = subject.run(), subject.run(detail=True)
    assert not plain.detail
    assert detailed.detail[subject.main, 0, "scores"].shape == plain[subject.main].weights.shape[1:]
    assert output(detailed) == output(plain)


@pytest.mark.parametrize("text", ["", "  \n\t", "\u3000\u200b", None, ["a"]])
def test_no_text_is_refused(subject, text):
    with pytest.raises(ac.InputError):
        subject.run(text)


@pytest.mark.parametrize("text", ["a", "。", "😀", "𠮷", "\ud800a", ENGLISH * 50], ids=range(6))
def test_odd_texts_run(subject, text):
    trace = subject.model.run(text, mode=subject.mode)
    assert trace.text == text
    assert all(np.isfinite(each.by_word().weights).all() for each in trace.maps.values())


@pytest.mark.parametrize(("name", "mode"), VARIANTS[2:])
def test_the_future_changes_no_earlier_row(name, mode):
    one, other = (
        model(name).run(CHINESE, target=f"The food is {ending}", mode=mode)
        for ending in ("good.", "very bad today!")
    )
    for map_name in {"decoder", "cross"} & set(one.maps):
        np.testing.assert_allclose(
            one[map_name].weights[..., :4, :4], other[map_name].weights[..., :4, :4], atol=1e-5
        )
    assert output(one)[:3] == pytest.approx(output(other)[:3], abs=1e-5)
