"""Panels, the tinted sentence and the grid of heads, and how figures are prepared for paper."""

import itertools
import re

import numpy as np
import pandas as pd
import pytest
from PIL import ImageColor
from plotly.colors import sample_colorscale, unlabel_rgb

import attn_core as ac
from attn_core import plot
from attn_core.drawings import ink, paper
from attn_core.drawings.heatmap import heatmap
from attn_core.drawings.vector import vectorised
from attn_core.trace.slices import map_slice
from attn_lab.controls import maps
from attn_lab.controls.figures import figure
from attn_lab.server import exports
from support import CHINESE, model, shown

MODEL, TEXT = model("transformer-classifier"), "The food was not good."
PLAIN, CAUSAL = MODEL.run(TEXT), MODEL.run(TEXT, mask="causal")
MARKED = MODEL.run(TEXT, top_k=2, boost={"keys(2)": 3})


def notes(drawn, name):
    found = (each.text for each in drawn.layout.annotations if each.name == name)
    return [shown(text.replace("<br>", " ")) for text in found]


def test_panels_share_a_scale_and_keep_their_marks(tmp_path):
    traces = [PLAIN, CAUSAL, MARKED, model("bilstm-classifier").run("好")]
    drawn = plot.panels(traces)
    cells = [each for each in drawn.select_traces({"type": "heatmap"}) if each.coloraxis]
    assert {each.coloraxis for each in cells} == {"coloraxis"}
    for each, trace, heading, letter in zip(
        cells, traces, notes(drawn, "heading"), "abcd", strict=True
    ):
        np.testing.assert_array_equal(each.z, plot.heatmap(trace).data[0].z)
        assert heading.startswith(f"({letter}) {trace.model}") and str(trace.prediction) in heading
    (outline,) = drawn.select_shapes({"type": "rect"})
    (rings,) = drawn.select_traces({"name": "zero"})
    assert outline.xref == rings.xaxis == cells[2].xaxis and outline.x0 == 1.5
    assert re.search("Hatched: masked.*raised.*exactly 0", notes(drawn, "keys")[0])

    plot.save(plot.panels({"mine": PLAIN, "x": CAUSAL}, difference=True), tmp_path / "a.csv")
    first, second = (rows for _, rows in pd.read_csv(tmp_path / "a.csv").groupby("panel"))
    weights = [each["encoder"].weights[-1].mean(axis=0).ravel() for each in (PLAIN, CAUSAL)]
    assert set(first["title"]) == {"mine"} and first["change"].isna().all()
    np.testing.assert_allclose(first["weight"], weights[0], atol=1e-6)
    np.testing.assert_allclose(second["change"], weights[1] - weights[0], atol=1e-6)


@pytest.mark.parametrize("unit", ["word", "sentence"])
def test_a_sentence_wraps_and_loses_no_character(unit):
    text = f"{CHINESE} Not <b>good</b> & very slow.\n" * 3
    drawn = plot.importance(ac.importance(MODEL, text, unit=unit).sort_values("score"))
    narrow = drawn._laid_out(width=340)
    words, boxes = narrow.data[0], narrow.layout["shapes"]
    assert not any("<" in each for each in words["text"])
    assert "".join("".join(map(shown, words["text"])).split()) == "".join(text.split())
    assert narrow.layout["width"] <= 360 and max(words["y"]) > max(drawn.data[0].y) > 1
    for one, other in itertools.pairwise(boxes):
        assert one["x1"] < other["x0"] or one["y1"] < other["y0"]


def test_signed_scores_get_two_colours_and_a_legend():
    frame = ac.importance(MODEL, "good bad").assign(score=[0.2, -0.2])
    drawn = plot.importance(frame)
    up, down = (ImageColor.getrgb(each.fillcolor) for each in drawn.layout.shapes)
    assert up[2] > up[0] and down[0] > down[2] and "speaks against" in notes(drawn, "keys")[0]
    assert notes(plot.importance(ac.importance(MODEL, "good bad", "attention")), "keys") == []


