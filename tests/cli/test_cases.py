"""Small files in the forms of public data sets, through the commands and the Dataset page.

Their texts are model-written and model-labelled.
"""

import csv
import io
import json
from collections import Counter

import pytest

import attn_core as ac
import tiny
from attn_core.tables.formats import read_bytes
from forms import CASES
from reading import Shown, with_file

SOUP = "The soup was rich and warm."
# Each file's first text, and how many texts are positive and negative.
RIGHT = {
    "cp1252-apostrophe.csv": ("I don’t like it.", 47, 48),
    "cp1252-accent.csv": ("My fiancée loved it.", 51, 50),
    "cp1252-degrees.csv": ("It was 30°C in the room all night.", 1, 1),
    "one-broken-emoji.csv": ("汤很鲜，服务也很周到，下次还来", 2, 1),
    "fasttext.txt": (SOUP, 6, 6),
    "label-first.txt": (SOUP, 6, 6),
    "spill-columns.csv": (f"Visit 0: {SOUP}", 18, 19),
    "sentiment-confidence.csv": (SOUP, 6, 6),
    "reviews.parquet": (SOUP, 6, 6),
    "one-csv.zip": (SOUP, 6, 6),
    "old-excel.xls": ("汤很鲜，下次还来", 1, 1),
    "folder": ("We waited an hour and left.", 2, 2),
}


@pytest.fixture(scope="module")
def english(tmp_path_factory):
    """A classifier that takes pairs, and knows few Chinese characters."""
    return tiny.saved(tmp_path_factory.mktemp("bert"), "bert")


def batch(command, name, *flags):
    out, remarks = command("batch", CASES / name, *flags)
    return list(csv.DictReader(io.StringIO(out, newline=""))), remarks


def page(name, **values):
    return with_file("dataset", name, read_bytes(CASES / name), **values)


def cells(shown, column):
    return shown.parts["table"].columns[column].cells


@pytest.mark.parametrize("name", RIGHT)
def test_texts_and_labels(command, name):
    first, positive, negative = RIGHT[name]
    rows, _ = batch(command, name)
    assert rows[0]["text"] == first
    assert Counter(row["label"] for row in rows) == {"positive": positive, "negative": negative}
    scores = json.loads(command("evaluate", CASES / name, "--json")[0])
    assert scores["scored"] == positive + negative

    shown = page(name, neutral=0)
    on_the_page = zip(cells(shown, "text"), map(str.lower, cells(shown, "label")), strict=True)
    assert sorted(on_the_page) == sorted((row["text"], row["label"]) for row in rows)


def test_the_apostrophe_keeps_its_negation(command):
    rows, remarks = batch(command, "cp1252-apostrophe.csv")
    assert rows[0]["prediction"] == "negative"
    assert "Windows-1252" in remarks
    assert "Windows-1252" in page("cp1252-apostrophe.csv").text


def test_a_broken_character_is_counted(command):
    rows, remarks = batch(command, "one-broken-emoji.csv", "--encoding", "utf-8")
    assert "".join(row["text"] for row in rows).count("\ufffd") == 1
    said = "Broken characters, each replaced by �: 1."
    assert said in remarks
    assert said in page("one-broken-emoji.csv").text


def test_headlines_between_bangs(command):
    rows, remarks = batch(command, "bang-separated.txt", "--separator", "_!_")
    assert (len(rows), rows[0]["text"]) == (6, "主队加时赛险胜晋级")
    assert "text in column '4'" in remarks
    shown = page("bang-separated.txt").after("reread", "separator", "'_!_'")
    assert shown.values["file_separator"] == "_!_"
    assert sorted(cells(shown, "text")) == sorted(row["text"] for row in rows)


def test_a_model_of_one_sentence_says_that_the_second_is_unused(command):
    said = "Column 'sentence2' is not used"
    assert said in batch(command, "sentence-pairs.jsonl")[1]
    assert said in page("sentence-pairs.jsonl").text


def test_a_model_of_pairs_reads_both(command, english):
    name, model = "sentence-pairs.jsonl", ac.load(english)
    rows, remarks = batch(command, name, "--model", english)
    records = list(map(json.loads, (CASES / name).read_text("utf-8").splitlines()))
    assert [row["pair"] for row in rows] == [record["sentence2"] for record in records]
    assert "together with its second sentence" in remarks

    def probability(text, pair):
        return max(model.run(text, pair=pair).prediction.probabilities.values())

    shown = page(name, own=english)
    for row in rows:
        expected = probability(row["text"], row["pair"])
        assert abs(expected - probability(row["text"], None)) > 2e-4
        assert float(row["probability"]) == pytest.approx(expected, abs=1e-4)
        at = cells(shown, "text").index(row["text"])
        assert cells(shown, "probability")[at] == pytest.approx(100 * expected, abs=1e-2)
        assert shown.parts["table"].clicked(at)["put"]["pair"] == row["pair"]


def test_text_that_the_model_does_not_know_is_remarked_on(command, english):
    name, said = "unknown-to-model.csv", "most tokens are unknown to the model"
    assert said in batch(command, name, "--model", english)[1]
    assert said in page(name, own=english).text
    assert said not in batch(command, name)[1] + page(name).text
    for text, unknown in (("服务态度棒", True), ("the food was good", False)):
        assert ("unknown to" in command("explain", text, "--model", english)[1]) == unknown
        assert ("are unknown to it" in Shown("overview", own=english, text=text).text) == unknown


@pytest.mark.parametrize(
    ("name", "flag", "menu", "answer", "texts"),
    [
        ("gbk-euro.csv", "--encoding", "encoding", "gb18030", 7),
        ("gbk-folder", "--encoding", "encoding", "gb18030", 6),
        ("content-is-a-category.csv", "--text-column", "text", "Description", 60),
    ],
)
def test_a_question_can_be_answered_where_it_is_asked(command, name, flag, menu, answer, texts):
    assert flag in command("batch", CASES / name, code=2)[1]
    assert len(batch(command, name, flag, answer)[0]) == texts
    assert "table" not in (shown := page(name)).parts
    assert len(cells(shown.after("reread", menu, repr(answer)), "text")) == texts


def test_a_column_about_something_else_is_scored_only_when_asked(command, tmp_path):
    (path := tmp_path / "a.csv").write_text("text,offensive\n" + "Go away,1\nHello there,0\n" * 4)
    said = "no label for '0', '1' in column 'offensive'"
    assert said in command("evaluate", path, code=2)[1]
    assert said in with_file("dataset", "a.csv", path.read_bytes()).text
    asked = ("--label-map", "1=negative", "--label-map", "0=positive", "--json")
    assert json.loads(command("evaluate", path, *asked)[0])["scored"] == 8
