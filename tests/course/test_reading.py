"""A teacher's lesson files."""

import re
from pathlib import Path

import pytest

from attn_core import InputError
from attn_core.cli import main
from attn_lab.course import catalogue
from attn_lab.course.facts import FACTS
from attn_lab.course.reading import read_lesson
from reading import Shown

ROOT = Path(__file__).parents[2]
SAMPLE = ROOT / "tests/samples/lesson-v1/irony.yaml"
TEXT = SAMPLE.read_text(encoding="utf-8")


@pytest.fixture(autouse=True)
def only_the_bundled_lessons_afterwards():
    yield
    catalogue.configure([])


def test_version_1_opens_whole_and_joins_the_course():
    catalogue.configure([SAMPLE.parent])
    (step,) = catalogue.lessons()[-1].steps
    assert step.question.choices[1] == ("delay", "delay") and step.question.right == 1
    assert [check[:3] for check in step.checks] == [
        ("label", "=", "negative"),
        ("probability", ">", 80),
    ]
    assert (step.page, step.terms, step.where, step.rewrite) == (
        "overview",
        ("classifier",),
        "sentence",
        True,
    )
    assert "11 · Irony" in Shown("lessons").text
    assert "It still says Positive" in Shown("overview", learn="irony.1", text="I love it!").text
    assert (
        "模型现在有"
        in Shown("overview", learn="irony.1", text="This is awful, I hate it.", lang="zh").text
    )


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("version: 1", "version: 2", 1, "version 1"),
        ("title: Irony", "titel: Irony", 2, "'titel' is no field"),
        ("title: Irony", "title: Irony: a test", 2, "put quotes"),
        ("title: Irony", "title:", 2, "a text belongs here"),
        ("page: overview", "page: home", 4, "Use: overview, compare"),
        ("    rewrite: yes", "\trewrite: yes", 7, "Indent with spaces"),
        ("    rewrite: yes", "    rewrite: yes\n    rewrite: no", 8, "given twice"),
        ("[classifier]", "[irony]", 11, "'irony' is no term"),
        ("[classifier]", "classifier", 11, "a list"),
        ("right: 1", "right: 3", 15, "Use: 1, 2"),
        ("[great, delay]", "[]", 14, "1 to 50 items"),
        ("label = negative", "lable = negative", 19, "'lable' is no fact of the page overview"),
        ("label = negative", "label == negative", 19, "a fact, one of"),
        ("label = negative", "label > negative", 19, "no sign for label"),
        ("{top_word}", "{best_word}", 20, "'best_word' is no fact"),
        ("> 80", "> eighty", 21, "not a number"),
        ("> 80", "> nan", 21, "not a number"),
        ("It is only {probability} sure.", "{probability}", 22, "'probability' is no field"),
        ("      zh:", "      fr:", 25, "Use: en, zh"),
        ("    task:", "    # task:", 4, "lacks task"),
    ],
)
def test_a_mistake_is_refused_with_its_line(tmp_path, old, new, line, cause):
    assert TEXT.count(old) == 1
    (path := tmp_path / "a.yaml").write_text(TEXT.replace(old, new), encoding="utf-8")
    with pytest.raises(InputError, match=f"a.yaml, line {line}: .*{re.escape(cause)}"):
        read_lesson(path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows_reads_the_same(tmp_path, encoding):
    (path := tmp_path / "07 - irony.yaml").write_text(TEXT, encoding=encoding, newline="\r\n")
    assert read_lesson(path) == read_lesson(SAMPLE)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (TEXT.encode("gbk"), "line 20: this is not UTF-8"),
        (b"[" * 9000, "nested too deeply"),
        (b"#" * 200_001, "up to 200,000 bytes"),
        (b"- a list", "name: value"),
    ],
    ids=range(5),
)
def test_the_command_refuses_to_start_on_what_is_no_lesson(tmp_path, capsys, content, cause):
    (tmp_path / "a.yml").write_bytes(content)
    assert main(["--lessons", str(tmp_path)]) == 2
    assert cause in capsys.readouterr().err


def test_files_come_in_the_order_of_their_numbers_and_need_new_names(tmp_path):
    with pytest.raises(InputError, match="a folder with"):
        catalogue.configure([tmp_path / "missing"])
    for name in ("10-b.yaml", "2-c.YML", "._2-c.yml", "notes.txt"):
        (tmp_path / name).write_text(TEXT, encoding="utf-8")
    catalogue.configure([tmp_path])
    assert [each.name for each in catalogue.lessons()[10:]] == ["c", "b"]
    (tmp_path / "causal.yaml").write_text(TEXT, encoding="utf-8")
    with pytest.raises(InputError, match="named causal already"):
        catalogue.configure([tmp_path])


def test_the_manual_shows_the_sample_and_names_every_fact():
    manual = (ROOT / "docs/lessons.md").read_text(encoding="utf-8")
    assert TEXT in manual
    manual = (ROOT / "docs/reference/lessons.md").read_text(encoding="utf-8")
    names = {re.sub(r"_\d\d$", "_RC", name) for facts in FACTS.values() for name in facts}
    assert [name for name in names if f"`{name}`" not in manual] == []
