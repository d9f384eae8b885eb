import pickle
import random

import pytest
import torch
from torch import nn

import attn_core as ac
import planted
import tiny
from attn_core.checks.report import say
from planted import IDS, PLANTED, TARGET, D


def checked(name, faulty, dtype=torch.float32, training=False, **more):
    case = PLANTED[name]
    module = case.module(faulty).to(dtype).train(training)
    return ac.check_masks(module, *case.inputs, **case.asked | more)


@pytest.mark.parametrize("training", [False, True], ids=["eval", "training"])
@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16], ids=str)
@pytest.mark.parametrize("name", PLANTED)
def test_a_planted_fault_is_found_and_its_sound_twin_passes(name, dtype, training):
    sound, report = (checked(name, faulty, dtype, training) for faulty in (False, True))
    assert sound.ok, sound
    found = [(problem.cause, problem.path) for problem in report.problems]
    assert found == [PLANTED[name][1:3]] and not report.ok, report
    for language in ("en", "zh"):
        assert say(f"cure.{found[0][0]}", language) in report.in_language(language)


def test_the_report_names_the_place_an_example_and_draws_the_cells():
    report = checked("off by one", True)
    (problem,) = report.problems
    assert (problem.layer, problem.key - problem.query, problem.also) == (
        0,
        1,
        ("blocks.1.attention",),
    )
    assert problem.cells.rows[:2] == ("oX.....", "ooX....") and "planted.py:" in problem.line
    assert f"position {problem.query} depends on position {problem.key}" in report
    assert (
        not report and repr(report) == str(report) and pickle.loads(pickle.dumps(report)) == report
    )
    assert report._repr_html_().count(">X</b>") == 6
    with pytest.raises(AssertionError, match="Cure: Allow tril"):
        assert report.ok, report


def test_for_a_stock_module_the_report_points_at_the_callers_code():
    layer = nn.TransformerEncoderLayer(D, 2, batch_first=True)
    report = ac.check_masks(layer, torch.randn(2, 5, D), causal=True)
    assert report.problems[0].line.startswith(f"{__file__}:")


def test_a_leak_in_one_cell_of_a_long_input_is_found():
    class OneCell(planted.Attention):
        def mix(self, q, k, v, real, n):
            allowed = planted.lower(n)
            allowed[60, 62] = True
            return nn.functional.scaled_dot_product_attention(q, k, v, allowed)

    ids = torch.arange(128)[None] % 19
    (problem,) = ac.check_masks(planted.twice(OneCell)(True), ids, causal=True).problems
    assert (problem.query, problem.key) == (60, 62)


def test_source_and_target_may_be_the_same_tensor():
    asked = {"causal": "target", "real": {"source": IDS != 0, "target": IDS != 0}}
    sound, faulty = (
        ac.check_masks(PLANTED["cross"].module(each), source=IDS, target=IDS, **asked)
        for each in (False, True)
    )
    assert sound.ok, sound
    assert [problem.cause for problem in faulty.problems] == ["missing_cross"]


def test_the_module_and_the_random_state_are_left_as_they_were():
    module = planted.Network(planted.Block(planted.OffByOne(False), nn.BatchNorm1d(D)))
    module.head.eval()
    before = {name: each.clone() for name, each in module.state_dict().items()}
    modes, states = (
        [each.training for each in module.modules()],
        (torch.get_rng_state(), random.getstate()),
    )
    report = ac.check_masks(module, IDS, causal=True, real=IDS != 0)
    assert {problem.cause for problem in report.problems} == {"norm"}
    assert all(torch.equal(each, before[name]) for name, each in module.state_dict().items())
    assert modes == [each.training for each in module.modules()]
    assert torch.equal(states[0], torch.get_rng_state()) and states[1] == random.getstate()
    assert not any(each._forward_hooks or each._forward_pre_hooks for each in module.modules())


@pytest.mark.parametrize("batch_first", [True, False])
def test_a_stock_encoder_on_vectors(batch_first):
    layer = nn.TransformerEncoderLayer(D, 2, 32, batch_first=batch_first)
    encoder = nn.TransformerEncoder(layer, 2, enable_nested_tensor=batch_first).eval()
    x = torch.randn(*(IDS if batch_first else IDS.T).shape, D)
    asked = {"causal": True, "real": IDS != 0, "batch_first": batch_first}
    assert (report := ac.check_masks(encoder, x, ~planted.lower(7), IDS == 0, **asked)).ok, report
    causes = [problem.cause for problem in ac.check_masks(encoder, x, **asked).problems]
    assert causes == ["missing_causal", "missing_padding"]


