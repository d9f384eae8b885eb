"""How many times a model runs when a visitor picks another layer or head."""

from unittest import mock

from attn_lab.controls.nodes import Node
from attn_lab.pages import showing
from attn_lab.pages.navigation import PAGES
from attn_lab.state.models import Models
from attn_lab.state.request import Request
from attn_lab.state.session import Session

from .harness import report


def count(page: str) -> tuple[int, int]:
    """The changes made on that page, and the runs that they caused."""
    parts = [part for _, part in showing.show(Request(page), Session()) if isinstance(part, Node)]
    menus = [node.attributes for part in parts for node in part.walk() if node.tag == "select"]
    changes = {
        menu["key"]: "1" if menu["shows"] == "0" else "0"
        for menu in menus
        if menu["key"].endswith(("layer", "head"))
    }
    with mock.patch.object(Models, "_compute", autospec=True, side_effect=Models._compute) as runs:
        for name, value in changes.items():
            assert "problem" not in dict(showing.show(Request(page, {name: value}), Session()))
    return len(changes), runs.call_count


def main() -> None:
    counts = [count(name) for name, page in PAGES.items() if page.has_sentence]
    totals = [str(sum(column)) for column in zip(*counts, strict=True)]
    report(["Another layer or head", "Changes", "Model runs"], [["All pages", *totals]])


if __name__ == "__main__":
    main()
