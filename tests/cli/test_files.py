"""attn-lab batch and evaluate."""

import csv
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest

from forms import FORMS, LABELS, TEXTS
from support import model


def saved(name, content=None):
    Path(name).write_bytes(FORMS[name] if content is None else content.encode())
    return name


def rows_of(out):
    return list(csv.DictReader(io.StringIO(out, newline="")))


def predicted(**options):
    return [model("transformer-classifier").run(text, **options).prediction for text in TEXTS]


def test_neutral_labels_bring_a_hint_of_the_flag(command):
    assert "Add --neutral" in command("evaluate", saved("a.csv", "text,label\na,好评\nb,中评"))[1]
    assert "--neutral" not in command("evaluate", saved("a.csv", "text,label\na,好评\nb,x"))[1]


def test_every_form_gives_the_same_output(command):
    outputs = {name: command("batch", saved(name))[0] for name in FORMS}
    assert outputs == dict.fromkeys(FORMS, outputs["utf-8.csv"])


def test_each_text_stands_beside_what_run_predicts(command):
    out, remarks = command("batch", saved("chinese.csv"), "--mask", "causal", "--keep", "标签")
    rows = rows_of(out)
    assert [row["text"] for row in rows] == [text.replace("=", "'=") for text in TEXTS]
    for row, prediction, label in zip(rows, predicted(mask="causal"), LABELS, strict=True):
        assert (row["prediction"], row["label"]) == (prediction.label, label)
        assert row["correct"] == str(prediction.label == label)
        assert float(row["p_positive"]) == pytest.approx(
            prediction.probabilities["positive"], abs=1e-4
        )
    assert rows[0]["标签"] == "负面"
    assert all(part in remarks for part in ("GBK", "'正面' → positive", "8/8"))


def test_out_takes_csv_and_xlsx_but_never_the_input(command):
    printed = command("batch", saved("utf-8.csv"))[0]
    assert command("batch", "utf-8.csv", "--out", "a.csv")[0] == ""
    assert Path("a.csv").read_bytes() == printed.encode("utf-8-sig")
    command("batch", "utf-8.csv", "--out", "a.xlsx")
    assert [row[0].value for row in openpyxl.load_workbook("a.xlsx").active] == ["text", *TEXTS]
    assert "being read" in command("batch", "utf-8.csv", "--out", "./utf-8.csv", code=2)[1]
    assert Path("utf-8.csv").read_bytes() == FORMS["utf-8.csv"]


def test_redirected_output_opens_in_excel_whatever_the_locale(tmp_path):
    (tmp_path / "a.txt").write_text("好吃", encoding="utf-8")
    plain = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    with (tmp_path / "a.csv").open("wb") as file:
        program = [Path(sys.executable).with_name("attn-lab"), "batch", "a.txt"]
        subprocess.run(program, cwd=tmp_path, stdout=file, env=plain, check=True)
    assert (tmp_path / "a.csv").read_bytes().decode().startswith("\ufefftext,")
    assert "好吃,positive" in (tmp_path / "a.csv").read_text(encoding="utf-8")


def test_a_translator_translates_and_long_texts_are_counted(command):
    name = saved("a.txt", "谢谢。\n" + "好" * 900)
    out, remarks = command("batch", name, "--model", "luong-translator")
    assert rows_of(out)[0]["prediction"] == model("luong-translator").run("谢谢。").prediction.text
    assert "read the start: 1." in remarks


def test_evaluate_counts_what_run_predicts(command):
    pairs = [(label, each.label) for label, each in zip(LABELS, predicted(), strict=True)]
    names = ("negative", "positive")
    confusion = [[pairs.count((true, guess)) for guess in names] for true in names]
    scores = json.loads(command("evaluate", saved("plain.xlsx"), "--json")[0])
    assert scores["confusion"] == confusion
    assert scores["accuracy"] == (confusion[0][0] + confusion[1][1]) / len(TEXTS)
    assert scores["classes"]["positive"]["recall"] == confusion[1][1] / 4
    assert f"Accuracy {scores['accuracy']:.1%} on 8 texts" in command("evaluate", "plain.xlsx")[0]


def test_stars_are_scored_only_once_they_are_matched(command):
    name = saved("a.csv", "text,label\nGreat,5\nAwful,1\nSo so,3\nHm,")
    assert "--label-map" in command("evaluate", name, code=2)[1]
    flags = ["--label-map", "5=positive", "--label-map", "1=negative", "--json"]
    out, remarks = command("evaluate", name, *flags)
    assert (json.loads(out)["scored"], json.loads(out)["not_scored"]) == (2, 2)
    assert "'3' in column 'label': 1." in remarks and "have no label: 1." in remarks


@pytest.mark.parametrize(
    ("content", "arguments", "says"),
    [
        (
            "text,review\na,b",
            "batch a.csv",
            "'text', 'review'. Choose the text column. Use --text-column",
        ),
        ("text\na", "batch b.csv", "Cannot read b.csv"),
        ("text\na", "batch a.csv --pair-column b", "no column 'b'"),
        ("text\na", "batch a.csv --out a.json", "must end in .csv or .xlsx"),
        ("text\na", "batch a.csv --mask windw(1)", "Did you mean"),
        ("text\na", "evaluate a.csv", "no labels"),
        ("text,class,category\na,b,c", "evaluate a.csv", "'class', 'category'. Choose one"),
        ("text,label\na,1", "evaluate a.csv --model luong-translator", "gives no class"),
    ],
)
def test_mistakes_exit_with_2_and_print_no_row(command, content, arguments, says):
    saved("a.csv", content)
    out, remarks = command(*arguments.split(), code=2)
    assert out == "" and says in remarks
