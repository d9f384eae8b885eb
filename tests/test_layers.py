"""Imports run down the table below, never up or sideways, wherever in a file they stand."""

import ast
import re
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGES = {"attn_core": ROOT / "attn_core", "attn_lab": ROOT / "app"}

# From the top. A module belongs to the longest name that it is or lies in, and may import from
# that part and from the rows below.
LAYERS = [
    "attn_core.training.__main__",
    "attn_core.recipes",  # so only that forwarder may import it
    "attn_lab  attn_lab.server",
    "attn_lab.pages",
    "attn_lab.controls",
    "attn_lab.state  attn_lab.course",
    "attn_lab.shared  attn_lab.strings",
    "attn_core",
    "attn_core.cli  attn_core.annotated  attn_core.annotated_decoder",
    "attn_core.plot  attn_core.training",
    "attn_core.drawings  attn_core.analysis  attn_core.checks",
    "attn_core.tables",
    "attn_core.models.catalogue",
    "attn_core.models.bundled  attn_core.models.hf  attn_core.models.recording",
    "attn_core.models",
    "attn_core.models.networks  attn_core.trace",
    "attn_core.attention",
    "attn_core.intervention",
    "attn_core.masks",
    "attn_core.text  attn_core.saving",
    "attn_core.picture",
    "attn_core.errors  attn_core.assets  attn_core.pacing  attn_core.cache_size",
]
# These must not reach torch, even through other modules.
WITHOUT_TORCH = ["drawings", "tables", "trace", "intervention", "masks", "text", "errors", "pacing"]
WITHOUT_TORCH += ["picture"]
EXCEPTIONS = {
    ("attn_core.cli", "attn_lab.server"),  # `attn-lab` without a subcommand starts the app
}
# The rows of a long text's map are worked out by the site, but only once they are asked for.
ON_DEMAND = "attn_core.trace.long_maps"

ROW = {part: row for row, parts in enumerate(LAYERS) for part in parts.split()}
FILES = {
    ".".join([package, *path.relative_to(folder).with_suffix("").parts]).removesuffix(
        ".__init__"
    ): path
    for package, folder in PACKAGES.items()
    for path in folder.rglob("*.py")
}


def within(module, part):
    return f"{module}.".startswith(f"{part}.")


def part_of(module):
    return max((part for part in ROW if within(module, part)), key=len)


@cache
def imports(module):
    path, found = FILES[module], set()
    package = module.split(".")[: None if path.stem == "__init__" else -1]
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            start = package[: len(package) - node.level + 1] if node.level else []
            source = ".".join(filter(None, [*start, node.module]))
            names = (f"{source}.{alias.name}" for alias in node.names)
            found |= {name if name in FILES else source for name in names}
    return {name for name in found if (module, name) not in EXCEPTIONS}


def reached(module):
    found, waiting = set(), [module]
    while waiting:
        new = imports(here := waiting.pop()) - found
        if here == ON_DEMAND:
            new = {
                name for name in new if name != "torch" and not within(name, "attn_core.attention")
            }
        found |= new
        waiting += new & FILES.keys()
    return found


def test_the_table_places_every_module():
    assert set(ROW) <= FILES.keys()
    assert [module for module in FILES if part_of(module) in PACKAGES] == list(PACKAGES)


def test_imports_run_down():
    wrong = [
        f"{module} imports {other}"
        for module in FILES
        for other in imports(module) & FILES.keys()
        if part_of(other) != part_of(module) and ROW[part_of(other)] <= ROW[part_of(module)]
    ]
    assert wrong == []


def test_no_module_imports_itself_through_others():
    graph = {module: imports(module) & FILES.keys() for module in FILES}
    assert len(list(TopologicalSorter(graph).static_order())) == len(FILES)


@pytest.mark.parametrize("part", WITHOUT_TORCH)
def test_torch_stays_out(part):
    modules = [module for module in FILES if within(module, f"attn_core.{part}")]
    assert modules and [m for m in modules if any(within(it, "torch") for it in reached(m))] == []


def test_only_the_adapter_knows_streamlit():
    users = [module for module in FILES if any(within(it, "streamlit") for it in imports(module))]
    assert {module.rpartition(".")[0] for module in users} == {"attn_lab.server.adapter"}


def test_only_the_adapters_name_streamlits_private_elements():
    files = [*PACKAGES["attn_lab"].rglob("*.css"), *PACKAGES["attn_lab"].rglob("*.js")]
    private = re.compile(r"data-testid|\.st[A-Z]|history\.\w+State =|PopStateEvent")
    found = {path.name for path in files if private.search(path.read_text("utf-8"))}
    assert found == {"streamlit.css", "streamlit.js"}


def test_every_folder_of_the_table_is_in_the_manual():
    manual = (ROOT / "docs/reference/development.md").read_text("utf-8")
    names = {part.split(".")[1] for part in ROW if "." in part}
    assert [name for name in names if not re.search(rf"\b{name}(/|\.py)", manual)] == []
