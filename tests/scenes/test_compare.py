"""Compare masks keeps a visitor's work, and says of each run what is true of it."""

import re

import numpy as np
import pandas as pd
import pytest

import tiny
from attn_core import masks
from attn_core.analysis.metric import support
from attn_core.drawings.experiments import layer_bars
from reading import Shown, text_of

TEXT = "The food was not good."


def compare(**values):
    return Shown("compare", **{"text": TEXT} | values)


def after(shown, put):
    values = {name: value for name, value in (shown.values | put).items() if value is not None}
    return Shown("compare", **values)


def drawing(shown, key):
    return shown[f"figure-{key}"].content.drawing


def trace(shown, number):
    return drawing(shown, f"panel{number}").trace


def painted(mask, **values):
    stamp = compare(**values)["figure-panel2"].content.options["paint"]["also"]
    return compare(mask2=mask, **stamp, **values)


def within(shown, part, key):
    return next(node for node in shown[part].walk() if node.attributes.get("key") == key)


def chosen(shown, preset):
    options = within(shown, "panel2", "preset").children
    value = next(each for each in options if text_of(each).startswith(preset)).attributes["value"]
    return after(shown, {"mask2": value})


def test_restored_and_cut_cells_outlive_the_slider_and_the_menu():
    shown = painted("(own & window(1) | queries(1) & keys(6)) & ~(queries(3) & keys(3))")
    template = within(shown, "panel2", "size").children[1].attributes["action"]["template"]
    for moved, rule in (
        (after(shown, {"mask2": template.replace("#", "2")}), masks.window(2)),
        (chosen(shown, "Causal"), masks.causal),
    ):
        expected = rule.allowed(8, 8)
        expected[1, 6], expected[3, 3] = True, False
        np.testing.assert_array_equal(trace(moved, 2)["encoder"].allowed[0, 0], expected)


def test_cuts_that_are_set_aside_outlive_the_menu():
    edited = after(painted("~(queries(5) & keys(4))"), {"text": f"So {TEXT}"})
    causal = chosen(edited, "Causal")
    assert "set aside" in causal.text and trace(causal, 2)["encoder"].allowed[0, 0, 5, 4]
    back = trace(after(causal, {"text": TEXT}), 2)
    assert str(back.intervention.masks["encoder"]) == "own & causal & ~(queries(5) & keys(4))"


@pytest.mark.parametrize("text", [f"{TEXT} ", f"  {TEXT}"])
def test_spaces_around_the_text_set_nothing_aside(text):
    shown = after(painted("~(queries(5) & keys(4))"), {"text": text})
    assert not trace(shown, 2)["encoder"].allowed[..., 5, 4].any()


def test_the_word_that_a_comparison_hides_outlives_the_menu():
    shown = compare(lesson="hide")
    (column,) = np.flatnonzero(~trace(shown, 2)["encoder"].allowed[0, 0, -1])
    assert not trace(chosen(shown, "Causal"), 2)["encoder"].allowed[..., column].any()


def test_a_cut_in_padding_that_is_gone_is_set_aside():
    shown = after(painted("~(queries(2) & keys(9))", pad=4), {"pad": 0})
    assert "set aside" in shown.text and "Cut the same positions" not in shown.text
    assert trace(shown, 2)["encoder"].allowed.all()


@pytest.mark.parametrize(
    ("values", "outlined"),
    [
        ({}, []),
        ({"difference": 1}, [(3.5, 4.5, 1.5, 3.5)]),
        ({"layers2": 0, "layer": 1}, [(3.5, 4.5, 1.5, 3.5)]),
        ({"heads2": 0, "head": "mean", "unit": "words", "pad": 2}, [(3.5, 4.5, 1.5, 3.5)]),
    ],
)
def test_cuts_show_where_they_are_not_hatched(values, outlined):
    shapes = drawing(painted("~(queries(2, 3) & keys(4))", **values), "panel2").layout["shapes"]
    corners = [(s["x0"], s["x1"], s["y0"], s["y1"]) for s in shapes if s["type"] == "rect"]
    assert corners == outlined


@pytest.mark.parametrize(
    "values",
    [
        {"positions2": 0, "hard2": "draw", "seed2": 3, "mask1": "causal", "hide1": "food"},
        {"lesson": "padding", "keys1": 0},
        {"lesson": "hide"},
        {"model": "luong-translator", "map": "cross", "mode2": "local-m", "target": "不好"},
        {"own": "gpt2", "new": 2, "temperature1": 2},
    ],
)
def test_a_click_on_a_link_gives_the_panels_the_cells_number(values, tmp_path):
    own = {"own": tiny.saved(tmp_path, "gpt2")} if "own" in values else {}
    shown = compare(text="not good", links=1, **values | own)
    options = shown["figure-link-effects"].content.options
    effects = drawing(shown, "link-effects").data[0]["z"]
    row, column = np.unravel_index(np.nanargmax(np.abs(effects)), effects.shape)
    clicked = after(shown, options["also"]["put"] | options["actions"][row][column]["put"])
    first, second = (trace(clicked, number).prediction for number in (1, 2))
    change = support(second, first) - support(first, first)
    assert change == pytest.approx(effects[row, column], abs=1e-5)
    assert f"{support(second, first):.1%} with this cut" in text_of(clicked["cut"])
    assert trace(clicked, 3).intervention == trace(shown, 3).intervention