@pytest.mark.parametrize("masks", [True, False])
def test_vectors_whose_padding_is_known_only_by_being_zero(masks):
    class ByValue(planted.SmallFill):
        def forward(self, x):
            return super().forward(x, x.any(dim=-1) | (not masks))

    x = torch.randn(3, 7, D) * (IDS != 0)[..., None]
    assert ac.check_masks(ByValue(False), x, real=IDS != 0).ok == masks


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::torch.jit.TracerWarning")
def test_scripted_code_is_still_judged_by_its_behaviour():
    sound, faulty = (
        torch.jit.trace(PLANTED["no mask"].module(each).eval(), IDS) for each in (False, True)
    )
    assert "No attention call could be seen" in (report := ac.check_masks(sound, IDS, causal=True))
    assert report.ok and not ac.check_masks(faulty, IDS, causal=True).ok


@pytest.mark.parametrize("attention", ["eager", "sdpa"])
@pytest.mark.parametrize("family", ["gpt2", "llama", "bert", "bert-mlm", "distilbert"])
def test_hugging_face_models_pass_as_stock_modules(family, attention):
    module, causal = tiny.network(family), family in ("gpt2", "llama")
    module.set_attn_implementation(attention)
    report = ac.check_masks(
        module, IDS, attention_mask=(IDS != 0).long(), causal=causal, real=IDS != 0
    )
    assert report.ok and "could be seen" not in report and "Not checked" not in report, report
    if not causal:
        assert ac.check_masks(module, IDS, real=IDS != 0).problems[0].cause == "missing_padding"


@pytest.mark.real
@pytest.mark.parametrize("name", ["openai-community/gpt2", "google-bert/bert-base-uncased"])
def test_gpt2_and_bert_pass(name):
    from transformers import AutoModel

    module, ids = AutoModel.from_pretrained(name), IDS * 100
    report = ac.check_masks(
        module, ids, attention_mask=(ids != 0).long(), causal="gpt2" in name, real=ids != 0
    )
    assert report.ok, report
    assert ac.check_masks(module, ids, causal=True).ok == ("gpt2" in name)


class Stateful(nn.Module):
    count = 0

    def forward(self, x):
        self.count += 1
        return x[..., None] * 1.0 * self.count


@pytest.mark.parametrize(
    ("module", "inputs", "asked", "cause"),
    [
        ("model", [IDS], {}, "takes a torch.nn.Module or a function"),
        (Stateful, [IDS], {}, "Make one first"),
        (None, [IDS[0]], {"causal": True}, "pass x.None."),
        (None, [IDS[:, :1]], {"causal": True}, "two or more positions"),
        (None, [IDS], {"causal": "target"}, "no input 'target'"),
        (None, [IDS], {"real": TARGET != 0}, "shape .3, 7."),
        (None, [IDS], {"real": IDS}, "must be bool"),
        (None, [IDS], {"real": "yes"}, "must be bool"),
        (None, [IDS], {"real": IDS >= 0}, "no padding to check"),
        (None, [IDS], {"language": "fr"}, "en, zh"),
        (None, [IDS], {"causal": True, "output": lambda y: y[:, -1]}, "one entry for each"),
        (None, [IDS], {"causal": True, "output": lambda y: y.argmax(-1)}, "no floating-point"),
        (None, [IDS], {"causal": True, "output": lambda y: 0 * y}, "changes no output"),
        (Stateful(), [IDS], {"causal": True}, "Two passes"),
    ],
)
def test_a_check_that_could_not_fail_or_makes_no_sense_is_refused(module, inputs, asked, cause):
    with pytest.raises(ac.InputError, match=cause):
        ac.check_masks(module or PLANTED["no mask"].module(False), *inputs, **asked)


def test_the_report_says_what_was_not_asked():
    assert "Not checked: later tokens and padding" in ac.check_masks(
        PLANTED["no mask"].module(True), IDS
    )


def test_the_layer_is_counted_among_its_like():
    assert checked("one layer", True).problems[0].layer == 1


def test_a_bare_attention_with_one_tensor_three_times():
    attention, x = nn.MultiheadAttention(D, 2, batch_first=True), torch.randn(3, 7, D)
    assert ac.check_masks(attention, x, x, x, attn_mask=~planted.lower(7), causal=True).ok
    assert ac.check_masks(attention, x, x, x, causal=True).problems[0].cause == "missing_causal"
