"""The classifier in one file gives what the product gives."""

import runpy
import sys

import numpy as np
import pytest
import torch

import attn_core as ac
from attn_core import annotated
from support import AWKWARD, CHINESE, ENGLISH, model


@pytest.mark.parametrize("text", [ENGLISH, CHINESE, AWKWARD, " 這個 APP，ＯＫ ☃", ENGLISH * 20])
@pytest.mark.parametrize("mask", ["full", "causal", "causal & hide(0)"])
def test_its_maps_and_prediction_are_the_products(text, mask):
    trace = model("transformer-classifier", neutral=True).run(text, mask=mask)
    ids = annotated.tokenize(text)
    allowed = None if mask == "full" else ac.masks.parse(mask).allowed(len(ids), len(ids))
    probabilities, maps = annotated.classify(
        ids, allowed if allowed is None else torch.tensor(allowed)
    )
    assert probabilities == pytest.approx(trace.prediction.probabilities, abs=1e-5)
    np.testing.assert_allclose(maps, trace["encoder"].weights, atol=1e-4)


@pytest.mark.filterwarnings("ignore:.*found in sys.modules")
def test_it_runs_as_a_program(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["annotated", "I like tea."])
    runpy.run_module("attn_core.annotated", run_name="__main__")
    verdict, _, *rows = capsys.readouterr().out.splitlines()
    trace = model("transformer-classifier", neutral=True).run("I like tea.")
    assert f"positive {trace.prediction.probabilities['positive']:.1%}" in verdict
    assert len(rows) == len(trace.source)
