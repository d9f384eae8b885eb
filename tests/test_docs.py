import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest

import attn_core as ac
from attn_core.assets import ASSETS
from attn_core.cli import main
from attn_core.training.tables import documents
from attn_lab.controls.experiments import PASSAGE
from planted import IDS, PLANTED

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize(
    "name",
    [
        "README.md",
        "docs/python.md",
        "docs/explanations.md",
        "docs/figures.md",
        "docs/reference/files.md",
        "docs/own-code.md",
        pytest.param("docs/own-model.md", marks=pytest.mark.real),
        pytest.param("docs/chat.md", marks=pytest.mark.real),
    ],
)
def test_the_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = re.findall(
        r"```python\n(.*?)```", (ROOT / name).read_text(encoding="utf-8"), re.DOTALL
    )
    assert examples
    for example in examples:
        exec(example, {})


@pytest.mark.parametrize(
    "name",
    [
        "README.md",
        "docs/commands.md",
        "docs/reference/files.md",
        pytest.param("docs/chat.md", marks=pytest.mark.real),
    ],
)
def test_the_commands_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(ASSETS / "example-reviews.csv", "reviews.csv")
    lines = re.findall(r"^attn-lab (\w.*)", (ROOT / name).read_text(encoding="utf-8"), re.MULTILINE)
    assert lines
    for line in lines:
        assert main(shlex.split(line, comments=True)) == 0, line


@pytest.mark.real
def test_the_experiments_find_what_their_page_says(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    reviews = pd.read_csv(ASSETS / "example-reviews.csv")["text"]
    Path("sentences.txt").write_text("\n".join(filter(str.isascii, reviews)))
    Path("story.txt").write_text(PASSAGE)
    page, found = (ROOT / "docs/experiments.md").read_text(encoding="utf-8"), {}
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        assert len(example.splitlines()) <= 10
        exec(example, found)

    sweep, before = found["sweep"]["value"], found["sweep"].attrs["before"]
    assert f"from {100 * before:.0f} % to {100 * sweep.iloc[-1]:.0f} %" in page
    assert sweep.iloc[0] > 0.9 * before
    worst = found["effects"].nsmallest(8, "effect")
    assert {(7, 3), (7, 9), (8, 6), (8, 10)} <= set(zip(worst["layer"], worst["head"], strict=True))
    stated = re.search(r"perplexities are (\S+), (\S+) and (\S+)\. ", page).groups()
    assert found["perplexities"] == pytest.approx(list(map(float, stated)), rel=0.005)
    on_sep = 100 * found["on_sep"][4:10]
    assert f"takes {on_sep.min():.0f} to {on_sep.max():.0f} %" in page
    looking_ahead = found["statistics"].nlargest(2, "next")
    assert sorted(looking_ahead[["layer", "head"]].to_numpy().tolist()) == [[2, 0], [2, 9]]


def test_the_readmes_lines_on_your_own_code_run():
    (lines,) = re.findall(r"```py\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)
    given = {
        "ac": ac,
        "module": PLANTED["left padding"].module(False),
        "x": IDS,
        "tokens": range(7),
    }
    exec(lines, given)
    assert len(lines.splitlines()) <= 5 and len(given["run"].calls) == 2


def test_links_lead_to_files():
    for path in documents():
        for link in re.findall(r"\]\(([^)#:]+)[)#]", path.read_text(encoding="utf-8")):
            assert (path.parent / link).exists(), (path, link)
