"""An intervention as a tuple of edits."""

from dataclasses import dataclass

import numpy as np
import pytest
import torch

import attn_core as ac
import tiny
from attn_core import masks
from attn_core.attention import Probe, Site
from attn_core.edits import Edit, Hard, Masking, Mute, Temperature, What, Where
from attn_core.effects import effect
from attn_core.intervention import Intervention
from support import ENGLISH, assert_same_run, model, output

ONE = frozenset([1])


@dataclass(frozen=True)
class ScaleOutput(What):
    acts_on = "mixed"
    factor: float


effect.register(ScaleOutput, lambda what, mixed, place: mixed * what.factor)


def run(name, *edits):
    return model(name).run_each(ENGLISH, [{"edits": edits}])[0]


def test_keywords_are_short_forms_for_edits():
    subject = model("transformer-classifier")
    edits = (
        Edit(Where("encoder", ONE), Masking(masks.causal)),
        Edit(Where("encoder", ONE), Hard(seed=4)),
        Edit(Where("encoder", ONE, frozenset([0, 2])), Mute()),
    )
    mute = [("encoder", 1, 2), ("encoder", 1, 0)]
    short = subject.run(ENGLISH, mask="causal", hard=True, seed=4, layers=[1], mute=mute)
    assert short.intervention.edits == edits
    assert_same_run(run("transformer-classifier", *edits), short)


def test_the_order_of_keywords_makes_no_difference():
    rules = {"encoder": masks.causal, "cross": masks.hide(1)}
    assert len({Intervention(rules), Intervention(dict(reversed(rules.items())))}) == 1


@pytest.mark.parametrize("what", [Masking(masks.hide(0)), Temperature(3), Hard(1), Mute()], ids=str)
def test_an_edit_stays_in_its_row_of_the_batch_its_heads_and_its_positions(what):
    scores, real = torch.randn(2, 3, 4, 4, requires_grad=True), torch.ones(2, 4, dtype=torch.bool)
    edit = Edit(Where(heads=ONE, positions=frozenset([2])), what)
    probe = Probe(Intervention(), Intervention(edits=[edit]))
    weights = Site(probe, "decoder", 0, real, real).weigh(scores, None)
    assert (weights != scores.softmax(-1)).any(dim=-1).nonzero().tolist() == [[1, 1, 2]]

    probe.start = 2  # the same rows, as a cached pass meets them
    later = Site(probe, "decoder", 0, real, real).weigh(scores[:, :, 2:], None)
    torch.testing.assert_close(later, weights[:, :, 2:])
    weights.square().sum().backward()
    assert scores.grad.isfinite().all()


def test_a_mask_in_one_head_changes_only_that_heads_allowed():
    edit = Edit(Where("encoder", ONE, ONE), Masking(masks.causal))
    allowed = run("transformer-classifier", edit)["encoder"].allowed
    assert np.argwhere(~allowed.all(axis=(2, 3))).tolist() == [[1, 1]]


@pytest.mark.parametrize(
    ("name", "place"),
    [
        ("transformer-classifier", ("encoder", 1, 1)),
        ("luong-translator", ("cross", 0, 0)),
        ("gpt2", ("decoder", 1, 1)),
    ],
)
def test_a_new_kind_of_edit_needs_only_its_value_and_its_effect(name, place):
    subject, (map_name, layer, head) = tiny.any_model(name), place
    edit = Edit(Where(map_name, frozenset([layer]), frozenset([head])), ScaleOutput(0))
    plain, scaled, muted = subject.run_each(ENGLISH, [{}, {"edits": [edit]}, {"mute": [place]}])
    assert output(scaled) == pytest.approx(output(muted), abs=1e-5)
    assert output(scaled) != output(plain)
    assert "ScaleOutput(factor=0)" in scaled.intervention.changes()[0]
    with pytest.raises(ac.InputError, match="cannot hold"):
        scaled.to_bytes()


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ("causal", "list of Edit"),
        (Edit(Where("cross"), Mute()), "no map 'cross'"),
        (Edit(Where(layers=ONE), Mute()), "layers takes"),
        (Edit(Where("pooling", heads=ONE), Mute()), "heads takes"),
    ],
)
def test_an_edit_that_fits_nowhere_is_refused(edit, message):
    with pytest.raises(ac.InputError, match=message):
        run("bilstm-classifier", edit)
