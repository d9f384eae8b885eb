"""Experiments against hooks that are written by hand on the stock models."""

import logging
import math
from contextlib import ExitStack
from functools import cache
from itertools import product

import numpy as np
import pytest
import torch
from torch.overrides import TorchFunctionMode

import attn_core as ac
import tiny
from attn_core.analysis.links import agreement
from attn_core.analysis.metric import support
from attn_core.assets import BUNDLED
from attn_core.intervention.edits import Edit, Replace, Where
from attn_core.text.words import group_words
from attn_core.trace import trace_from
from support import CHINESE, ENGLISH, model

TEXT, OTHER, TARGET = "the food was good", "a very bad day", "the cat sat"
# Where each map's attention module is, and the projection that reads its heads' outputs.
PATHS = {
    ("bert", "encoder"): ("bert.encoder.layer.{}.attention", "self", "output.dense"),
    ("gpt2", "decoder"): ("transformer.h.{}", "attn", "attn.c_proj"),
    ("bart", "encoder"): ("model.encoder.layers.{}", "self_attn", "self_attn.out_proj"),
    ("bart", "decoder"): ("model.decoder.layers.{}", "self_attn", "self_attn.out_proj"),
    ("bart", "cross"): ("model.decoder.layers.{}", "encoder_attn", "encoder_attn.out_proj"),
    ("t5", "cross"): ("decoder.block.{}.layer.1", "EncDecAttention", "EncDecAttention.o"),
}
stock = cache(tiny.network)


def asked(family):
    if family == "bert":
        return {"metric": ("LABEL_1", "LABEL_0")}
    return {"metric": "cat"} if family == "gpt2" else {"metric": "target", "target": TARGET}


@torch.no_grad()
def by_hand(family, text):
    encode = tiny.tokenizer()
    ids = encode(text, return_tensors="pt")["input_ids"]
    if family in ("bart", "t5"):
        labels = encode(TARGET, return_tensors="pt")["input_ids"]
        return -float(stock(family)(input_ids=ids, labels=labels).loss)
    logits = stock(family)(input_ids=ids).logits[0]
    if family == "bert":
        return float(logits[1] - logits[0])
    return float(logits[-1].softmax(-1)[encode.convert_tokens_to_ids("cat")])


def module(family, name, layer, which):
    block, *parts = PATHS[family, name]
    return stock(family).get_submodule(f"{block.format(layer)}.{parts[which]}")


@pytest.mark.parametrize("at", [None, -1])
@pytest.mark.parametrize("method", ["zero", "mean", "patch"])
@pytest.mark.parametrize(("family", "name"), PATHS)
def test_head_effects_equal_hooks(family, name, method, at):
    subject, rows = tiny.model(family), slice(at, None)
    heads, expected = subject.maps[name].heads, []
    for layer, head in np.ndindex(subject.maps[name]):
        projection, kept = module(family, name, layer, 1), []
        with projection.register_forward_pre_hook(lambda _, x, kept=kept: kept.append(x[0])):
            by_hand(family, OTHER)
        other = kept[0].unflatten(-1, (heads, -1))[0, :, head]
        new = {"zero": 0, "mean": other.mean(0), "patch": other[rows]}[method]

        def hook(_, x, head=head, new=new):
            split = x[0].unflatten(-1, (heads, -1)).clone()
            split[0, rows, head] = new
            return split.flatten(-2)

        with projection.register_forward_pre_hook(hook):
            expected.append(by_hand(family, TEXT))
    against = None if method == "zero" else OTHER
    options = {"method": method, "against": against, "at": at, "map": name}
    frame = ac.head_effects(subject, TEXT, **options, **asked(family))
    assert list(frame) == ["layer", "head", "effect"]
    effects = np.array(expected) - by_hand(family, TEXT)
    assert np.abs(effects).max() > 1e-5
    np.testing.assert_allclose(frame["effect"], effects, rtol=0, atol=5e-6)


