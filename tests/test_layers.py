"""Imports run down the table below, never up or sideways, wherever in a file they stand."""

import ast
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGES = {"attn_core": ROOT / "attn_core", "attn_lab": ROOT / "app"}

# From the top. A module belongs to the longest name that it is or lies in, and may import from
# that part and from the rows below.
LAYERS = [
    "attn_lab  attn_lab.server",
    "attn_lab.router  attn_lab.channel",
    "attn_lab.views  attn_lab.answering",
    "attn_lab.exports  attn_lab.components",
    "attn_lab.wire  attn_lab.uploads",
    "attn_lab.scenes",
    "attn_lab.controls",
    "attn_lab.runs",
    "attn_lab.models  attn_lab.nodes",
    "attn_lab.state  attn_lab.store  attn_lab.course",
    "attn_lab.hosting  attn_lab.strings  attn_lab.turns",
    "attn_core  attn_core.training.__main__",
    "attn_core.cli",
    "attn_core.plot  attn_core.training",
    "attn_core.drawings  attn_core.analysis  attn_core.tables",
    "attn_core.models.catalogue",
    "attn_core.models.bundled  attn_core.models.hf  attn_core.models.recording",
    "attn_core.models",
    "attn_core.models.networks",
    "attn_core.scoring",
    "attn_core.attention",
    "attn_core.trace  attn_core.probe  attn_core.effects  attn_core.operands",
    "attn_core.intervention",
    "attn_core.edits",
    "attn_core.masks  attn_core.text  attn_core.saving",
    "attn_core.errors  attn_core.assets  attn_core.display  attn_core.pacing",
]
# A library, and the parts that must not reach it, even through other modules.
WITHOUT = {
    "streamlit": "attn_core  attn_lab.scenes  attn_lab.channel",
    "torch": "attn_core.drawings  attn_core.tables  attn_core.trace  attn_core.intervention "
    "attn_core.masks  attn_core.text  attn_core.errors  attn_core.pacing",
}
# `attn-lab` without a subcommand starts the app.
EXCEPTIONS = {("attn_core.cli", "attn_lab.server")}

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
        new = imports(waiting.pop()) - found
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


@pytest.mark.parametrize("library", WITHOUT)
def test_a_library_stays_out(library):
    wrong = [
        module
        for module in FILES
        if any(within(module, part) for part in WITHOUT[library].split())
        and any(within(other, library) for other in reached(module))
    ]
    assert wrong == []
