"""The names of saved files, and the numbers in their cells."""

import re
from dataclasses import replace

import numpy as np
import pytest
from contrast import contrast
from PIL import ImageColor
from plotly.colors import sample_colorscale

import attn_core as ac
from attn_core.drawings.heatmap import heatmap
from attn_core.drawings.naming import file_name
from attn_core.drawings.standalone import standalone
from attn_core.drawings.theme import TEMPLATES
from attn_core.trace.slices import foreign_slice, map_slice
from attn_lab.controls.figures import figure
from attn_lab.server import exports
from support import AWKWARD, model


def name_of(text="The food was good.", layer=1, head=2, suffix=".png", **options):
    trace = model("transformer-classifier").run(text, **options)
    node = figure("encoder", heatmap(map_slice(trace, "encoder", layer, head)), "A map")
    return exports.saved(node, suffix, "en")["name"]


def test_a_name_says_what_the_figure_shows():
    said = "transformer-classifier_encoder-self-attention-layer-1-head-2_the-food-was-good"
    assert re.fullmatch(said + r"_mask-encoder-causal_\w{6}\.png", name_of(mask="causal"))
    assert name_of(suffix=".csv") == name_of().replace(".png", ".csv")


def test_figures_that_differ_have_different_names():
    changes = [{}, {"layer": 0}, {"head": None}, {"text": "The food was good!"}, {"pad_to": 12}]
    changes += [{"mask": "keys(1)"}, {"mask": "~keys(1)"}]
    assert len({name_of(**each) for each in changes}) == len(changes)


@pytest.mark.parametrize("text", [AWKWARD, "CON", "../..\\a:b|c?*\0\u202e", "𠮷很高" * 200, "?!"])
def test_a_name_is_safe_on_any_file_system(text):
    trace = model("transformer-classifier").run(text, mask="hide(1) & " * 40 + "full")
    name = file_name(text, replace(trace, model=text), b"")
    assert re.fullmatch(r"\w[\w-]+", name) and len(name.encode()) <= 200 and name.lower() != "con"


@pytest.mark.parametrize(("scale", "least"), [("weights", 0), ("difference", -1)])
def test_every_number_stands_out_from_its_cell(scale, least):
    values = np.linspace(least, 1, 49, dtype=np.float32).reshape(7, 7)
    sliced = replace(foreign_slice(np.eye(7), range(7), None, None), values=values)
    texts = standalone(heatmap(sliced, scale=scale)).data[0]["text"]
    stops = TEMPLATES["light"]["layout"]["colorscale"]["diverging" if least else "sequential"]
    colours = sample_colorscale(stops, np.linspace(0, 1, 49).tolist())
    for text, colour in zip(np.ravel(texts), colours, strict=True):
        ink = re.search("#\\w+", text)[0]
        assert contrast(ImageColor.getrgb(ink), ImageColor.getrgb(colour)) >= 4.5


def test_the_marks_of_local_attention_leave_the_numbers_free():
    trace = model("luong-translator").run("I like tea", target="我喜欢茶", mode="local-m")
    drawn = ac.plot.heatmap(trace, "cross")
    (marks,) = drawn.select_traces({"name": "p"})
    assert drawn.data[0].text and marks.mode == "markers"
    assert np.abs(marks.y - marks.y.round()).min() > 0.3