@pytest.mark.parametrize(("family", "name"), [each for each in PATHS if each[0] != "t5"])
def test_a_knockout_equals_hooks(family, name):
    subject = tiny.model(family)
    shape = subject.run(TEXT, target=asked(family).get("target"))[name].weights.shape[2:]
    cut = torch.zeros(1, 1, *shape)
    cut[..., -2:, 1:3] = -1e9

    def hook(_, arguments, keywords):
        own = keywords.get("attention_mask")
        return arguments, keywords | {"attention_mask": cut if own is None else own + cut}

    for window in (1, 2):
        frame = ac.knockout(
            subject,
            TEXT,
            queries="-2..-1",
            keys=range(1, 3),
            window=window,
            map=name,
            **asked(family),
        )
        assert frame["last_layer"].tolist() == list(range(window - 1, 2))
        assert frame["effect"].abs().max() > 1e-5
        for first, last, value, effect in frame.itertuples(index=False):
            with ExitStack() as hooks:
                for layer in range(first, last + 1):
                    attention = module(family, name, layer, 0)
                    hooks.enter_context(attention.register_forward_pre_hook(hook, with_kwargs=True))
                expected = by_hand(family, TEXT)
            assert value == pytest.approx(expected, abs=5e-6)
            assert effect == pytest.approx(expected - by_hand(family, TEXT), abs=5e-6)


WITHOUT_ONE = ("albert", "bert-tagger", "bert-answers", "t5-bare", "t5-encoder", "bart-bare")
WITH_AN_ANSWER = [name for name in tiny.FAMILIES if name not in WITHOUT_ONE]


@pytest.mark.parametrize("name", [*BUNDLED, *WITH_AN_ANSWER])
def test_by_default_a_head_is_muted_and_the_prediction_read(name):
    subject = tiny.any_model(name)
    text = f"the food {subject.mask_token or 'was'} good"
    options = {"target": TARGET} if subject.can_rewrite else {}
    plain = subject.run(text, **options).prediction
    for each in subject.maps:
        frame = ac.head_effects(subject, text, map=each, **options)
        for layer, head, effect in frame.iloc[[0, -1]].itertuples(index=False):
            muted = subject.run(text, mute=[(each, layer, head)], **options).prediction
            assert effect == pytest.approx(support(muted, plain) - support(plain, plain), abs=1e-5)
        same = ac.head_effects(subject, text, map=each, method="patch", against=text, **options)
        assert same["effect"].abs().max() < 1e-5


def test_patching_the_only_head_gives_the_other_texts_answer():
    subject = model("bilstm-classifier")
    frame = ac.head_effects(subject, "good", method="patch", against="very bad", metric="positive")
    other = subject.run("very bad").prediction.probabilities["positive"]
    assert frame.attrs["before"] + frame["effect"][0] == pytest.approx(other, abs=1e-5)


def test_lists_give_the_mean_effect():
    subject, texts, metrics = tiny.model("gpt2"), [TEXT, OTHER], [("cat", "mat"), ("day", "bad")]
    both = ac.head_effects(subject, texts, method="patch", against=texts[::-1], metric=metrics)
    each = [
        ac.head_effects(subject, text, method="patch", against=other, metric=metric)["effect"]
        for text, other, metric in zip(texts, texts[::-1], metrics, strict=True)
    ]
    np.testing.assert_allclose(both["effect"], np.mean(each, axis=0))


def test_a_mean_is_over_the_real_tokens_of_all_the_texts_and_a_trace_holds_it():
    subject, others = tiny.model("bert"), ["bad", "the cat sat on the mat"]
    runs = [subject.run(text, detail=True).detail["encoder", 0, "mixed"] for text in others]
    mean = np.concatenate(runs, axis=1).mean(axis=1, keepdims=True)
    edit = Edit(Where("encoder", frozenset([0]), frozenset([2])), Replace.by(mean))
    (trace,) = subject.run_each(TEXT, [{"edits": [edit]}])
    frame = ac.head_effects(
        subject, TEXT, method="mean", against=others, metric="LABEL_0", pad_to=9
    )
    value = frame.attrs["before"] + frame["effect"][2]
    assert value == pytest.approx(trace.prediction.probabilities["LABEL_0"], abs=1e-5)
    assert trace_from(trace.to_bytes()).intervention == trace.intervention


def test_a_language_models_target_is_what_follows_the_prompt():
    subject = ac.load(tiny.network("gpt2"), tokenizer=tiny.tokenizer("bytes"))
    steps = subject.run(TEXT, target=" day").prediction.steps[len(subject.read(TEXT).ids) - 1 : -1]
    frame = ac.head_effects(subject, TEXT, metric="target", target=" day")
    expected = np.mean([math.log(step.probability) for step in steps])
    assert frame.attrs["before"] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("name", ["transformer-classifier", "bilstm-classifier", "llama", "t5"])
