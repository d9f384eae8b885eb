import threading

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn import functional as F

import attn_core as ac
import planted
import tiny
from attn_core.checks.running import tensors_in
from attn_lab.state.session import Session
from planted import IDS, PLANTED, TARGET, D, H
from reading import Shown
from support import drawn

WORDS = list("abcdefg")
SHOWING = ["off by one", "after the softmax", "wrong axis", "flipped", "-1e-9", "not assigned"]
SHOWING += ["multiplied", "queries masked", "inverted, stock", "one query"]


def sound(name):
    return PLANTED[name].module(False).eval()


def recorded(module, *inputs, **options):
    with ac.record(module, **options) as run:
        return run, module(*inputs or [IDS])


@pytest.mark.parametrize("changes", [{}, {"mask": "own & hide(1)"}], ids=["plain", "masked"])
@pytest.mark.parametrize("name", SHOWING)
def test_the_weights_are_those_that_the_module_used(name, changes):
    run, _ = recorded(module := sound(name), **changes)
    own = [each.used for each in module.modules() if hasattr(each, "used")]
    assert len(run.calls) == len(own)
    for call, used in zip(run.calls, own, strict=True):
        assert call.weights.shape == ((3, 1, 1, 7) if name == "one query" else (3, H, 7, 7))
        assert call.allowed.shape == call.weights.shape and not call.weights[~call.allowed].any()
        assert call.weights[..., 1].any() != bool(changes)
        if not (changes and name == "flipped"):  # there, only a transposed copy is mixed
            np.testing.assert_allclose(call.weights.ravel(), used.detach().ravel(), atol=1e-5)


@pytest.mark.parametrize("training", [False, True])
@pytest.mark.parametrize("name", PLANTED)
def test_outputs_and_gradients_are_unchanged(name, training):
    def results(module):
        torch.manual_seed(1)
        output = next(tensors_in(module(*PLANTED[name].inputs)))
        (output.square() * torch.arange(output.shape[-1])).sum().backward()
        return [output, *(each.grad for each in module.parameters()), torch.rand(1)]

    plain = results(sound(name).train(training))
    with ac.record(module := sound(name).train(training)):
        watched = results(module)
    assert all(map(torch.equal, plain, watched))


@pytest.mark.parametrize("name", PLANTED)
def test_a_mask_that_changes_nothing_goes_through_the_site_to_the_same_output(name):
    module, inputs = sound(name), PLANTED[name].inputs
    _, through = recorded(module, *inputs, mask="own & hide(99)")
    torch.testing.assert_close(
        next(tensors_in(through)), next(tensors_in(module(*inputs))), atol=1e-5, rtol=0
    )


@pytest.mark.parametrize(
    "options", [{}, {"is_causal": True}, {"scale": 0.1, "attn_mask": "bias"}, {"attn_mask": "bool"}]
)
@pytest.mark.parametrize(
    ("queries", "groups"), [((2, 4, 5), 4), ((2, 4, 5), 2), ((2, 4, 3), 4), ((4, 5), 4)]
)
def test_fused_attention_mixes_its_values_by_the_recorded_weights(queries, groups, options):
    class Fused(nn.Module):
        def forward(self, *inputs):
            return F.scaled_dot_product_attention(*inputs, **options, enable_gqa=groups < 4)

    if "attn_mask" in options:
        bias = torch.randn(4, queries[-1], 5).masked_fill(
            torch.rand(queries[-1], 5) < 0.4, -torch.inf
        )
        bias[:, 1] = -torch.inf
        options = options | {"attn_mask": bias if options["attn_mask"] == "bias" else bias > -1e9}
    keys = (*queries[:-2], groups, 5)
    run, output = recorded(
        Fused(), torch.randn(*queries, 8), torch.randn(*keys, 8), torch.eye(5).expand(*keys, 5)
    )
    np.testing.assert_allclose(run.calls[0].weights.reshape(output.shape), output, atol=1e-5)


@pytest.mark.filterwarnings("ignore:.*nested tensors")
@pytest.mark.parametrize("norm", [None, nn.LayerNorm(D)])
def test_torchs_encoder_is_recorded_on_its_fast_path_too(norm):
    encoder = nn.TransformerEncoder(
        nn.TransformerEncoderLayer(D, H, 32, batch_first=True), 2, norm
    ).eval()
    x = torch.randn(3, 7, D)
    with torch.no_grad():
        run, output = recorded(encoder, x, None, IDS == 0)
        torch.testing.assert_close(output, encoder(x, None, IDS == 0), atol=1e-5, rtol=0)
        _, weights = encoder.layers[0].self_attn(x, x, x, IDS == 0, average_attn_weights=False)
    assert [call.name for call in run.calls] == ["layers.0.self_attn", "layers.1.self_attn"]
    np.testing.assert_allclose(run.calls[0].weights, weights, atol=1e-5)


