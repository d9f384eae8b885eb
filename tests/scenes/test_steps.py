"""Step by step: its diagram, and its formulas against the run's own numbers."""

import base64
from xml.etree import ElementTree

import numpy as np
import pytest
import torch
from torch.nn import functional as F

from attn_lab import exports
from attn_lab.models import Models
from attn_lab.scenes.steps.paths import PATHS
from attn_lab.state.request import Request
from reading import Shown, text_of
from support import AWKWARD, CHINESE, ENGLISH, model, softmax

STAGES = {name: path.stages(Models(Request("steps"))) for name, path in PATHS.items()}


@pytest.mark.parametrize(
    ("path", "stage"),
    [(name, stage) for name, stages in STAGES.items() for stage in stages],
    ids=lambda each: getattr(each, "name", each),
)
def test_every_stage_shows_its_formula_shapes_and_values(path, stage):
    shown = Shown("steps", path=path, stage=stage.name, layer=1, text=CHINESE)
    assert shown.parts["formula"] == stage.formula
    assert shown.text.count("shape (") == len(stage.values) <= shown.figures
    box = shown[f"box-{PATHS[path].map_name}-{stage.name}"]
    assert box.attributes["aria-pressed"] == "true"


@pytest.mark.parametrize("path", ["encoder", "source", "decoder", "cross"])
def test_the_formulas_hold_for_the_values_that_are_shown_beside_them(path):
    name, map_name = PATHS[path]
    trace, block = model(name).run(ENGLISH, detail=True), model(name).block(map_name)
    seen = {key[2]: values for key, values in trace.detail.items() if key[:2] == (map_name, 0)}
    weights, allowed = trace[map_name].weights[0], trace[map_name].allowed[0]

    def same(one, other):
        np.testing.assert_allclose(one, other, atol=2e-3)

    def normalises(given, result):
        """Whether one of the network's LayerNorms makes the one of the other."""
        norms = [m for m in model(name).network.modules() if isinstance(m, torch.nn.LayerNorm)]
        made = (
            F.layer_norm(torch.tensor(given), m.normalized_shape, m.weight, m.bias, m.eps)
            for m in norms
        )
        return any(np.allclose(each.detach(), result, atol=2e-3) for each in made)

    same(seen["scores"], seen["q"] @ seen["k"].swapaxes(1, 2) / np.sqrt(seen["q"].shape[-1]))
    same(weights, softmax(np.where(allowed, seen["scores"], -np.inf)))
    same(seen["mixed"], weights @ seen["v"])
    same(seen["joined"], np.concatenate(seen["mixed"], axis=-1))
    assert not block.pre_norm and normalises(seen["stream"] + seen["projected"], seen["added"])
    if map_name != "cross":
        same(seen["summed"], seen["tokens"] + seen["positions"])
        assert normalises(seen["summed"], seen["stream"])
    assert seen["stream"].shape[1] == block.width
    assert (seen["hidden"].shape[1] if "hidden" in seen else None) == block.hidden


def test_the_diagram_has_the_sentences_shapes():
    trace = model("transformer-classifier").run(ENGLISH, detail=True)
    count, width = len(trace.source) + 2, trace.detail["encoder", 0, "q"].shape[-1]
    shown = Shown("steps", text=ENGLISH)
    assert text_of(shown["box-encoder-scores"]).endswith(f"{count} × {count}")
    assert text_of(shown["box-encoder-mix"]).endswith(f"{count} × {width}")
    assert text_of(shown["box-encoder-class"]).endswith("3")


def test_a_translators_diagram_leads_to_all_three_maps():
    shown = Shown("steps", path="decoder")
    assert shown["box-encoder-qkv"].attributes["action"]["put"]["path"] == "source"
    assert shown["box-cross-qkv"].attributes["action"]["put"]["path"] == "cross"


def test_a_followed_token_names_whom_it_reads():
    attention = model("transformer-classifier").run(ENGLISH)["encoder"]
    row = attention.weights[1, 2, 4]
    said = f"takes most from “{attention.keys[row.argmax()]}” {row.max():.0%}"
    assert said in Shown("steps", text=ENGLISH, layer=1, head=2, follow="source.4").text
    assert "takes most" not in Shown("steps", text=ENGLISH, follow="source.400").text


@pytest.mark.parametrize("path", PATHS)
def test_the_diagram_saves_as_an_svg_in_which_text_stays_text(path):
    diagram = Shown("steps", path=path, text="<b> \x07 " + AWKWARD)["diagram"]
    svg = ElementTree.fromstring(base64.b64decode(exports.saved(diagram, ".svg", "en")["content"]))
    tags = {each.tag.removeprefix("{http://www.w3.org/2000/svg}") for each in svg.iter()}
    assert tags == {"svg", "title", "rect", "g", "text", "image", "polyline", "polygon"}
    assert "<" in "".join(svg.itertext())
