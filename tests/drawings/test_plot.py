import csv
import json
import shutil

import numpy as np
import plotly.graph_objects as go
import pytest
import torch

import attn_core as ac
from attn_core import plot
from support import AWKWARD, CHINESE, model

CLASSIFIER, TRANSLATOR = model("transformer-classifier"), model("transformer-translator")
READ = CLASSIFIER.run(CHINESE, detail=True)
CAUSAL = CLASSIFIER.run(CHINESE, mask="causal")
WRITTEN = TRANSLATOR.run("谢谢。", detail=True)

CALLS = {
    "arithmetic": lambda: plot.arithmetic(READ, 1, 2),
    "candidates": lambda: plot.candidates(WRITTEN),
    "class_words": lambda: plot.class_words(CLASSIFIER, ["bad food", "good"], "negative"),
    "confusion": lambda: plot.confusion("aab", "abb", language="zh"),
    "deletion": lambda: plot.deletion(CLASSIFIER, "not good"),
    "difference": lambda: plot.difference(CAUSAL, READ, words=True),
    "knockout": lambda: ac.plot.knockout(
        ac.knockout(model("transformer-classifier"), "good", keys=1)
    ),
    "link_effects": lambda: ac.plot.link_effects(
        ac.link_effects(model("transformer-classifier"), "good")
    ),
    "head_effects": lambda: plot.head_effects(TRANSLATOR, "谢谢。", "cross"),
    "heads": lambda: plot.heads(READ),
    "heatmap": lambda: plot.heatmap(WRITTEN, "cross", 0, 1),
    "intervals": lambda: plot.intervals(
        ac.compare({"a": CLASSIFIER}, {"own": {}, "even": {"even": True}}, ["good", "bad"], [1, 0])
    ),
    "lines": lambda: plot.lines(READ),
    "norms": lambda: plot.norms(CLASSIFIER, READ),
    "probabilities": lambda: plot.probabilities(WRITTEN, step=0),
    "received": lambda: plot.received(READ, CAUSAL),
    "rollout": lambda: plot.rollout(READ),
    "steps": lambda: plot.steps(WRITTEN, WRITTEN),
    "tensor": lambda: plot.tensor(READ, "q"),
    "weights": lambda: plot.weights([[1.0]], ["a"]),
}


@pytest.mark.parametrize("name", sorted(set(plot.__all__) - {"save"}))
def test_every_call_gives_a_figure_and_its_numbers(name, tmp_path):
    figure = CALLS[name]()
    assert isinstance(figure, go.Figure) and figure.layout.width >= 480
    if name == "heads":
        with pytest.raises(ac.InputError, match=r"\.png, \.svg, \.html\.$"):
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
        (lambda: plot.steps(READ), "wrote nothing"),
        (lambda: plot.confusion("ab", "a"), "2 labels and 1 predictions"),
    ],
)
def test_mistakes_are_explained(call, says):
    with pytest.raises(ac.InputError, match=says):
        call()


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
