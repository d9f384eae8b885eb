import csv
import json
import re
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
import torch

import attn_core as ac
import seeing
from attn_core import plot
from attn_core.drawings.ticks import ems
from support import AWKWARD, CHINESE, model, shown

CLASSIFIER, TRANSLATOR = model("transformer-classifier"), model("transformer-translator")
READ = CLASSIFIER.run(CHINESE, detail=True)
CAUSAL = CLASSIFIER.run(CHINESE, mask="causal")
WRITTEN = TRANSLATOR.run("谢谢。", detail=True)

CHANGE = {"temperature": 2.0}  # of every run below
WARM = CLASSIFIER.run(CHINESE, detail=True, **CHANGE)
REWRITTEN = TRANSLATOR.run("谢谢。", target=WRITTEN.prediction.text, **CHANGE)
SEEN = replace(seeing.model("vit").run(seeing.noise(), **CHANGE), model="transformer-seeing")

CALLS = {
    "arithmetic": lambda: (WARM, 1, 2),
    "candidates": lambda: (REWRITTEN,),
    "class_words": lambda: (CLASSIFIER, ["bad food", "good"], "negative"),
    "confusion": lambda: ("aab", "abb"),
    "deletion": lambda: (CLASSIFIER, "not good"),
    "difference": lambda: (WARM, CAUSAL),
    "knockout": lambda: (ac.knockout(CLASSIFIER, "good", keys=1, **CHANGE),),
    "link_effects": lambda: (ac.link_effects(CLASSIFIER, "good", **CHANGE),),
    "head_effects": lambda: (ac.head_effects(TRANSLATOR, "谢谢。", map="cross", **CHANGE),),
    "head_grid": lambda: (ac.head_changes(model("transformer-classifier"), CLASSIFIER, "good"),),
    "heads": lambda: (WARM,),
    "heatmap": lambda: (REWRITTEN, "cross", 0, 1),
    "importance": lambda: (ac.importance(CLASSIFIER, "not good", **CHANGE),),
    "intervals": lambda: (COMPARED,),
    "lines": lambda: (WARM,),
    "norms": lambda: (CLASSIFIER, WARM),
    "overlay": lambda: (SEEN,),
    "panels": lambda: ({"one": WARM, "two": CAUSAL},),
    "probabilities": lambda: (REWRITTEN, 0),
    "received": lambda: (WARM, CAUSAL),
    "rollout": lambda: (WARM,),
    "steps": lambda: (REWRITTEN, WRITTEN),
    "tensor": lambda: (WARM, "q"),
    "weights": lambda: ([[1.0]], ["a"]),
}
KEYWORDS = {
    "class_words": CHANGE,
    "confusion": {"model": CLASSIFIER.name},
    "weights": {"title": CLASSIFIER.name},
}
COMPARED = ac.compare(
    {CLASSIFIER.name: CLASSIFIER}, {"own": {}, "even": {"even": True}}, ["good", "bad"], [1, 0]
)
# What a figure must say in place of CHANGE, or besides it.
UNCHANGED = {"deletion": ["no intervention"], "confusion": [], "weights": []}
UNCHANGED |= {"intervals": ["baseline: own"], "head_grid": ["Baseline: transformer-classifier"]}
SECOND_RUN = dict.fromkeys(("difference", "panels", "received"), "mask encoder: causal")
SECOND_RUN |= {"steps": "Baseline: transformer-translator no intervention"}
IN_CHINESE = {
    "temperature encoder: 2": "编码器温度：2",
    "mask encoder: causal": "编码器掩码：causal",
    "no intervention": "无干预",
    "baseline: ": "基线：",
    "Baseline: ": "基线：",
}


def heading_lines(layout):
    headings = [
        each["text"] for each in layout.get("annotations", ()) if each.get("name") == "heading"
    ]
    texts = [layout["title"].get("subtitle", {}).get("text", ""), *headings]
    return [shown(line) for text in texts for line in text.split("<br>")]