def test_too_many_links_are_refused_before_the_click_with_a_length_that_fits():
    shown = compare(text="good " * 64)
    assert shown.button("Which link matters?").attributes["disabled"]
    assert after(shown, {"links": 1}).parts["links"] == shown.parts["links"]
    words = int(re.search(r"Shorten it to about (\d+) words", shown.text)[1])
    fitting = compare(text="good " * words).button("Which link matters?")
    assert words > 30 and "disabled" not in fitting.attributes


@pytest.mark.parametrize(
    "values",
    [
        {"mask2": "full", "hard2": "argmax"},
        {"mask2": "full", "hard2": "draw", "seed2": 5, "heads2": 7},
        {"temperature2": 4, "positions2": 0, "hide2": "not", "unpool2": 1, "pad": 2, "keys2": 0},
    ],
)
def test_each_bar_of_a_sweep_is_the_panel_confined_to_that_layer(values):
    shown = compare(sweep=2, **values)
    bars, label = drawing(shown, "sweep").numbers(), re.search(r"Probability \((\w+)", shown.text)
    assert any(bars["effect"])
    for layer in (0, 4):
        found = trace(compare(layers2=layer, **values), 2).prediction.probabilities
        assert bars["value"][layer] == pytest.approx(found[label[1].lower()], abs=1e-5)
    title = drawing(shown, "sweep").layout["xaxis"]["title"]["text"]
    assert ("head 7" in title) == ("heads2" in values)


def test_a_sweep_of_nothing_says_so():
    shown = compare(lesson="padding", sweep=2)
    assert "Only those can act in single layers" in text_of(shown["sweep"])


def test_only_what_is_confined_is_said_to_act_in_a_layer():
    said = text_of(compare(lesson="padding", layers2=0)["panel2"])
    assert "acts in layer 0" not in said and "nothing is confined there" in said
    said = text_of(compare(lesson="padding", layers2=0, mask2="causal")["panel2"])
    assert "Mask: acts in layer 0, all heads" in said
    assert "whichever layers and heads you choose: Padding keys not masked." in said


def visible_text(node):
    """With every fold closed."""
    if isinstance(node, str):
        return node
    return " ".join(map(visible_text, node.children[: 1 if node.tag == "details" else None]))


@pytest.mark.parametrize(
    ("name", "value", "said"),
    [
        ("layer", 2, "Layer 2"),
        ("head", "mean", "Mean of heads"),
        ("unit", "words", "By words"),
        ("difference", 1, "Difference"),
        ("neutral", 0, "No neutral class"),
        ("pad", 3, "Padding: 3"),
        ("mask2", "~causal", "~causal"),
        ("temperature2", 4, "emperature 4"),
        ("positions2", 0, "No position vectors"),
        ("heads2", 3, "head 3"),
    ],
)
def test_a_folded_control_that_was_changed_is_named(name, value, said):
    before, now = (" ".join(map(visible_text, compare(**v).roots)) for v in ({}, {name: value}))
    assert said in now and said not in before


def test_the_settings_lie_open_during_a_lesson():
    assert compare(learn="weights.2")["settings"].attributes.get("open")
    assert not compare()["settings"].attributes.get("open")


def test_a_ready_experiment_has_its_sweep_above_the_panels(tmp_path):
    values = {"own": tiny.saved(tmp_path, "gpt2"), "mask2": "own & hide(1)", "sweep": 2}
    assert "experiment-sweep" in compare(experiment="fact", **values).parts
    assert "sweep" in compare(**values).parts


@pytest.mark.parametrize("size", [0, 3e-4, 0.004, 0.6])
def test_no_tick_of_a_sweep_reads_like_its_neighbour(size):
    frame = pd.DataFrame({"first_layer": [0, 1], "last_layer": [0, 1], "effect": [-size, size / 9]})
    frame.attrs = {"metric": "probability", "names": (), "before": 0.7}
    axis = layer_bars(frame).layout["yaxis"]
    low, high = axis["range"]
    ticks = np.arange(np.ceil(low / axis["dtick"]), high / axis["dtick"]) * axis["dtick"]
    assert 2 <= len({format(tick, axis["tickformat"]) for tick in ticks}) == len(ticks) <= 7
    assert low < -size <= size / 9 < high


def test_the_bundled_decoder_writes_on_and_can_lose_its_rotary_positions():
    shown = Shown("compare", model="rotary-decoder", text="The soup was", new=3, positions2=0)
    assert "No rotary positions" in text_of(shown["panel2"])
    assert "osition vectors" not in text_of(shown["panel2"])


@pytest.mark.parametrize("lesson", ["masks", "paint"])
def test_the_line_above_the_panels_follows_the_brush(lesson):
    assert "boost connections" not in Shown("compare", lesson=lesson).text
    boosting = Shown("compare", lesson=lesson, brush="boost").text
    assert "boost connections" in boosting and "cut connections" not in boosting
