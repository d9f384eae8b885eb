"""Experiments on the pages, against the library's own calls."""

import re
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pytest

import attn_core as ac
import tiny
from attn_core.assets import BUNDLED
from attn_lab.shared import hosting
from reading import Shown, text_of
from support import model

TEXT, OTHER = "the food was not good", "the food was very good"


def classifier():
    return model("transformer-classifier", neutral=True)


def drawn(shown, key, field="z"):
    return np.ravel(shown[f"figure-{key}"].content.drawing.data[0][field])


@pytest.mark.parametrize(
    ("values", "keywords"),
    [
        ({"method": "mean", "metric": "neutral"}, {"method": "mean", "metric": "neutral"}),
        (
            {"method": "patch", "against": OTHER, "metric": "positive,negative", "at": "last"},
            {"method": "patch", "against": OTHER, "metric": ("positive", "negative"), "at": -1},
        ),
    ],
)
def test_the_effect_map_follows_its_controls(values, keywords):
    shown = Shown("heads", text=TEXT, effects=1, **values)
    expected = ac.head_effects(classifier(), TEXT, **keywords)["effect"]
    np.testing.assert_allclose(drawn(shown, "effects"), expected, atol=1e-6)


def test_a_refused_job_keeps_its_controls_and_says_why(tmp_path):
    shown = Shown("heads", text=TEXT, effects=1, method="patch", against="good")
    assert "[start] | good | [end]" in shown.text and shown["against"]
    shown = Shown("heads", text=TEXT, effects=1, own=tiny.saved(tmp_path, "gpt2"), metric="bad day")
    assert "2 tokens" in shown.text and shown["metric"]


def test_heads_are_ranked_for_two_words():
    weights = classifier().run(TEXT)["encoder"].weights[:, :, 5, 4]
    layer, head = np.unravel_index(weights.argmax(), weights.shape)
    pair = Shown("heads", text=TEXT, row=5, column=4).parts["pair"]
    best = next(node for node in pair.walk() if node.tag == "button")
    assert text_of(best) == f"Layer {layer}, head {head}{weights.max():.1%}"


def test_the_table_averages_over_the_open_file():
    session = Shown("dataset", example=1).session
    table = Shown("heads", session, text=TEXT, example=1, average=1).parts["table"]
    expected = ac.head_statistics(classifier(), session.example.texts)["entropy"]
    np.testing.assert_allclose(table.columns["entropy"].cells, expected, atol=1e-6)
    assert "Average over" not in Shown("heads", text=TEXT, average=1).text


@pytest.mark.parametrize(
    ("name", "map_name"), [(name, each) for name in BUNDLED for each in model(name).maps]
)
def test_every_map_has_its_links_and_its_sweep(name, map_name):
    values = {"text": "not good", "model": name, "map": map_name}
    shown = Shown("compare", links=1, **values)
    options = shown["figure-link-effects"].content.options
    clicked = options["also"]["put"] | options["actions"][-1][1]["put"]
    clicked = {key: value for key, value in clicked.items() if value is not None}
    after = Shown("compare", **values | clicked | {"window": 99, "sweep": 2})
    effect = shown["figure-link-effects"].content.drawing.data[0]["z"][-1, 1]
    assert drawn(after, "sweep", "y") == pytest.approx([effect], abs=1e-5)
    assert after.figures >= 4 and "set aside" not in after.text


def test_a_position_out_of_range_stops_only_its_panel():
    shown = Shown("compare", text="good", mask2="~keys(7)")
    assert "Use 0 to 2" in text_of(shown["panel2"])
    assert shown["figure-panel1"] and shown["figure-panel3"]


def ready_experiments():
    links = [node.attributes["href"] for node in Shown("heads").nodes if node.tag == "a"]
    return [(link.path, dict(parse_qsl(link.query))) for link in map(urlsplit, links)]


def test_ready_experiments_wait_for_their_model_and_obey_the_list(monkeypatch):
    experiments = ready_experiments()
    monkeypatch.setattr(hosting, "_allowed", None)  # restored afterwards
    hosting.configure("0.0.0.0", [])
    assert (len(experiments), ready_experiments()) == (3, [])
    for page, values in experiments:
        shown = Shown(page, **values)
        assert "once GPT-2 is open" in shown.text and not shown.figures


@pytest.mark.real
def test_ready_experiments_show_what_they_promise():
    model("openai-community/gpt2")  # downloads it
    fact, names, sinks = (Shown(page, **values) for page, values in ready_experiments())
    bars = drawn(fact, "sweep", "y")
    assert bars[-1] < -0.3 < -0.05 < bars[0]
    assert divmod(drawn(names, "effects").argmin(), 12) == (8, 10)
    shown = map(float, re.findall(r"of the text: ([\d.]+)", sinks.text))
    assert list(shown) == pytest.approx([17.4, 524, 21.5], rel=0.005)
