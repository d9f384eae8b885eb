"""A mask keeps its meaning, but whatever opens a decoder's future says so."""

import warnings

import numpy as np
import pytest
import torch

import attn_core as ac
import tiny
from attn_core.drawings.markup import summary
from attn_core.drawings.wording import how_made
from attn_core.errors import SeesFutureWarning
from attn_core.trace.future import future_remark
from support import model

TEXT = "The cat sat on the mat"


def said(work):
    with warnings.catch_warnings(record=True, action="always") as received:
        work()
    ours = [each for each in received if each.category is SeesFutureWarning]
    assert all(each.filename == __file__ for each in ours)
    return [str(each.message) for each in ours]


def run(**options):
    with warnings.catch_warnings(action="ignore"):
        return tiny.model("gpt2").run(TEXT, **options)


@pytest.mark.parametrize(
    ("mask", "cure"),
    [
        ("hide(1)", "own & hide(1)"),
        ("window(1) | keys(0)", "own & (window(1) | keys(0))"),
        ("prefix(3)", "own & prefix(3)"),
        ("full", "own"),
        ("own | keys(-1)", "own"),
    ],
)
def test_the_remark_names_a_cure_that_works(mask, cure):
    trace = run(mask=mask)
    assert np.triu(trace["decoder"].allowed, 1).any()
    assert said(lambda: tiny.model("gpt2").run(TEXT, mask=mask)) == [future_remark(trace)]
    assert f"The mask {mask} lets" in future_remark(trace)
    assert f"The mask {cure} does not" in future_remark(trace)
    assert f"掩码 {cure} 则不会" in future_remark(trace, "zh")
    assert not np.triu(run(mask=cure)["decoder"].allowed, 1).any()


@pytest.mark.parametrize("mask", [None, "own & hide(1)", "causal", "prefix(1)", "keys(0)", "~~own"])
def test_a_closed_future_brings_no_remark(mask):
    gpt = tiny.model("gpt2")
    assert said(lambda: (gpt.run(TEXT, mask=mask), ac.perplexity(gpt, TEXT, mask=mask))) == []
    assert "future" not in how_made(run(mask=mask), "en") + future_remark(run(mask=mask))


def test_a_mask_in_one_head_counts_and_an_encoders_does_not():
    assert future_remark(run(mask="full", layers=[1], heads=[1]))
    assert said(lambda: model("transformer-translator").run("Good.", mask="hide(1)")) == []


def test_each_call_warns_once():
    gpt, texts = tiny.model("gpt2"), [TEXT, "a very bad film", "the food was good"]
    for work in (
        lambda: ac.perplexity(gpt, texts, mask="hide(1)"),
        lambda: ac.head_effects(gpt, texts, mask="hide(1)"),
        lambda: ac.head_statistics(gpt, texts, mask="hide(1)"),
        lambda: gpt.run_each(TEXT, [{"mask": "hide(1)", "hard": each} for each in (True, False)]),
    ):
        assert len(said(work)) == 1
    assert len(said(lambda: [gpt.run(each, mask="hide(1)") for each in texts])) == 3


@pytest.mark.parametrize(
    ("name", "options", "wrote"),
    [
        ("gpt2", {}, False),
        ("gpt2", {"max_new_tokens": 3}, True),
        ("transformer-translator", {"target": "猫坐着。"}, False),
        ("transformer-translator", {}, True),
    ],
)
def test_a_text_that_the_model_wrote_was_not_copied_from_the_future(name, options, wrote):
    subject = tiny.any_model(name)
    (remark,) = said(lambda: subject.run(TEXT, mask={"decoder": "full"}, **options))
    assert ("No token was seen before it was written" in remark) is wrote


def test_a_recording_warns_once_as_it_ends():
    class Causal(torch.nn.Module):
        def forward(self, x):
            return torch.nn.functional.scaled_dot_product_attention(x, x, x, is_causal=True)

    module = Causal()

    def recorded(mask):
        with ac.record(module, mask=mask):
            module(module(torch.ones(1, 2, 4, 8)))

    (remark,) = said(lambda: recorded("hide(1)"))
    assert "own & hide(1)" in remark
    assert said(lambda: recorded("own & hide(1)")) == []


@pytest.mark.parametrize("draw", [ac.plot.heatmap, ac.plot.lines, ac.plot.heads, ac.plot.steps])
@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_figure_carries_the_whole_remark(draw, language):
    def remarks(trace):
        layout = draw(trace, language=language).layout
        found = [each.text for each in layout.annotations if each.name == "remark"]
        return ["".join(each.replace("<br>", "").replace("&amp;", "&").split()) for each in found]

    trace = run(mask="hide(1)")
    assert remarks(trace) == ["".join(future_remark(trace, language).split())]
    assert remarks(run(mask="own & hide(1)")) == []


def test_captions_do_not_call_it_causal(tmp_path):
    run(mask="hide(1)").save(tmp_path / "a.trace")
    trace = ac.load_trace(tmp_path / "a.trace")
    assert how_made(trace, "en").startswith("the decoder sees the future")
    assert "own &amp; hide(1)" in summary(trace)
    for draw in (ac.plot.heatmap, ac.plot.heads):
        assert draw(trace).layout.title.text.startswith("Decoder")
        assert draw(run()).layout.title.text.startswith("Causal")
