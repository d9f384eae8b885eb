import csv

import pytest

import reading
import tiny
from attn_lab.strings import STRINGS
from forms import FORMS, LABELS, TEXTS
from reading import Shown, text_of
from support import AWKWARD, model


def with_file(content=FORMS["gbk.csv"], name="a.csv", **settings):
    return reading.with_file("dataset", name, content, **settings)


def listed(shown):
    return shown.parts["table"].columns["text"].cells


def saved(shown, name):
    content = shown[f"download-{name}"].content.files[".csv"]()
    return list(csv.DictReader(content.decode("utf-8-sig").splitlines()))


def predictions(**options):
    return [model("transformer-classifier").run(text, **options).prediction for text in TEXTS]


def test_a_download_brings_the_files_other_columns():
    shown = with_file(b"id,text,prediction,label\n007,good,x,1\n8,bad,y,0", mistakes_first=0)
    rows = saved(shown, "a-predictions")
    assert [(row["id"], row["text"], row["file_prediction"]) for row in rows] == [
        ("007", "good", "x"),
        ("8", "bad", "y"),
    ]


def test_the_surest_mistakes_come_first():
    shown = with_file(mask1="window(0)")  # under which it makes some
    found = predictions(mask="window(0)")
    wrong = {
        text: max(each.probabilities.values())
        for text, each, label in zip(TEXTS, found, LABELS, strict=True)
        if each.label != label
    }
    assert wrong
    assert listed(shown)[: len(wrong)] == sorted(wrong, key=wrong.get)[::-1]
    assert f"accuracy, {8 - len(wrong)} of 8" in shown.text


def test_the_table_can_be_filtered():
    assert sorted(listed(with_file(find="N", label=0))) == [
        "N/A",
        "None",
    ]


def test_two_masks_list_just_the_texts_that_flip():
    shown = with_file(view="masks", mask2="window(0)")
    pairs = zip(TEXTS, predictions(), predictions(mask="window(0)"), strict=True)
    flipped = {text for text, first, second in pairs if first.label != second.label}
    assert set(listed(shown)) == flipped != set()


@pytest.mark.parametrize("view", ["predictions", "masks", "words"])
@pytest.mark.parametrize("name", ["transformer-classifier", "bilstm-classifier"])
def test_every_view_takes_awkward_texts_and_labels(view, name):
    content = f"text\tlabel\n{AWKWARD}\t{AWKWARD}\n!\t1\n{'好' * 40_000}\t".encode()
    shown = with_file(content, f"{AWKWARD[:30]}.tsv", view=view, model=name, lang="zh")
    assert "不计分" in shown.text and "1 条文本太长" in shown.text


@pytest.mark.parametrize("junk", ["-7", "<x>"])
def test_a_link_with_wrong_settings_opens_the_example(junk):
    settings = dict.fromkeys(
        ["view", "model", "class", "label", "mistakes_first", "row", "match0"], junk
    )
    assert Shown("dataset", example=1, **settings).figures == 1
    assert "At character" in Shown("dataset", example=1, mask1=junk).text


def test_an_ambiguous_file_waits_for_a_choice():
    shown = with_file(b"text,review\ngood,bad")
    assert "could be in 'text', 'review'" in shown.text and "table" not in shown.parts
    assert listed(shown.after("reread", "text", "'review'")) == ["bad"]


def test_labels_can_be_matched_by_hand():
    content = b"text,label\nWonderful,5\nAwful,2"
    assert "accuracy, " not in with_file(content).text
    assert "accuracy, 1 of 1" in with_file(content, match1="positive").text


def test_a_click_on_a_row_makes_its_text_the_sentence():
    shown = with_file()
    put = shown.parts["table"].clicked(2)["put"]
    assert TEXTS[int(put["row"])] == listed(shown)[2]
    assert put["text"].split() == listed(shown)[2].split()


@pytest.mark.parametrize(
    ("labels", "classes"),
    [("1 0 1", 2), ("pos neg neg", 2), ("pos neg neutral", 3), ("0 1 2", 3), ("pos 中性 pos", 3)],
)
def test_a_file_with_two_labels_gets_two_classes(labels, classes):
    rows = "".join(f"text {n},{label}\n" for n, label in enumerate(labels.split()))
    shown = with_file(f"text,label\n{rows}".encode(), neutral=1)
    assert len(shown["class"].children) == 1 + classes
    assert "of 3" in shown.text
    assert ("disabled" in shown["neutral"].children[0].attributes) == (classes == 2)


def test_a_download_keeps_the_files_own_labels():
    shown = with_file(b"text,stars\ngood,pos\nbad,neg\nodd,mixed")
    rows = {row["text"]: row for row in saved(shown, "a-predictions")}
    assert [rows[text]["stars"] for text in ("good", "bad", "odd")] == ["pos", "neg", "mixed"]
    assert [rows[text]["label"] for text in ("good", "odd")] == ["positive", "mixed"]


@pytest.mark.parametrize(
    ("settings", "pages"),
    [
        ({}, 5),
        ({"model": "bilstm-classifier"}, 4),
        ({"mask1": "own & causal"}, 1),
        ({"view": "masks", "model": "bilstm-classifier"}, 1),
    ],
)
def test_a_run_that_is_opened_elsewhere_keeps_its_number(settings, pages):
    shown = Shown("dataset", example=1, **settings)
    shown = shown.doing(shown.parts["table"].clicked(0))
    nodes = list(shown["opened"].walk())
    verdicts = [
        text_of(node)[:13] for node in nodes if "verdict" in node.attributes.get("class", "")
    ]
    buttons = [node for node in nodes if node.tag == "button"]
    assert len(buttons) == pages and verdicts
    for button in buttons:
        there = shown.doing(button.attributes["action"])
        if there.page == "steps":
            last = there.button(STRINGS["next"][0]).attributes["action"]["move"]["among"][-1]
            there = there.doing({"put": {"stage": last}})
        assert all(each in there.text for each in verdicts), there.page


def test_a_mask_that_blinds_the_first_token_is_warned_of(tmp_path):
    warning, own = STRINGS["yours.first_token"][0], tiny.saved(tmp_path, "bert")
    assert warning in with_file(own=own, view="masks").text
    assert warning not in with_file(own=own, view="masks", mask2="window(2)").text
