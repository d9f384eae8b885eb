"""Each error and warning that can reach a page or a notebook says the same in Chinese."""

import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
# These speak only to a terminal, which speaks English.
TERMINAL = (
    "attn_core/cli/",
    "attn_core/recipes/",
    "attn_core/training/",
    "app/course/reading.py",
    "app/course/catalogue.py",
    "app/server/start.py",
)
# Their first argument is put into both messages, unless `zh` is given for the Chinese one.
NAMING = ("one_of", "whole_number", "true_or_false", "some_texts", "unless_damaged")
CHINESE, ENGLISH_WORDS = re.compile("[一-鿿]"), re.compile("[a-z]+ [a-z]+")

TREES = {
    path.relative_to(ROOT).as_posix(): ast.parse(path.read_text("utf-8"))
    for folder in ("attn_core", "app")
    for path in sorted((ROOT / folder).rglob("*.py"))
}


def inside(tree, kind):
    return [node for node in ast.walk(tree) if isinstance(node, kind)]


def name_of(node):
    return getattr(node, "id", None) or getattr(node, "attr", None)


def error_classes():
    classes = [each for tree in TREES.values() for each in inside(tree, ast.ClassDef)]
    names = {"InputError", "RunWarning"}
    while new := {each.name for each in classes if names & set(map(name_of, each.bases))} - names:
        names |= new
    return {each.name: each for each in classes if each.name in names}


ERRORS = error_classes()


def writes_its_own_message(name):
    makers = (each for each in ERRORS[name].body if getattr(each, "name", "") == "__init__")
    return any("zh" not in [each.arg for each in maker.args.args] for maker in makers)


def constructions(tree):
    for call in inside(tree, ast.Call):
        if (name := name_of(call.func)) in ERRORS and not writes_its_own_message(name):
            yield call
    for each in inside(tree, ast.ClassDef):
        if each.name in ERRORS and ERRORS.keys() & set(map(name_of, each.bases)):
            yield from (call for call in inside(each, ast.Call) if name_of(call.func) == "__init__")


def is_chinese(node):
    """It is written in Chinese or passes on a `zh`, and no field of it is filled with English."""
    fields = inside(node, ast.FormattedValue)
    fillings = (str(each.value) for field in fields for each in inside(field.value, ast.Constant))
    if any(ENGLISH_WORDS.search(each) for each in fillings):
        return False
    return bool(CHINESE.search(source := ast.unparse(node)) or re.search(r"\bzh\b", source))


def faults(tree):
    """The lines of those that lack their Chinese."""
    lines = []
    for call in constructions(tree):
        given = call.args[1:2] + [each.value for each in call.keywords if each.arg == "zh"]
        if not any(map(is_chinese, given)):
            lines.append(call.lineno)
    for call in (each for each in inside(tree, ast.Call) if name_of(each.func) in NAMING):
        name = call.args[0].value if isinstance(call.args[0], ast.Constant) else ""
        if " " in name and not CHINESE.search(ast.unparse(call)):
            lines.append(call.lineno)
    return lines


def test_each_error_and_warning_has_its_chinese():
    shown = {path: tree for path, tree in TREES.items() if not path.startswith(TERMINAL)}
    assert [f"{path}:{line}" for path, tree in shown.items() for line in faults(tree)] == []


@pytest.mark.parametrize(
    "code",
    [
        'InputError("Too long.")',
        'errors.InputError("Too long.", "Too long.")',
        "InputError(message, message)",
        'WriteError(f"{error} It is kept.")',
        'SeesFutureWarning("It sees ahead.")',
        """InputError("No.", f"{name or 'the module'} 没有注意力。")""",
        'whole_number("the layer", layer, 0, 3)',
        'class UnknownKind(InputError):\n def __init__(self): super().__init__("Unknown.")',
    ],
)
def test_english_alone_would_be_found(code):
    assert faults(ast.parse(code))
