import re
from pathlib import Path

import pytest

from attn_core.training.tables import documents

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize(
    "name",
    [
        "README.md",
        "docs/python.md",
        "docs/explanations.md",
        pytest.param("docs/own-model.md", marks=pytest.mark.real),
    ],
)
def test_the_examples_run(name):
    examples = re.findall(
        r"```python\n(.*?)```", (ROOT / name).read_text(encoding="utf-8"), re.DOTALL
    )
    assert examples
    for example in examples:
        exec(example, {})


def test_links_lead_to_files():
    for path in documents():
        for link in re.findall(r"\]\(([^)#:]+)[)#]", path.read_text(encoding="utf-8")):
            assert (path.parent / link).exists(), (path, link)
