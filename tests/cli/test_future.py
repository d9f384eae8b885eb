import json

import pytest

import tiny

TEXT = "The cat sat on the mat"


@pytest.fixture
def gpt(command, tmp_path):
    (tmp_path / "texts.csv").write_text(f"text\n{TEXT}\na very bad film\nthe food was good\n")
    tiny.saved(tmp_path / "gpt", "gpt2")
    return lambda *arguments: command(*arguments, "--model", tmp_path / "gpt")


@pytest.mark.parametrize(
    "arguments",
    [
        ("evaluate", "texts.csv"),
        ("batch", "texts.csv"),
        ("heads", "texts.csv"),
        ("explain", TEXT),
        ("effects", TEXT),
        ("links", TEXT),
    ],
)
def test_a_command_remarks_once_on_an_open_future(gpt, arguments):
    remarks = gpt(*arguments, "--mask", "hide(1)")[1]
    assert remarks.count("The mask own & hide(1) does not open the future.") == 1
    assert "Warning" not in remarks
    assert "future" not in "".join(gpt(*arguments, "--mask", "own & hide(1)"))


@pytest.mark.parametrize(("mask", "opened"), [("hide(1)", True), ("own & hide(1)", False)])
def test_a_lower_perplexity_is_better_only_without_the_future(gpt, mask, opened):
    arguments = "evaluate", "texts.csv", "--mask", mask
    assert ("Lower is better" in gpt(*arguments)[0]) is not opened
    assert json.loads(gpt(*arguments, "--json")[0])["sees_future"] is opened
