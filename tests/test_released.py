"""Programs written against version 0.1 keep working. Add to these lists; remove nothing."""

import inspect
import pickle
from importlib import import_module

import pytest
import torch

import attn_core as ac
import tiny
from support import model

MODEL = (
    "check encode focus intervention maps mask_token max_tokens modes name output_projection "
    "radius read read_only reads_first_token run takes task tokenizer untrained_head"
)
CLASSIFIER = f"{MODEL} batches embed labels outputs outputs_from"
ATTRIBUTES = {
    "ac": "InputError Trace attend importance load load_trace masks plot",
    "ac.masks": "Mask anchor block causal dilated full hide own parse prefix window",
    "ac.masks.own": "allowed uses_query",
    "trace": "detail intervention maps model nbytes prediction save source text",
    "trace.prediction": "direction distribution label probabilities score steps text",
    "trace.prediction.steps[0]": "candidates probability token",
    "trace['cross']": "allowed by_word centres key_axis keys name queries query_axis weights",
    "trace.source": "characters_read cut labels text tokens",
    "trace.source.tokens[0]": "end kind label start typed",
    "translator": f"{MODEL} encode_target network translate",
    "classifier": f"{CLASSIFIER} calibration logits network",
    "bert": f"{CLASSIFIER} config runner",
}
ARGUMENTS = {
    "ac.load": "name tokenizer labels progress",
    "ac.load_trace": "path",
    "ac.attend": "q k v allowed weigh",
    "ac.importance": "model text method label pair",
    "ac.Trace": "model source intervention maps prediction detail",
    "ac.masks.own.allowed": "queries keys own",
    "translator.run": "text mask hard seed temperature layers mute pad_to padding target pair "
    "direction mode max_new_tokens detail",
    "type(trace.intervention)": "masks hard seed temperatures layers mute padding mode",
    "ac.plot.arithmetic": "trace query key name layer head language",
    "ac.plot.candidates": "trace language",
    "ac.plot.class_words": "model texts label language options",
    "ac.plot.confusion": "labels predictions language",
    "ac.plot.deletion": "model text label pair language",
    "ac.plot.difference": "trace baseline name layer head words language",
    "ac.plot.head_effects": "model text name language options",
    "ac.plot.heads": "trace name language",
    "ac.plot.heatmap": "trace name layer head words language",
    "ac.plot.lines": "trace name layer head words language",
    "ac.plot.norms": "model trace name layer head words language",
    "ac.plot.probabilities": "trace step",
    "ac.plot.received": "trace hard name layer head words language",
    "ac.plot.rollout": "trace name layer words language",
    "ac.plot.save": "figure path",
    "ac.plot.steps": "trace baseline language",
    "ac.plot.tensor": "trace stage name layer head language",
    "ac.plot.weights": "values queries keys allowed title language",
}


@pytest.fixture(scope="module")
def names():
    translator = model("luong-translator")
    models = {"classifier": model("bilstm-classifier"), "bert": tiny.model("bert")}
    return {"ac": ac, "translator": translator, "trace": translator.run("好")} | models


@pytest.mark.parametrize("owner", ATTRIBUTES)
def test_attributes(names, owner):
    found = eval(owner, names)
    assert [name for name in ATTRIBUTES[owner].split() if not hasattr(found, name)] == []


@pytest.mark.parametrize("function", ARGUMENTS)
def test_arguments_keep_their_names_and_order(names, function):
    released = ARGUMENTS[function].split()
    found = inspect.signature(eval(function, names)).parameters
    assert [name for name in found if name in released] == released
    for name in found.keys() - released:
        assert found[name].kind == inspect.Parameter.KEYWORD_ONLY
        assert found[name].default is not inspect.Parameter.empty


def test_import_paths():
    assert import_module("attn_core.masks") is ac.masks
    assert import_module("attn_core.plot") is ac.plot
    assert import_module("attn_core.trace").Trace is ac.Trace
    assert import_module("attn_core.attention").attend is ac.attend


def test_an_intervention_reads_as_the_keywords_that_made_it():
    options = {"mask": "causal", "hard": ["pooling"], "seed": 0, "temperature": 2, "layers": [1]}
    trace = model("transformer-classifier").run(
        "good", mute=[("encoder", 0, 3)], padding=["keys"], **options
    )
    change = pickle.loads(pickle.dumps(trace)).intervention
    assert change == trace.intervention
    assert (change.masks, change.temperatures) == ({"encoder": ac.masks.causal}, {"encoder": 2})
    assert (change.hard, change.seed, change.layers) == ({"pooling"}, 0, {1})
    assert (change.mute, change.padding, change.mode) == ({("encoder", 0, 3)}, {"keys"}, "global")
    assert [str(change.mask("encoder", layer)) for layer in (0, 1)] == ["own", "causal"]
    assert [change.temperature("encoder", layer) for layer in (0, 1)] == [1, 2]
    assert (change.reaches("encoder", 0), change.is_hard("pooling", 0)) == (False, True)
    assert (change.muted_heads("encoder", 0), change.muted_places("encoder")) == ([3], [(0, 3)])
    assert [change.masks_padding_keys(name) for name in trace.maps] == [True, False]
    assert model("bilstm-classifier").intervention(layers=[0]).changes() == ["layers: [0]"]


def test_attend_takes_another_way_to_weigh():
    q, v = torch.randn(3, 4), torch.eye(3)
    output, weights = ac.attend(q, q, v, weigh=lambda scores, allowed: scores.sigmoid())
    torch.testing.assert_close(weights, (q @ q.T / 2).sigmoid())
    torch.testing.assert_close(output, weights)