@pytest.mark.parametrize("name", sorted(set(plot.__all__) - {"save"}))
def test_every_figure_names_its_run_in_its_language_and_at_any_width(name):
    given, wanted = CALLS[name](), UNCHANGED.get(name, ["temperature encoder: 2"])
    wanted = [*wanted, SECOND_RUN.get(name, ""), "transformer-"]
    for language, width in (("en", None), ("en", 300), ("zh", 300)):
        figure = getattr(plot, name)(*given, **KEYWORDS.get(name, {}), language=language)
        layout = figure._laid_out(width=width).layout
        title, lines = shown(layout["title"]["text"]).split("<br>"), heading_lines(layout)
        assert layout["title"]["font"]["size"] == 16  # it has a title above those lines
        for size, each in ((16, title), (12, lines)):
            assert size * max(map(ems, each)) <= layout["width"] and "…" not in "".join(each)
        said = re.sub(r"[\s·]", "", "".join(title + lines))
        for words in wanted:
            for english, chinese in IN_CHINESE.items() if language == "zh" else ():
                words = words.replace(english, chinese)
            assert words.replace(" ", "") in said
        if language == "zh":
            names = r"transformer-\w+|causal|own|keys|hide|rollout|one|two|good|not"
            assert not re.findall("[A-Za-z]{3,}", re.sub(names, "", " ".join(title + lines)))


@pytest.mark.parametrize("name", sorted(set(plot.__all__) - {"save"}))
def test_every_call_gives_a_figure_and_its_numbers(name, tmp_path):
    figure = getattr(plot, name)(*CALLS[name]())
    assert isinstance(figure, go.Figure) and figure.layout.width >= 480
    if name == "heads":
        with pytest.raises(ac.InputError, match=r"\.pdf, \.svg, \.png, \.html\.$"):
            plot.save(figure, tmp_path / "a.csv")
        return
    plot.save(figure, tmp_path / "a.csv")
    header, *rows = csv.reader((tmp_path / "a.csv").read_text(encoding="utf-8-sig").splitlines())
    assert rows and {len(row) for row in rows} == {len(header)}


def test_the_numbers_are_the_weights_by_position(tmp_path):
    trace = CLASSIFIER.run("good good =", mask="causal")
    figure = plot.heatmap(trace, layer=2, head=3)
    assert figure.layout.title.text == "Encoder self-attention · layer 2 · head 3"
    assert "causal" in figure.layout.title.subtitle.text
    plot.save(figure, tmp_path / "a.csv")
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [row["key"] for row in rows[:5]] == ["[start]", "good", "good", "'=", "[end]"]
    for row in rows:
        query, key = int(row["query_position"]), int(row["key_position"])
        assert np.float32(row["weight"]) == trace["encoder"].weights[2, 3, query, key]
        assert row["allowed"] == str(key <= query)


@pytest.mark.parametrize(
    "trace", [READ, WRITTEN, model("bilstm-classifier").run("a b", detail=True)]
)
def test_every_recorded_value_can_be_drawn(trace):
    for name, layer, stage in trace.detail:
        if layer == 0:
            drawn = plot.tensor(trace, stage, name, layer).data[0].z
            assert trace.detail[name, layer, stage].size % np.size(drawn) == 0


def test_weights_from_elsewhere_may_be_a_tensor_with_a_mask():
    allowed = torch.ones(2, 2).tril().bool()
    _, weights = ac.attend(*torch.randn(3, 2, 4, requires_grad=True), allowed)
    cells = plot.weights(weights, [7, "<s>"], allowed=allowed, title="<b>").data[0].z
    np.testing.assert_array_equal(cells, np.where(allowed, weights.detach(), np.nan))