@pytest.mark.parametrize("attention", ["eager", "sdpa"])
@pytest.mark.parametrize("family", ["bert", "gpt2", "llama"])
def test_hugging_face_models_give_the_weights_that_they_report(family, attention):
    module = tiny.network(family)
    expected = module(IDS, attention_mask=IDS != 0, output_attentions=True).attentions
    module.set_attn_implementation(attention)
    with ac.record(module) as run:
        module(IDS, attention_mask=IDS != 0)
    np.testing.assert_allclose(
        [call.weights for call in run.calls], torch.stack(expected).detach(), atol=1e-5
    )


def test_a_mask_holds_while_a_model_writes_with_its_cache():
    module, options = (
        tiny.network("gpt2"),
        {"max_new_tokens": 4, "min_new_tokens": 4, "do_sample": False},
    )
    with ac.record(module, mask="own & window(1)") as run:
        module.generate(IDS[:1], **options)
    assert drawn(run.calls[-1].allowed[0, 0]) == ["........##"] and run.calls[-1].map == "decoder"


@pytest.mark.parametrize(
    ("name", "mask"),
    [("no mask", "full"), ("not assigned", "full"), ("off by one", "causal | window(1)")],
)
def test_a_mask_replaces_the_modules_own_rule(name, mask):
    _, output = recorded(sound(name), mask=mask)
    torch.testing.assert_close(output, PLANTED[name].module(True).eval()(IDS), atol=1e-6, rtol=0)


def test_padding_stays_masked_and_a_change_can_be_confined():
    run, _ = recorded(
        sound("-1e-9"), mask="causal", layers=[1], heads=[0], mute=[("encoder", 0, 1)]
    )
    first, second = run.calls
    assert drawn(second.allowed[1, 0])[::3] == ["#......", "####...", "####..."]
    assert drawn(second.allowed[1, 1])[0] == "####..."
    assert first.weights[:, 0].any() and not first.weights[:, 1].any()


def test_it_trains_under_a_mask_and_each_pass_counts_its_layers_anew():
    module = sound("inverted, stock").train()
    with ac.record(module, mask="own & hide(2)", layers=[0], last=3) as run:
        for _ in range(3):
            module(IDS).square().sum().backward()
    assert [(call.layer, call.weights[..., 2].any()) for call in run.calls] == [
        (1, True),
        (0, False),
        (1, True),
    ]
    assert all(each.grad.isfinite().all() for each in module.parameters())


def test_a_trace_is_an_ordinary_one(tmp_path):
    run, _ = recorded(sound("cross"), IDS, TARGET, mask={"cross": "own & hide(0)"})
    trace = run.trace(TARGET[1], WORDS, item=1)
    assert {name: each.weights.shape for name, each in trace.maps.items()} == {
        "encoder": (2, H, 7, 7),
        "decoder": (2, H, 5, 5),
        "cross": (2, H, 5, 7),
    }
    assert drawn(trace["cross"].allowed[0, 0])[0] == ".###..." and trace["cross"].queries[1] == "7"
    assert ac.plot.heatmap(trace, "cross").data and ac.plot.rollout(trace).data
    session = Session()
    session.keep("mine.trace", trace.to_bytes())
    assert all(Shown("trace", session, map=name, unit="words").figures >= 2 for name in trace.maps)


def test_a_recurrent_decoders_steps_become_the_rows_of_one_map():
    class Looping(nn.Module):
        def forward(self, states, queries):
            weights = [(states @ query[..., None]).squeeze(2).softmax(1) for query in queries]
            return torch.stack(weights, 1), [
                torch.bmm(each.unsqueeze(1), states) for each in weights
            ]

    run, (weights, _) = recorded(Looping(), torch.randn(2, 7, D), torch.randn(3, 2, D))
    np.testing.assert_allclose(run.trace(list("xyz"), WORDS)["cross"].weights[0, 0], weights[0])
    assert recorded(sound("one query"))[0].trace(WORDS)["pooling"].keys == WORDS


