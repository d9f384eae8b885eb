import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import attn_core as ac
import tiny
from attn_core.assets import ASSETS
from support import model


@pytest.fixture
def reviews(command):
    frame = pd.read_csv(ASSETS / "example-reviews.csv")
    frame["language"] = ["en" if text.isascii() else "zh" for text in frame["text"]]
    frame.to_csv("a.csv", index=False)
    return frame


def test_it_prints_and_saves_the_librarys_table(command, reviews):
    flags = [
        "--mask",
        "window(0)",
        "--change",
        "sharp=--top-k 2 --heads 3.1,2.0",
        "--by",
        "language",
    ]
    saved = [
        each for suffix in (".csv", ".xlsx", ".md", ".tex") for each in ("--out", f"t{suffix}")
    ]
    out, _ = command("compare", "a.csv", *flags, *saved)
    changes = {"own": {}, "window(0)": {"mask": "window(0)"}}
    changes["sharp"] = {"top_k": 2, "heads": [(3, 1), (2, 0)]}
    models = {"transformer-classifier": model("transformer-classifier")}
    expected = ac.compare(
        models, changes, reviews["text"], reviews["label"], by=reviews["language"]
    )
    for found in (pd.read_csv("t.csv"), pd.read_excel("t.xlsx")):
        pd.testing.assert_frame_equal(found, expected, check_dtype=False)
    accuracy = f"{100 * expected['accuracy'][1]:.1f}"
    assert expected.attrs["summary"] in out and accuracy in out
    assert all(accuracy in Path(name).read_text("utf-8") for name in ("t.md", "t.tex"))
    said = json.loads(command("compare", "a.csv", *flags, "--json", "--language", "zh")[0])
    assert "条文本" in said["summary"] and len(said["rows"]) == 9


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--mask", "own"], "always comes first"),
        (["--by", "nowhere"], "no column 'nowhere'"),
        (["--by", "text"], "60 different values"),
        (["--out", "t.docx"], "must end in one of"),
        (["--out", "a.csv"], "being read"),
        (["--change", "x=--hard --heads 9.9"], "'x' does not fit"),
        (["--change", "x=--boost keys(1)=inf"], "positive, finite"),
        (["--change", "x=--boost keys(1)"], "cells and a factor"),
        ([each for n in range(200) for each in ("--mask", f"window({n})")], "limit is 200"),
    ],
    ids=range(9),
)
def test_bad_input_is_refused_before_any_work(command, reviews, flags, said):
    _, remarks = command("compare", "a.csv", *flags, code=2)
    assert said in remarks and "This takes" not in remarks


@pytest.mark.parametrize("change", ["--hard", "x=", "x=--hrad", "x=--seed a"])
def test_a_change_that_makes_no_sense_is_named(command, reviews, change, capsysbinary):
    with pytest.raises(SystemExit):
        command("compare", "a.csv", f"--change={change}")
    assert b"argument --change" in capsysbinary.readouterr().err


def test_a_change_keeps_the_spaces_and_quotes_of_its_mask(command, reviews):
    mask = 'own & hide("not", "very good")'
    out, _ = command("compare", "a.csv", "--mask", mask, f"--change=x=--mask {mask}", "--json")
    _, one, other = json.loads(out)["rows"]
    assert one | {"change": "x"} == other and other["flips"] > 0


def test_head_changes_ranks_the_heads(command):
    Path("a.txt").write_text("The cat sat\ngood food\n")
    tiny.saved(Path("one"), "bert")
    tiny.saved(Path("two"), "bert", initializer_range=0.5)
    shutil.copytree("one", "same")
    for after, differs in (("two", True), ("same", False)):
        out, _ = command("head-changes", "a.txt", "--before", "one", "--after", after, "--json")
        changes = [row["change"] for row in json.loads(out)]
        assert changes == sorted(changes, reverse=True) and (changes[-1] > 0) == differs