def test_each_link_is_a_run_with_that_cut(name):
    subject, text = tiny.any_model(name), "I didn't like the cat"
    options = {"target": TARGET} if subject.can_rewrite else {}
    plain = subject.run(text, **options)
    frame = ac.link_effects(subject, text, **options)
    attention = plain[frame.attrs["map"]]
    assert len(frame) == attention.by_word().allowed[0].sum()
    strongest = frame.loc[frame["effect"].abs().idxmax()]
    cells = np.ones(attention.weights.shape[2:], bool)
    rows, columns = (
        group_words(axis)[strongest[f"{side}_position"]]
        for side, axis in (("query", attention.query_axis), ("key", attention.key_axis))
    )
    cells[np.ix_(rows, columns)] = False
    cut = subject.run(text, mask=ac.masks.own & cells, **options).prediction
    expected = support(cut, plain.prediction) - frame.attrs["before"]
    assert strongest["effect"] == pytest.approx(expected, abs=1e-5)
    assert agreement(frame.assign(weight=frame["effect"] ** 2)) == pytest.approx(1)


def test_the_layers_below_a_change_are_not_multiplied_again():
    subject, rows = tiny.model("gpt2"), {}
    layers = {
        b.mlp.c_fc.weight.data_ptr(): n for n, b in enumerate(subject.runner.network.transformer.h)
    }

    class Counting(TorchFunctionMode):
        def __torch_function__(self, function, types, arguments=(), keywords=None):
            if function is torch.nn.functional.linear and arguments[1].data_ptr() in layers:
                rows[layers[arguments[1].data_ptr()]] = len(arguments[0])  # of the last batch
            return function(*arguments, **keywords or {})

    with Counting():
        ac.head_effects(subject, TEXT, at=-1)
    assert rows == {0: 4, 1: 8}  # the last token, of the variants that change this layer or below


def test_words_can_name_a_span():
    subject = model("transformer-classifier")
    by_words = ac.knockout(subject, ENGLISH, queries="good", keys="The food")
    assert by_words.attrs["mask"] == "own & ~(queries(4) & keys(1, 2))"


def test_a_word_is_taken_whole_and_everywhere():
    subject, text = model("transformer-classifier"), "Not another meal, not good."
    by_word = ac.knockout(subject, text, queries="NOT", keys="not", window=6)
    assert by_word.equals(ac.knockout(subject, text, queries=[1, 5], keys=[1, 5], window=6))
    assert by_word.attrs["taken"] == [{name: {1: "Not", 5: "not"} for name in ("queries", "keys")}]
    effects = ac.head_effects(tiny.model("bert"), ["good food", "a Good day"], at="good")
    assert effects.attrs["taken"] == [{"at": {1: "good"}}, {"at": {2: "Good"}}]


def test_statistics_are_the_mean_of_each_texts():
    subject = tiny.model("bert")
    both, one, other = (ac.head_statistics(subject, t) for t in ([TEXT, "bad"], TEXT, "bad"))
    np.testing.assert_allclose(both, (one + other) / 2, atol=1e-6)
    last = subject.run("bad")["encoder"].weights[:, :, 1, -1]
    np.testing.assert_allclose(other["last"], last.ravel(), atol=1e-6)


def test_perplexity_is_the_stock_loss_over_all_tokens_and_follows_a_mask():
    subject, losses = tiny.model("gpt2"), []
    for text in (TEXT, "bad"):
        ids = tiny.tokenizer()(text, return_tensors="pt")["input_ids"]
        losses += [stock("gpt2")(input_ids=ids, labels=ids).loss.item()] * (ids.shape[1] - 1)
    assert ac.perplexity(subject, [TEXT, "bad"]) == pytest.approx(math.exp(np.mean(losses)), 1e-4)
    steps = subject.run(TEXT, mask="own & window(1)").prediction.steps[:-1]
    expected = math.exp(-np.mean([math.log(step.probability) for step in steps]))
    assert ac.perplexity(subject, TEXT, mask="own & window(1)") == pytest.approx(expected, 1e-4)
    with pytest.warns(UserWarning, match="only up to token 40"):
        ac.perplexity(subject, "good " * 50)


