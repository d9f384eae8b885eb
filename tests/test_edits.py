"""An intervention as a tuple of edits."""

from dataclasses import dataclass

import numpy as np
import pytest
import torch

import attn_core as ac
import tiny
from attn_core import masks
from attn_core.attention import RunState, Site
from attn_core.attention.effects import effect
from attn_core.cli import main
from attn_core.intervention import Intervention
from attn_core.intervention.edits import (
    KINDS,
    Edit,
    Hard,
    Local,
    Masking,
    Mute,
    Temperature,
    What,
    Where,
)
from attn_core.intervention.options import OPTIONS, PerMap
from support import ENGLISH, assert_same_run, model, output

ONE = frozenset([1])


@dataclass(frozen=True)
class ScaleOutput(What, acts_on="mixed"):
    factor: float


effect.register(ScaleOutput, lambda what, mixed, site: mixed * what.factor)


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
    assert len({Intervention(mask=rules), Intervention(mask=dict(reversed(rules.items())))}) == 1


@pytest.mark.parametrize("what", [Masking(masks.hide(0)), Temperature(3), Hard(1), Mute()], ids=str)
def test_an_edit_stays_in_its_row_of_the_batch_its_heads_and_its_positions(what):
    scores, real = torch.randn(2, 3, 4, 4, requires_grad=True), torch.ones(2, 4, dtype=torch.bool)
    edit = Edit(Where(heads=ONE, positions=frozenset([2])), what)
    state = RunState(Intervention(), Intervention(edits=[edit]))
    weights = Site(state, "decoder", 0, real, real).weigh(scores, None)
    assert (weights != scores.softmax(-1)).any(dim=-1).nonzero().tolist() == [[1, 1, 2]]

    state.start = 2  # the same rows, as a cached pass meets them
    later = Site(state, "decoder", 0, real, real).weigh(scores[:, :, 2:], None)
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


@pytest.mark.parametrize("stage", ["mixed", "q", None])
def test_an_edit_that_nothing_carries_out_is_an_error(stage):
    @dataclass(frozen=True)
    class Forgotten(What, acts_on=stage):
        pass

    with pytest.raises(NotImplementedError, match="Nothing carries Forgotten out"):
        run("bilstm-classifier", Edit(Where(), Forgotten()))


@pytest.mark.parametrize("named", [{}, {"acts_on": "score"}, {"acts_on": "q", "stored_as": "mute"}])
def test_a_kind_of_edit_needs_a_stage_that_exists_and_a_name_of_its_own(named):
    with pytest.raises(TypeError):
        type("Wrong", (What,), {}, **named)


def test_local_attention_in_a_model_without_it_is_refused():
    with pytest.raises(ac.InputError, match="mode cannot be 'local-p'"):
        run("transformer-translator", Edit(Where("cross"), Local("local-p")))


def test_a_declared_option_is_a_keyword_a_flag_a_caption_and_is_stored(monkeypatch, tmp_path):
    option = PerMap("scale_output", "缩放", "FACTOR", "scales heads", float, kind=ScaleOutput)
    monkeypatch.setitem(OPTIONS, option.keyword, option)
    monkeypatch.setitem(KINDS, "scale-output", ScaleOutput)
    saved = tmp_path / "a.trace"
    assert main(["explain", ENGLISH, "--scale-output", "encoder=0.5", "--out", str(saved)]) == 0
    trace = ac.load_trace(saved)
    assert trace.intervention.changes() == ["scale_output encoder: 0.5"]
    assert_same_run(trace, model("transformer-classifier").run(ENGLISH, scale_output=0.5))
    assert output(trace) != output(model("transformer-classifier").run(ENGLISH))

    monkeypatch.delitem(KINDS, "scale-output")  # as in a release from before that kind
    with pytest.raises(ac.InputError, match=r"kind 'scale-output'.*Upgrade"):
        ac.load_trace(saved)