def test_a_grid_puts_each_number_at_its_head():
    frame = pd.DataFrame({"layer": [1, 0], "head": [0, 2], "gain": [-3, 1], "other": "x"})
    drawn = plot.head_grid(frame, value="gain")
    np.testing.assert_array_equal(drawn.data[0].z, [[np.nan, np.nan, 1], [-3, np.nan, np.nan]])
    assert (drawn.layout.coloraxis.cmin, drawn.layout.coloraxis.cmax) == (-3, 3)
    drawn = plot.head_grid([[1, 2, 3], [4, 5, 6]], title="<i>")
    assert drawn.data[0].z[1, 0] == 4 and drawn.layout.title.text == "&lt;i&gt;"


def test_shapes_have_the_colours_of_the_cells_and_only_masked_ones_are_hatched():
    drawn = plot.heatmap(CAUSAL, head=1)._laid_out()
    z, vector = drawn.data[0]["z"], vectorised(drawn)
    assert {each.type for each in vector.plotly().data} == {"scatter"}
    *cells, hatching, _ = vector.layout["shapes"]
    scale, painted = ink.stops(drawn.layout["coloraxis"]), np.zeros(z.shape, bool)
    scale = [[at, f"rgb{ImageColor.getrgb(name)}"] for at, name in scale]
    for shape in cells:
        for corner in re.findall(r"M([^,]+),([^H]+)", shape["path"]):
            column, row = (round(float(each) + 0.5) for each in corner)
            (expected,) = sample_colorscale(scale, [float(z[row, column])])
            painted[row, column] = True
            assert ImageColor.getrgb(shape["fillcolor"]) == pytest.approx(
                unlabel_rgb(expected), abs=1
            )
    ends = np.array(re.findall(r"-?[\d.]+", hatching["path"]), float).reshape(-1, 2, 2)
    long = np.abs(ends[:, 0] - ends[:, 1]).max(axis=1) > 0.01
    hatched = {(row, column) for column, row in ends[long].mean(axis=1).round().tolist()}
    assert (painted == np.tri(len(z))).all() and hatched == set(map(tuple, np.argwhere(~painted)))


@pytest.mark.parametrize(
    ("tokens", "width", "said"),
    [(25, 8, []), (40, 8, ["At 8 cm"]), (70, 16, []), (201, 50, ["This figure has 40,401 cells"])],
)
def test_what_paper_cannot_show_is_said(tokens, width, said):
    whole = plot.weights(np.eye(tokens), ["word"] * tokens)
    drawn = whole._laid_out(width=paper.layout_width(width))
    cautions = [str(each).partition(", ")[0] for each in paper.cautions(drawn, ".pdf", width)]
    assert cautions == said and (vectorised(drawn) is drawn) == (tokens > 200)


def test_a_page_explains_marks_and_its_saved_difference_names_the_baseline():
    slices = [map_slice(each, "encoder") for each in (MARKED, CAUSAL)]
    legend = str(maps.legend(slices).content.drawing.layout)
    assert "raised" in legend and "exactly 0" in legend and "lowered" not in legend
    node = figure("a", heatmap(slices[0].minus(slices[1]), scale="difference"), "A map")
    saved = exports.saved(node, "16.svg", "en")["figure"]
    assert re.search("Baseline: transformer-classifier .{1,8} mask encoder: causal", saved)
    assert "panel 1" not in saved


def test_a_server_without_chrome_says_so(tmp_path, monkeypatch):
    monkeypatch.setenv("BROWSER_PATH", str(tmp_path / "none"))
    node = figure("a", heatmap(map_slice(PLAIN, "encoder")), "A map")
    answer = exports.saved(node, "8.pdf", "en")
    assert list(answer) == ["notes"] and "Chromium" in answer["notes"]["zh"]
