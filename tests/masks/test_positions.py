"""Masks that name positions or cells, and masks in some heads only."""

import numpy as np
import pytest
import torch

import attn_core as ac
import tiny
from attn_core import masks
from attn_core.drawings.heatmap import heatmap
from attn_core.trace import trace_from
from attn_core.trace.slices import Masked, map_slice
from support import ENGLISH, assert_same_run, drawn, model, output

TEXT = "the food was good"


@pytest.mark.parametrize(
    ("expression", "value", "picture"),
    [
        ("queries(0, -1)", masks.queries(0, -1), "#### .... ####"),
        ("keys(1..2)", masks.keys(range(1, 3)), ".##. .##. .##."),
        ("hide(-2..-1)", masks.hide(range(-2, 0)), "##.. ##.. ##.."),
        ("anchor(-1)", masks.anchor(-1), "...# ...# ####"),
        ("keys(0, 2)", masks.keys(range(0, 4, 2)), "#.#. #.#. #.#."),
        (
            "~(queries(1) & keys(1..-1))",
            masks.parse("~(queries(1)&keys(1 .. -1))"),
            "#### #... ####",
        ),
    ],
)
def test_what_they_allow(expression, value, picture):
    assert (masks.parse(expression), str(value)) == (value, expression)
    assert drawn(value.allowed(3, 4)) == picture.split()


def test_the_end_is_each_texts_own_last_real_token():
    subject, texts = model("transformer-classifier"), ["good", ENGLISH]
    padded = subject.run("good", mask="hide(-1)", pad_to=8)
    assert drawn(padded["encoder"].allowed[0, 0])[0] == "##......"
    alone = [output(subject.run(text, mask="hide(-2..-1)")) for text in texts]
    together = subject.logits(texts, mask="hide(-2..-1)").softmax(-1)
    np.testing.assert_allclose(together, alone, atol=1e-5)


@pytest.mark.parametrize("more", [{"max_new_tokens": 4}, {"target": " bad day"}])
def test_the_end_of_a_prompt_stays_put(more):
    subject = ac.load(tiny.network("gpt2"), tokenizer=tiny.tokenizer("bytes"))
    last = len(subject.read(TEXT).ids) - 1
    ours, counted = (subject.run(TEXT, mask=f"own & hide({at})", **more) for at in (-1, last))
    assert len(ours["decoder"].keys) > last + 1
    assert ours.prediction.text == counted.prediction.text
    np.testing.assert_array_equal(ours["decoder"].weights, counted["decoder"].weights)


@pytest.mark.parametrize("name", ["transformer-translator", "luong-translator", "t5"])
def test_the_end_of_an_output_needs_a_target(name):
    subject, mask = tiny.any_model(name), {"cross": "own & ~queries(-1)"}
    with pytest.raises(ac.InputError, match="Give a target"):
        subject.run(TEXT, mask=mask)
    allowed = subject.run(TEXT, mask=mask, target="good")["cross"].allowed[0, 0]
    assert allowed.any(axis=1).tolist() == [True] * (len(allowed) - 1) + [False]
    assert not subject.run(TEXT, mask={"cross": "hide(-1)"})["cross"].weights[..., -1].any()


@pytest.mark.parametrize("convert", [np.array, torch.tensor, lambda grid: grid[None, None]])
def test_an_array_is_a_mask(convert):
    subject, cells = tiny.model("bert"), masks.window(1).allowed(6, 6)
    trace = subject.run(TEXT, mask=convert(cells))
    assert output(trace) == output(subject.run(TEXT, mask="window(1)"))
    joined = subject.run(TEXT, mask=convert(cells) & masks.causal)
    assert output(joined) == output(subject.run(TEXT, mask="window(1) & causal"))
    assert trace_from(joined.to_bytes()).intervention == joined.intervention


def test_one_row_of_an_array_holds_for_every_query():
    subject, row = model("bilstm-classifier"), np.array([True, False, True, True])
    assert output(subject.run(TEXT, mask=row)) == output(subject.run(TEXT, mask="hide(1)"))


@pytest.mark.parametrize("name", ["transformer-classifier", "bert", "gpt2", "t5"])
def test_a_cut_in_one_head_changes_only_that_heads_allowed(name):
    subject = tiny.any_model(name)
    change = {"mask": "own & ~(queries(-1) & keys(1..2))", "layers": [0], "heads": [1]}
    plain, cut = subject.run_each(TEXT, [{}, change])
    assert_same_run(plain, subject.run(TEXT))
    (main,) = cut.intervention.masks
    last = len(cut[main].queries) - 1
    differing = np.argwhere(cut[main].allowed != plain[main].allowed).tolist()
    assert differing == [[0, 1, last, 1], [0, 1, last, 2]]
    assert not (cut[main].weights * ~cut[main].allowed).any()
    shown = [map_slice(cut, main, 0, head).masked[last, 1] for head in (0, 1, None)]
    assert shown == [Masked.NO, Masked.RULE, Masked.NO]
    assert cut.intervention.changes()[1:] == ["layers: [0]", "heads: [1]"]
    opened = trace_from(cut.to_bytes())
    assert_same_run(opened, cut)
    for figure in (ac.plot.heads, ac.plot.rollout):
        assert figure(opened, main).data


def test_heads_confine_hardness_but_not_pooling():
    subject = model("transformer-classifier")
    trace = subject.run(ENGLISH, hard=True, mask={"pooling": "hide(1)"}, heads=[3])
    assert np.flatnonzero((trace["encoder"].weights.max(-1) == 1).all(axis=(0, 2))).tolist() == [3]
    assert trace["pooling"].weights[0, 0, 0, 1] == 0


def test_an_empty_row_is_zero_and_labelled():
    shown = map_slice(tiny.model("bert").run(TEXT, mask="~queries(2)"), "encoder")
    assert not shown.values[2].any()
    (label,) = heatmap(shown).layout["annotations"][2:]
    assert (label["y"], label["text"]) == (2, "no key: all 0")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mask": "keys(6)"}, "position 6. Use 0 to 5, or -1 to -6"),
        ({"mask": "hide(-7)"}, "position -7"),
        ({"mask": "queries(2..9)"}, "position 9"),
        ({"mask": "keys(3..1)"}, "Write 1..3"),
        ({"mask": "keys(-1..2)"}, "Swap its ends"),
        ({"mask": "window(1..2)"}, "whole numbers"),
        ({"mask": "causal", "heads": [4]}, "heads takes whole numbers from 0 to 3"),
        ({"mask": np.ones((5, 5), bool)}, r"\(5, 5\), and the map \(6, 6\)"),
        ({"mask": np.ones((2, 6, 6), bool)}, "one table"),
        ({"mask": torch.ones(6, 6)}, "must be bool"),
        ({"mask": np.ones((6, 6), bool), "max_new_tokens": 2}, "grows"),
    ],
)
def test_what_does_not_fit_is_refused(options, message):
    with pytest.raises(ac.InputError, match=message):
        tiny.model("gpt2").run(TEXT, **options)


def test_hiding_a_token_past_the_end_still_matches_nothing():
    subject = tiny.model("bert")
    assert output(subject.run(TEXT, mask="hide(99) | anchor(99)")) == output(subject.run(TEXT))
