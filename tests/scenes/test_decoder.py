"""The Decoder page says what the library computes, whatever the bundled weights are."""

from dataclasses import replace
from unittest import mock

import pytest

import attn_core as ac
from attn_core.intervention.edits import KEEPS
from attn_core.models.hf.language_model import LanguageModel
from attn_lab.controls.nodes import Facts
from attn_lab.pages import showing
from attn_lab.pages.decoder import sink
from attn_lab.pages.decoder.scene import VIEWS
from attn_lab.shared.store import DECODER
from attn_lab.state.session import Session
from attn_lab.strings import in_language
from reading import Shown, text_of
from support import AWKWARD, CHINESE, model

TEXT = "The book is interesting, but it is too long."


def read(**values):
    shown = Shown("decoder", **{"text": TEXT} | values)
    with in_language(shown.request.language):
        parts = dict(showing.parts_of(shown.request, Session()))
    assert isinstance(parts["facts"], Facts)
    return shown, parts["facts"].read()


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("text", ["好", AWKWARD, CHINESE * 30], ids=["short", "awkward", "long"])
def test_every_view_draws_any_text_with_wrong_settings(view, text):
    wrong = {"step": 99, "row": 999, "shift": -1, "stretch": "nan", "budget": 0}
    shown = Shown("decoder", view=view, text=text, lang="zh", **wrong)
    assert shown.figures >= 2 and "problem" not in shown.parts


def test_a_shift_changes_nothing():
    shown, facts = read(shift=200)
    assert facts["same_as_unchanged"] and facts["perplexity_ratio"] == pytest.approx(1, abs=1e-3)
    assert "the weights stay the same" in shown.text


@pytest.mark.parametrize("stretch", [0, 0.5, 4])
def test_a_stretch_has_the_librarys_perplexity_and_continuation(stretch):
    shown, facts = read(stretch=stretch, shift=3, row=4)
    decoder, options = model(DECODER), {"stretch": stretch, "shift": 3}
    assert not facts["same_as_unchanged"]
    assert facts["perplexity"] == pytest.approx(ac.perplexity(decoder, TEXT, **options), rel=1e-3)
    written = decoder.run(TEXT, max_new_tokens=8, **options).prediction.text
    assert written.strip() in text_of(shown["changed"])
    assert f"at position {4 * stretch + 3:g}" in text_of(shown["turn"])


def test_a_model_without_rotary_positions_says_so(monkeypatch):
    monkeypatch.setattr(LanguageModel, "can_turn", False)
    assert "has no rotary positions" in Shown("decoder").text


@pytest.mark.parametrize("step", [0, 3])
def test_a_step_has_the_size_of_the_real_cache(step):
    shown, facts = read(view="cache", step=step)
    steps = ac.cache_steps(model(DECODER), TEXT, step)
    assert (facts["keys"], facts["bytes"]) == (steps["keys"][step], steps["cache_bytes"][step])
    assert facts["keys_without"] == steps["keys"].sum() and facts["same"]
    assert f"{facts['bytes']:,} bytes" in text_of(shown["result"])


def test_stepping_runs_no_model():
    read(view="cache")
    with mock.patch.object(LanguageModel, "_reader", side_effect=AssertionError):
        assert read(view="cache", step=8, layer=1, head=4)[1]["finished"]


def test_each_rule_has_the_librarys_perplexity_and_holds_its_budget():
    shown, facts = read(view="budget", budget=4)
    tokens = len(model(DECODER).read(TEXT).ids)
    assert facts["dropped"] == tokens - 4
    for keep in KEEPS:
        expected = ac.perplexity(model(DECODER), TEXT, budget=4, keep=keep)
        assert facts[f"{keep}_perplexity"] == pytest.approx(expected, rel=1e-3)
        assert sum(node.tag == "s" for node in shown[f"keep-{keep}"].walk()) == tokens - 4


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_a_text_that_fits_says_so_and_a_longer_one_is_a_click_away(lang):
    shown, facts = read(view="budget", budget=30, lang=lang)
    assert (facts["dropped"], facts["best_keep"]) == (0, "none")
    assert {"en": "nothing is dropped", "zh": "什么也不用丢"}[lang] in shown.text
    longer = shown.doing(shown["longer"].attributes["action"])
    assert 40 <= read(**longer.values)[1]["tokens"] <= 60


@pytest.mark.parametrize("share", [0.1, 0.7])
def test_a_sink_is_claimed_only_where_the_weights_show_one(monkeypatch, share):
    measure = sink.measure

    def with_share(trace):
        weights = trace["decoder"].weights.copy()
        weights[..., 0] = share
        return measure(replace(trace, maps={"decoder": replace(trace["decoder"], weights=weights)}))

    monkeypatch.setattr(sink, "measure", with_share)
    shown, facts = read(view="budget")
    assert facts["first_share"] == pytest.approx(100 * share, abs=0.01)
    assert facts["sink"] == ("here it is a sink" in shown.text) == (share > 0.5)
    assert ("SmolLM2" in text_of(shown["sink"])) == (share < 0.5)


def test_a_text_that_leaves_no_room_says_why_there_is_no_next_step():
    assert "no next step" in read(view="cache", text=TEXT * 40)[0].text
    assert "no next step" not in read(view="cache")[0].text


def test_compare_masks_does_not_call_its_perplexity_an_accuracy():
    said = Shown("compare", model=DECODER, text=TEXT).text
    assert "its perplexity on test texts" in said and "test texts right" not in said
