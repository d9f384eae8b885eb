import re
import shlex
import shutil
from pathlib import Path

import pytest

from attn_core.assets import ASSETS
from attn_core.cli import main
from attn_core.training.tables import documents

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize(
    "name",
    [
        "README.md",
        "docs/python.md",
        "docs/explanations.md",
        "docs/figures.md",
        "docs/files.md",
        pytest.param("docs/own-model.md", marks=pytest.mark.real),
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


@pytest.mark.parametrize("name", ["README.md", "docs/commands.md", "docs/files.md"])
def test_the_commands_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(ASSETS / "example-reviews.csv", "reviews.csv")
    lines = re.findall(r"^attn-lab (\w.*)", (ROOT / name).read_text(encoding="utf-8"), re.MULTILINE)
    assert lines
    for line in lines:
        assert main(shlex.split(line, comments=True)) == 0, line


def test_links_lead_to_files():
    for path in documents():
        for link in re.findall(r"\]\(([^)#:]+)[)#]", path.read_text(encoding="utf-8")):
            assert (path.parent / link).exists(), (path, link)
