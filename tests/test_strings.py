"""Each phrase has both languages, is shown somewhere, and stands beside the code that shows it."""

import ast
import re
from functools import cache
from pathlib import Path

import pytest

from attn_core.text.phrases import Phrases
from attn_lab.strings import STRINGS

ROOT = Path(__file__).parents[1]
APP, CORE = ROOT / "app", ROOT / "attn_core"
FILES = [*sorted(APP.rglob("*.toml")), *sorted(CORE.rglob("strings.toml"))]


@cache
def written_in(path):
    """The strings in a module, a script, or all of those in a folder, with {} for a value."""
    if path.is_dir():
        files = [*path.rglob("*.py"), *path.rglob("*.js")]
        return frozenset().union(*map(written_in, files))
    source = path.read_text("utf-8")
    if path.suffix == ".js":
        return frozenset(f"browser.{name}" for name in re.findall(r'(?:TEXTS\.|")(\w+)', source))
    found = set()
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Constant(str(text)):
                found.add(text)
            case ast.JoinedStr(parts):
                found.add(
                    "".join(
                        each.value if isinstance(each, ast.Constant) else "{}" for each in parts
                    )
                )
            case ast.keyword("terms", ast.Constant(text)):
                found |= {f"term.{name}{end}" for name in text.split() for end in ("", ".is")}
            case ast.Call(ast.Name("Page"), [ast.Constant(name), *_]):
                found.add(f"page.{name}")
            case ast.Call(ast.Name("Item"), [ast.Constant(kind), ast.Constant(name)]):
                ends = {"title": [".title", ".subtitle"], "help": [".table"]}.get(kind, [])
                found |= {name + end for end in ends}
            case ast.ClassDef(bases=[ast.Name("IntEnum")], body=members):
                found |= {each.targets[0].id for each in members if isinstance(each, ast.Assign)}
    return frozenset(found)


def owner(file):
    """The code that may use a file's phrases. A page's are that page's alone."""
    if file.parent == APP / "pages":
        return file.with_suffix(".py")
    return file.parent if APP / "pages" in file.parents else APP if APP in file.parents else CORE


@cache
def templates(code):
    starts = (
        each for each in written_in(code) if re.fullmatch(r"[a-z][\w.-]*(\{\}[\w.-]*)+", each)
    )
    return [re.compile(re.escape(each).replace(r"\{\}", "(.+)")) for each in starts]


def is_used(key, code):
    """It is written out, or is made of parts that each are: in a template, or as an ending."""
    ours = written_in(code)

    def is_a_value(text):
        known = ours, written_in(CORE)  # such as a task, or the name of a method
        return text.isdecimal() or any(text in each for each in known)

    if key in ours:
        return True
    if any(
        it and all(map(is_a_value, it.groups()))
        for it in (t.fullmatch(key) for t in templates(code))
    ):
        return True
    start, _, end = key.rpartition(".")
    ending = f".{end}" in ours or (".{}" in ours and is_a_value(end))
    return bool(start) and ending and is_used(start, code)


def named(file):
    return file.relative_to(ROOT).as_posix()


@pytest.mark.parametrize("file", FILES, ids=named)
def test_each_phrase_has_both_languages_with_the_same_fields(file):
    for key, texts in Phrases(file).items():
        english, chinese = (set(re.findall(r"{(\w+)", text)) for text in texts)
        assert english == chinese and all(texts), key


@pytest.mark.parametrize("file", FILES, ids=named)
def test_each_phrase_is_used_by_the_code_beside_it(file):
    assert [key for key in Phrases(file) if not is_used(key, owner(file))] == []


@pytest.mark.parametrize("file", FILES, ids=named)
def test_a_phrase_left_over_would_be_found_next_to_any_key(file):
    for key in Phrases(file):
        for spare in (f"{key}_spare", f"{key}.spare_one", f"{key.rpartition('.')[0]}.spare_one"):
            assert not is_used(spare, owner(file)), spare


def test_each_key_that_the_app_asks_for_is_its_own_or_shared():
    homes = {key: owner(file) for file in FILES if APP in file.parents for key in Phrases(file)}
    wrong = [
        f"{named(path)}: {key}"
        for path in APP.rglob("*.py")
        for key in re.findall(r'\bt\(\s*"([^"]+)"\s*[,)]', path.read_text("utf-8"))
        if key not in STRINGS
        or not (key.startswith("page.") or homes.get(key, APP) in (path, *path.parents))
    ]
    assert wrong == []