@pytest.mark.parametrize("name", ["transformer-translator", "luong-translator"])
def test_alignment_pairs_each_word_with_its_source(name):
    frame = ac.alignment(model(name), "我喜欢这本书。", "I like this book.")
    assert frame["target"].tolist() == ["I", "like", "this", "book", "."]
    layer, head = model(name).focus.get("cross", (0, 0))
    cross = model(name).run("我喜欢这本书。", target="I like this book.")["cross"].by_word()
    row = cross.weights[layer, head, cross.queries.index("book") - 1, :-1]
    assert frame["weight"][3] == pytest.approx(row.max())
    assert "书" in frame["source"][3]
    every = ac.alignment(model(name), "我喜欢这本书。", "I like this book.", top=None)
    np.testing.assert_allclose(every.groupby("target_position")["weight"].max(), frame["weight"])


def test_a_sweep_states_its_cost_first(caplog):
    received, subject = [], model("transformer-classifier")
    with caplog.at_level(logging.INFO, "attn_core"):
        ac.head_effects(subject, "good", progress=lambda *said: received.append(said))
    assert (received[0], received[-1]) == ((0, 72), (72, 72))
    assert "72 runs, which read 216 tokens" in caplog.text
    with pytest.raises(ac.InputError, match=r"72,000 runs.*limit is 2,000,000"):
        ac.head_effects(subject, ["good " * 50] * 1000)


@pytest.mark.parametrize(
    ("name", "function", "arguments", "message"),
    [
        ("gpt2", "head_effects", {"method": "blur"}, "zero, mean, patch"),
        ("gpt2", "head_effects", {"method": "patch"}, "Give one as against"),
        ("gpt2", "head_effects", {"against": OTHER}, "against is for"),
        (
            "gpt2",
            "head_effects",
            {"method": "patch", "against": "bad"},
            r"(?s)6: <s> \| the \| food.*3: <s> \| bad",
        ),
        ("gpt2", "head_effects", {"method": "patch", "against": [OTHER] * 2}, "one for each"),
        ("gpt2", "head_effects", {"metric": "bad day"}, r"2 tokens.*bad \| day"),
        ("gpt2", "head_effects", {"metric": 3}, "a pair of them"),
        ("gpt2", "head_effects", {"metric": "target"}, "needs a target"),
        ("gpt2", "head_effects", {"at": 6}, "Use 0 to 5, or -1 to -6"),
        ("gpt2", "head_effects", {"map": "cross"}, "no map 'cross'"),
        ("gpt2", "head_effects", {"masks": "causal"}, "no keyword"),
        ("bert", "head_effects", {"metric": "good"}, "LABEL_0, LABEL_1"),
        ("bert-mlm", "head_effects", {}, "mask token"),
        ("mpnet", "head_effects", {}, "read-only"),
        ("mpnet", "knockout", {"keys": 1}, "read-only"),
        ("bert", "knockout", {"keys": "foo"}, "no 'foo' as a whole word.*'the', 'food'"),
        ("bert", "knockout", {"keys": 1, "max_cost": "3"}, "max_cost takes"),
        ("bert", "knockout", {"keys": "wine"}, "has no 'wine'"),
        ("bert", "knockout", {"keys": 1, "window": 3}, "from 1 to 2"),
        ("bert", "link_effects", {"max_cost": 100}, "36 runs"),
        ("bert", "perplexity", {}, "language model"),
        ("bert", "alignment", {}, "translator"),
        ("transformer-translator", "head_effects", {"metric": CHINESE}, "not one"),
    ],
)
def test_mistakes_name_their_cure(name, function, arguments, message):
    with pytest.raises(ac.InputError, match=message):
        getattr(ac, function)(tiny.any_model(name), TEXT, **arguments)


def test_each_result_is_drawn():
    subject = tiny.model("bert")
    results = {
        "head_effects": ac.head_effects(subject, TEXT),
        "knockout": ac.knockout(subject, TEXT, keys=1),
        "link_effects": ac.link_effects(subject, TEXT),
    }
    for (name, frame), language in product(results.items(), ("en", "zh")):
        drawn = getattr(ac.plot, name)(frame, language=language).data[0]
        values = drawn.y if name == "knockout" else drawn.z
        np.testing.assert_allclose(np.ravel(values), frame["effect"], atol=1e-6)
        with pytest.raises(ac.InputError, match=f"ac.{name} returns"):
            getattr(ac.plot, name)(frame.drop(columns="effect"))