@pytest.mark.parametrize(
    ("call", "says"),
    [
        (lambda: plot.weights(np.ones((2, 2, 2)), "ab"), r"shape \(2, 2, 2\)"),
        (lambda: plot.weights([[1], [1, 0]], "ab"), "arrays of one shape"),
        (lambda: plot.weights([[3.0]], "a"), "softmax"),
        (lambda: plot.weights([[1.0]], "a", allowed=[[False]]), "masked cell has weight"),
        (lambda: plot.heatmap(READ, "cross"), "no map 'cross'"),
        (lambda: plot.heatmap(READ, head=12), "from 0 to 11"),
        (lambda: plot.heatmap(np.ones((2, 2))), "needs a trace"),
        (lambda: plot.heatmap(READ, language="fr"), "en or zh"),
        (lambda: plot.rollout(WRITTEN, "cross"), "self-attention"),
        (lambda: plot.tensor(CAUSAL, "q"), "detail=True"),
        (lambda: plot.difference(READ, WRITTEN), "different tokens"),
        (lambda: plot.panels([]), "1 to 26 panels"),
        (lambda: plot.panels([READ, 3], difference=True), "needs a trace"),
        (lambda: plot.panels([READ], titles=["a", "b"]), "1 traces and 2 titles"),
        (lambda: plot.panels([READ, WRITTEN], difference=True), "different tokens"),
        (lambda: plot.importance(COMPARED), "ac.importance returns"),
        (lambda: plot.head_grid([1, 2]), r"shape \(layers, heads\)"),
        (lambda: plot.head_grid([[np.inf]]), "finite numbers"),
        (lambda: plot.head_grid(COMPARED), "columns layer, head"),
        (lambda: plot.head_grid(pd.DataFrame({"layer": [-1], "head": 0, "x": 1})), "from 0 to"),
        (lambda: plot.head_grid(pd.DataFrame({"layer": [0, 0], "head": 0, "x": 1})), "one row"),
        (lambda: plot.save(plot.heads(READ), "a.pdf", width_cm=0), "from 2 to 100"),
        (lambda: plot.save(COMPARED, "a.pdf"), r"\.md, \.tex"),
        (lambda: plot.steps(READ), "wrote nothing"),
        (lambda: plot.confusion("ab", "a"), "2 labels and 1 predictions"),
    ],
)
def test_mistakes_are_explained(call, says):
    with pytest.raises(ac.InputError, match=says):
        call()


def test_a_comparison_saves_as_a_table(tmp_path):
    plot.save(COMPARED, tmp_path / "a.md", language="zh")
    assert "准确率" in (tmp_path / "a.md").read_text("utf-8")


def test_a_trace_displays_itself_with_its_text_escaped():
    trace = CLASSIFIER.run(AWKWARD)
    bundle = json.loads(json.dumps(trace._repr_mimebundle_(include=None, exclude=None)))
    html = bundle["text/html"]
    assert html == trace._repr_html_()
    assert trace.prediction.label in html and "&lt;" in html and "<s>" not in html


def test_a_picture_without_chrome_says_what_to_do(tmp_path, monkeypatch):
    monkeypatch.setenv("BROWSER_PATH", str(tmp_path / "none"))
    with pytest.raises(ac.InputError, match=r"Install one, or save as \.html"):
        plot.save(plot.heatmap(READ), tmp_path / "a.png")
    assert list(tmp_path.iterdir()) == []


def test_a_chrome_that_fails_gives_a_message(tmp_path, monkeypatch):
    monkeypatch.setenv("BROWSER_PATH", shutil.which("false"))
    with pytest.raises(ac.InputError, match=r"Chrome failed to draw the \.svg file"):
        plot.save(plot.heatmap(READ), tmp_path / "a.svg")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("shape", [(3,), (1, 3), (1, 3, 1), (1, 1, 1, 3)])
def test_weights_takes_one_for_each_word(shape):
    cells = plot.weights(np.reshape([0.2, 0.5, 0.3], shape), ["not", "so", "bad"]).data[0].z
    np.testing.assert_allclose(cells, [[0.2, 0.5, 0.3]])


def test_weights_takes_a_batch_of_one_and_no_more():
    assert np.shape(plot.weights(np.eye(2)[None, None], ["not", "bad"]).data[0].z) == (2, 2)
    with pytest.raises(ac.InputError, match="one layer and head"):
        plot.weights(np.stack([np.eye(2)] * 2), ["not", "bad"])