def test_maps_and_only_go_by_path():
    run, _ = recorded(
        sound("one layer"), maps={"*.2": "cross"}, only=["blocks.0", "blocks.2.attention"]
    )
    assert [(call.name[:8], call.map, call.layer) for call in run.calls] == [
        ("blocks.0", "decoder", 0),
        ("blocks.2", "cross", 0),
    ]


def test_other_threads_and_other_modules_are_not_touched_even_after_an_error():
    module, other, found = sound("mean"), sound("no mask"), []
    plain, others = module(IDS, IDS == 0)["pooled"], other(IDS)
    with pytest.raises(IndexError), ac.record(module, mask="window(0)") as run:
        thread = threading.Thread(target=lambda: found.append(module(IDS, IDS == 0)["pooled"]))
        thread.start()
        thread.join()
        assert torch.equal(other(IDS), others)
        module(IDS + 99, IDS == 0)
    assert (
        run.calls == []
        and torch.equal(found[0], plain)
        and torch.equal(module(IDS, IDS == 0)["pooled"], plain)
    )
    assert not torch.overrides.has_torch_function((IDS,)) and not module.encoder._forward_hooks


class Classifier(nn.Module):
    def __init__(self):
        super().__init__()
        self.embedding = nn.Embedding(20, D)

    def forward(self, ids):
        probabilities = (self.embedding(ids) @ self.embedding.weight.T).softmax(-1)
        return probabilities @ self.embedding.weight, (probabilities * probabilities.log()).sum(-1)


@torch.library.custom_op("tests::flash_attention", mutates_args=())
def kernel(x: torch.Tensor) -> torch.Tensor:
    return x.clone()


class Foreign(planted.Network):
    def forward(self, ids):
        return kernel(super().forward(ids).detach())


class ScaledLate(planted.Attention):
    def mix(self, q, k, v, real, n):
        return ((q @ k.mT).masked_fill(~planted.lower(n), -1e9) / 4).softmax(-1) @ v


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::torch.jit.TracerWarning")
@pytest.mark.parametrize(
    ("build", "options", "cause"),
    [
        (lambda _: Classifier(), {}, "No attention was seen in Classifier"),
        (lambda module: torch.jit.trace(module, IDS), {}, "TorchScript"),
        (lambda module: Foreign(*module.blocks), {}, "flash_attention"),
        (lambda _: planted.twice(ScaledLate)(False), {"mask": "full"}, "Begin the mask with own"),
        (
            lambda _: PLANTED["wrong axis"].module(True),
            {"mask": "own"},
            "does not run over the keys",
        ),
        (None, {"mask": "windw(2)"}, "Did you mean window"),
        (None, {"mask": "keys(9)"}, "keys.9."),
        (None, {"mask": {"cross": "own"}}, "no map 'cross'"),
        (None, {"mask": "own", "layers": [2]}, "from 0 to 1"),
        (None, {"mute": [("decoder", 0, 5)]}, "from 0 to 1"),
        (None, {"only": "block.0"}, "No path"),
        (None, {"only": "head"}, "no attention call under head"),
        (None, {"maps": {"blocks.0": "self"}}, "Use: encoder"),
    ],
)
def test_what_cannot_be_seen_or_done_gets_a_message(build, options, cause):
    module = sound("no mask")
    with pytest.raises(ac.InputError, match=cause):
        recorded(build(module) if build else module, **options)


def test_the_memory_limit_and_wrong_labels():
    with pytest.raises(ac.InputError, match="would pass 1 MB"):
        recorded(sound("no mask"), IDS.repeat(1, 40), max_megabytes=1)
    run, _ = recorded(sound("no mask"))
    for labels, item, cause in (
        (WORDS[:3], 0, "has 7 queries"),
        ("abcdefg", 0, "a list"),
        (WORDS, 3, "item"),
    ):
        with pytest.raises(ac.InputError, match=cause):
            run.trace(labels, item=item)


def test_operands_by_keyword_or_in_a_list_and_a_mask_by_assignment():
    class Unusual(planted.Attention):
        def mix(self, q, k, v, real, n):
            scores = q @ k.mT
            scores[..., ~planted.lower(n)] = -1e9
            v = torch.matmul(input=torch.softmax(input=scores, dim=-1), other=v)
            return torch.einsum("bhij,bhjd->bhid", [scores.softmax(-1), v])

    first, second = recorded(
        planted.Network(planted.Block(Unusual(False))), mask="full", layers=[0]
    )[0].calls
    assert first.allowed.all() and drawn(second.allowed[0, 0])[1] == "##....."
