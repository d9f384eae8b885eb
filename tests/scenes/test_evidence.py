"""Boosts and two models on Compare masks and Heads, and Dataset's table of comparisons."""

import csv

import pandas as pd
import pytest

import attn_core as ac
import tiny
from attn_core.assets import ASSETS
from browsing import verdict
from reading import Shown, text_of, with_file
from support import model

TEXT = "the food was not good"
THREE = model("transformer-classifier", neutral=True)
REVIEWS = pd.read_csv(ASSETS / "example-reviews.csv")
REVIEWS["language"] = ["en" if text.isascii() else "zh" for text in REVIEWS["text"]]


@pytest.fixture(scope="module")
def two(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    one = tiny.saved(folder / "base", "bert-mlm")
    return {"own": one, "other": tiny.saved(folder / "tuned", "bert", initializer_range=0.5)}


def drawn(shown, key):
    return shown[f"figure-{key}"].content.drawing


def rows(shown):
    _, body = shown["scores"].children[0].children
    return [list(map(text_of, row.children)) for row in body.children]


def compared(**values):
    return with_file(
        "dataset", "a.csv", REVIEWS.to_csv(index=False).encode(), view="masks", **values
    )


@pytest.mark.parametrize(
    ("values", "options", "marks"),
    [
        ({"boost2": 'keys("not")'}, {"boost": {'keys("not")': 4}}, ["raised"]),
        ({"boost2": "keys(2..)", "strength2": 0.1}, {"boost": {"keys(2..)": 0.1}}, ["lowered"]),
        ({"hard2": "top_k", "top2": 2}, {"top_k": 2}, ["zero"]),
        ({"hard2": "sparsemax"}, {"sparsemax": True}, ["zero"]),
        ({"hard2": "even", "single2": "1.2， 0.0"}, {"even": True, "heads": [(1, 2), (0, 0)]}, []),
        ({"mask2": 'own & hide("not") & hide(5..)'}, {"mask": 'own & hide("not") & hide(5..)'}, []),
    ],
    ids=str,
)
def test_a_link_holds_each_new_change(values, options, marks):
    shown = Shown("compare", text=TEXT, **{"panels": 2, "mask2": "full"} | values)
    expected, figure = THREE.run(TEXT, **options), drawn(shown, "panel2")
    assert figure.trace.intervention == expected.intervention
    assert verdict(expected) in text_of(shown["panel2"]) and figure.layout["meta"]["marks"] == marks
    assert "layer by layer" in text_of(Shown("compare", **shown.values, sweep=2)["sweep"])


def test_typed_words_follow_the_text_and_painted_boosts_are_set_aside():
    first = Shown("compare", text=TEXT, brush="boost")
    stamp = first["figure-panel1"].content.options["paint"]["also"]
    moved = {"text": f"well, {TEXT}", "mask1": 'hide("not")', "painted1": stamp["boosted1"]}
    shown = Shown("compare", boost1="keys(4)", **moved, **stamp)
    assert drawn(shown, "panel1").trace.intervention.changes() == ['mask encoder: hide("not")']
    assert "set aside" in text_of(shown["panel1"])


@pytest.mark.parametrize(
    ("values", "said"),
    [
        ({"boost2": "keys(not)"}, "between two quotes"),
        ({"boost2": "keys(99)"}, "no token at position 99"),
        ({"single2": "1"}, "'1' is not a head"),
        ({"single2": "9.9"}, "from 0 to 5"),
    ],
)
def test_a_mistake_spoils_only_its_own_panel(values, said):
    shown = Shown("compare", text=TEXT, **values)
    assert said in text_of(shown["panel2"]) and drawn(shown, "panel3")


def test_two_models_open_side_by_side_and_subtract(two):
    shown = Shown("compare", text="good food", difference=1, layer=1, head=2, **two)
    one, other = (ac.load(each).run("good food")["encoder"].weights[1, 2] for each in two.values())
    assert drawn(shown, "panel2").data[0]["z"] == pytest.approx(other - one, abs=1e-6)
    assert [
        str(it) in text_of(shown[f"panel{n}"].children[0]) for n, it in enumerate(two.values(), 1)
    ] == [True] * 2


def test_models_that_differ_in_size_are_compared_by_their_predictions():
    shown = Shown(
        "compare", text=TEXT, panels=2, model2="bilstm-classifier", mask2="own", difference=1
    )
    assert "maps cannot be subtracted" in shown.text and "so this is: Pooling" in shown.text
    assert verdict(model("bilstm-classifier", neutral=True).run(TEXT)) in text_of(shown["panel2"])


def test_heads_ranks_the_changes_over_the_file_and_a_click_shows_both_maps(two):
    texts = ["The cat sat", "a very bad day"]
    shown = with_file("heads", "a.txt", "\n".join(texts).encode(), text="good food", **two)
    layer, head, change = ac.head_changes(*map(ac.load, two.values()), texts).iloc[0]
    best = shown["changed-heads"].children[0]
    assert f"{change:.1%}" in text_of(best) and "2 of the 2 texts" in shown.text
    shown = shown.doing(best.attributes["action"])
    before, after, minus = (
        drawn(shown, f"head-{n}").data[0]["z"] for n in ("before", "after", "change")
    )
    weights = ac.load(two["other"]).run("good food")["encoder"].weights[int(layer), int(head)]
    assert after == pytest.approx(weights, abs=1e-6) and minus == pytest.approx(after - before)
    said = Shown("heads", text="good", versus="transformer-classifier", **two).text
    assert "cannot be set against each other" in said


def test_datasets_table_is_the_librarys():
    values = {"changes": 3, "mask2": "window(0)", "mask3": "own", "hard3": "top_k", "top3": 2}
    shown = compared(by=2, **values)
    changes = {"own": {}, "window(0)": {"mask": "window(0)"}, "Top-2": {"top_k": 2}}
    models = {"Transformer classifier": model("transformer-classifier")}
    expected = ac.compare(
        models, changes, REVIEWS["text"], REVIEWS["label"], by=REVIEWS["language"]
    )
    assert expected.attrs["summary"] in shown.text and len(rows(shown)) == 9
    saved = shown["download-a-comparison"].content.files
    assert list(saved) == [".csv", ".xlsx", ".md", ".tex"]
    found = list(csv.DictReader(saved[".csv"]().decode("utf-8-sig").splitlines()))
    for name in ("accuracy", "low", "p", "flips"):
        assert [float(row[name]) for row in found] == pytest.approx(expected[name].tolist())
    assert sorted(x for dots in drawn(shown, "intervals").data for x in dots["x"]) == sorted(
        expected["accuracy"]
    )


def test_a_row_opens_its_flips_and_a_flip_opens_side_by_side():
    change = {"mask2": "own", "boost2": "keys(0)", "strength2": 100, "hard2": "argmax"}
    shown = compared(model2="bilstm-classifier", by=2, **change)
    buttons = [node for node in shown["scores"].walk() if node.tag == "button"]
    counts = [row[7] for at, row in enumerate(rows(shown)) if at % 4]  # but the first of a group
    assert len(buttons) == 9 and len(set(counts)) > 2
    for button, count in zip(buttons, counts, strict=True):
        flips = shown.doing(button.attributes["action"])
        table = flips.parts["table"]
        assert len(table.columns["text"].cells) == int(count)
        if not int(count):
            continue
        opened = flips.doing(table.clicked(0))
        beside = opened.doing(opened.button("Compare masks", "opened").attributes["action"])
        for number, name in enumerate(("first", "second"), start=1):
            label, share = (table.columns[each].cells[0] for each in (name, f"{name}_probability"))
            prediction = drawn(beside, f"panel{number}").trace.prediction
            assert prediction.label == label.lower()
            assert 100 * prediction.probabilities[prediction.label] == pytest.approx(
                share, abs=0.01
            )


def test_a_file_without_labels_gets_flips_and_no_claim():
    shown = with_file(
        "dataset", "a.txt", "\n".join(REVIEWS["text"]).encode(), view="masks", mask2="window(0)"
    )
    assert "only the flips are counted" in shown.text and "Accuracy" not in text_of(shown["scores"])
    assert int(rows(shown)[1][1]) == len(shown.parts["table"].columns["text"].cells) > 0


def test_labels_that_were_matched_for_one_model_serve_the_other(tmp_path):
    other = tiny.saved(tmp_path / "m", "bert", id2label={0: "NEG", 1: "POS"})
    lettered = REVIEWS.replace({"positive": "A", "negative": "B"}).to_csv(index=False).encode()
    asked = {"view": "masks", "own": other, "model": "transformer-classifier", "model2": "own"}
    unmatched = with_file("dataset", "a.csv", lettered, **asked)
    assert "Transformer classifier: " in unmatched.text
    matched = with_file("dataset", "a.csv", lettered, match0="positive", match1="negative", **asked)
    assert rows(matched) == rows(compared(**{k: v for k, v in asked.items() if k != "view"}))


def test_with_two_models_flips_and_refusals_name_theirs():
    shown = compared(model2="bilstm-classifier", flips=3)
    assert "Before: BiLSTM classifier · own." in shown.text and "one row of weights" in shown.text
    assert (
        "BiLSTM classifier · own & hide(0)"
        in compared(model2="bilstm-classifier", single2="3.1").text
    )


def test_what_has_no_effect_or_cannot_be_opened_is_explained():
    assert "no change to confine" in compared(mask2="own", single2="1.1").text
    shortest = int(REVIEWS["text"].str.len().argmin())
    shown = compared(mask2="own", boost2="keys(12)", row=shortest)
    assert len(rows(shown)) == 2 and "an open range" in shown.text
    assert "no text has been run" in compared(paused=1).text
