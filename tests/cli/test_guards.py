"""What every command refuses or keeps: its inputs, its flags, and its text when redirected."""

import io
import shutil
import sys
from argparse import _SubParsersAction
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import numpy as np
import pytest

from attn_core.cli import main
from attn_core.cli.arguments import parser

QUICK = ("--model", "bilstm-classifier")


def stored():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture
def files(command, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    Path("in.csv").write_text("text,label\ngood,positive\nbad,negative\n")
    Path("link.csv").symlink_to("in.csv")
    Path("hard.csv").hardlink_to("in.csv")
    for folder in ("folder/inner", "links"):
        Path(folder).mkdir(parents=True)
    shutil.copy("in.csv", "folder/inner/a.csv")
    Path("links/a.csv").symlink_to("../in.csv")
    with Path("mask.csv").open("wb") as file:
        np.save(file, np.ones((1, 3), bool))
    shutil.copytree(Path(__file__).parents[1] / "samples/model-v3/bilstm-classifier", "mine")
    Path("mine/README.md").write_text("a card")
    Path("weights.csv").symlink_to("mine/weights.safetensors")


@pytest.mark.parametrize(
    "arguments",
    [
        "heads in.csv --out in.csv",
        "heads in.csv --out new.csv --out link.csv",
        "heads link.csv --out in.csv",
        "heads in.csv --out hard.csv",
        "heads in.csv --out=~/in.csv",
        "batch in.csv --out missing/../in.csv",
        "batch folder --out folder/inner/a.csv",
        "batch links --out in.csv",
        "explain good --mask-file mask.csv --out mask.csv",
        "links good --mask-file pooling=mask.csv --out mask.csv",
        "explain good --model mine --out weights.csv",
        "explain - --out in.csv",
        "train mine/README.md --out mine --overwrite",
    ],
)
def test_no_output_replaces_an_input(command, files, monkeypatch, arguments):
    before = stored()
    with Path("in.csv").open() as file:
        monkeypatch.setattr(sys, "stdin", file)
        assert "which is being read" in command(*arguments.split(), code=2)[1]
    assert stored() == before


def test_a_result_may_lie_beside_the_inputs(command, files):
    command("batch", "folder", "--out", "folder/new.csv", *QUICK)
    for _ in range(2):
        command("batch", "in.csv", "--model", "mine", "--out", "mine/result.csv")


def test_a_second_model_is_refused(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["evaluate", "a.csv", "--model", "A", "--model", "B"])
    assert "--model: it is given twice" in capsys.readouterr().err


def test_a_second_value_of_another_flag_is_remarked_on(command):
    out, remarks = command("explain", "good", "--head", "0", "--head=1", "--json")
    assert '"head": 1' in out and "--head is given twice, and only its last" in remarks
    assert "twice" not in command("explain", "good", "--head", "1", "--head=1")[1]


def test_a_label_cannot_be_matched_twice(command, files):
    pairs = ("--label-map", "1=positive", "--label-map", "1.0=negative")
    assert "one of your labels twice" in command("evaluate", "in.csv", *pairs, code=2)[1]


def test_no_flag_of_any_command_keeps_its_last_value_unsaid():
    (commands,) = (each for each in parser()._actions if isinstance(each, _SubParsersAction))
    kinds = {
        type(each).__name__ for command in commands.choices.values() for each in command._actions
    }
    assert "_Single" in kinds and "_StoreAction" not in kinds


def test_evaluate_names_its_model(command, files):
    assert "by bilstm-classifier." in command("evaluate", "in.csv", *QUICK)[0]


def test_redirected_output_keeps_chinese_under_a_western_code_page(command):
    out, err = (io.TextIOWrapper(io.BytesIO(), encoding="cp1252") for _ in range(2))
    with redirect_stdout(out), redirect_stderr(err):
        command("explain", "好吃", "--out", "图.csv", *QUICK)
    assert "好吃" in out.buffer.getvalue().decode()
    assert "Saved 图.csv" in err.buffer.getvalue().decode()
