"""A teacher's lesson files."""

import re
from pathlib import Path

import pytest

from attn_core import InputError
from attn_core.cli import main
from attn_lab.course import catalogue
from attn_lab.course.facts import CHOICES, FACTS
from attn_lab.course.reading import read_lesson
from attn_lab.course.settings import SETTINGS
from attn_lab.pages.steps.paths import PATHS
from attn_lab.state.models import Models
from attn_lab.state.request import Request
from reading import Shown, text_of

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
    assert "18 · Irony" in Shown("lessons").text
    assert "It still says Positive" in Shown("overview", learn="irony.1", text="I love it!").text
    assert (
        "模型现在有"
        in Shown("overview", learn="irony.1", text="This is awful, I hate it.", lang="zh").text
    )


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("version: 1", "version: 3", 1, "version 1 or 2"),
        ("    rewrite: yes", "    uses: text", 7, "'uses' is no field"),
        ("title: Irony", "titel: Irony", 2, "'titel' is no field"),
        ("title: Irony", "title: Irony: a test", 2, "put quotes"),
        ("title: Irony", r'title: "\UFFFFFFFF"', 2, "stands for no character"),
        ("title: Irony", r'title: "\U00110000"', 2, "stands for no character"),
        ("title: Irony", r'title: "\uD83D"', 2, "stands for no character"),
        ("title: Irony", "title: 反话反话反话反话\n# \v", 3, "invisible character U+000B"),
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


def test_an_emoji_may_be_escaped_as_json_does(tmp_path):
    changed = TEXT.replace("title: Irony", r'title: "\uD83D\uDE00"')
    (path := tmp_path / "a.yaml").write_text(changed, encoding="utf-8")
    assert read_lesson(path).title.en == "😀"


def test_version_2_names_what_a_task_uses():
    catalogue.configure([ROOT / "tests/samples/lesson-v2"])
    (step,) = catalogue.lessons()[-1].steps
    solved = {name: each.en for name, each in step.settings.items()} | {"hide2": "not"}
    assert step.uses == ("hide2",) and solved["unpool2"] == "1"
    assert "from Negative to Positive" in Shown("compare", learn="negation.1", **solved).text
    both = Shown("compare", learn="negation.1", hide1="not", unpool1=1, **solved)
    assert "does not ask for" in both.text and "data-done" not in both["check"].attributes


@pytest.mark.parametrize("label", ["Negative", '"negative"', "'NEGATIVE'", "“负面”"])
def test_a_label_may_be_written_as_the_page_shows_it(tmp_path, capsys, label):
    (tmp_path / "a.yaml").write_text(TEXT.replace("= negative", f"= {label}"), encoding="utf-8")
    catalogue.configure([tmp_path])
    assert "now" in Shown("overview", learn="a.1", text="This is awful, I hate it.").text
    assert capsys.readouterr().err == ""


SENTENCE = "      text: Oh great, another delay."


@pytest.mark.parametrize(
    ("changes", "line", "cause"),
    [
        ({"= negative": "= negatve"}, 19, "never 'negatve'. Use: negative, neutral, positive"),
        ({"> 80": "> 800"}, 21, "runs from 0 to 100"),
        ({"> 80": "> 100"}, 21, "runs from 0 to 100"),
        ({"> 80": "= 80"}, 21, "not rounded"),
        ({"probability > 80": "label = neutral"}, 21, "together with the earlier"),
        ({"label = negative": "probability <= 80"}, 21, "together with the earlier"),
        ({SENTENCE: "      sentence: Oh great"}, 6, "no setting 'sentence'"),
        ({SENTENCE: "      neutral: maybe"}, 6, "neutral cannot be 'maybe'"),
        ({SENTENCE: "      text: We are #1 here"}, 6, "'#1 here' is read as a comment"),
        ({"Irony": "Irony # 2"}, 2, "'# 2' is read as a comment"),
        (
            {"overview": "compare", "{top_word}": "it", SENTENCE: "      model: bilstm"},
            6,
            "Use: transformer-classifier, bilstm-classifier",
        ),
        (
            {"overview": "compare", "{top_word}": "it", SENTENCE: "      model: luong-translator"},
            19,
            "gives no label",
        ),
    ],
)
def test_what_cannot_be_meant_opens_and_is_reported_with_its_line(
    tmp_path, capsys, changes, line, cause
):
    text = TEXT
    for old, new in changes.items():
        text = text.replace(old, new)
    (tmp_path / "a.yaml").write_text(text, encoding="utf-8")
    catalogue.configure([tmp_path])
    said = f"line {line}: .*{re.escape(cause)}"
    assert re.search(f"a.yaml, {said}", capsys.readouterr().err)
    assert re.search(said, Shown("lessons", learn="a.1").text)
    assert f"第 {line} 行" in Shown("lessons", learn="a.1", lang="zh").text


def test_sound_lessons_raise_no_doubt(tmp_path):
    sound = TEXT.replace(SENTENCE, '      text: "We are #1"  # a comment\n      neutral: no')
    (path := tmp_path / "a.yaml").write_text(sound, encoding="utf-8")
    (step,) = read_lesson(path).steps
    assert step.settings["neutral"].en == "0" and not step.doubts
    assert [doubt for stop in catalogue.stops() for doubt in stop.step.doubts] == []


@pytest.mark.parametrize("page", FACTS)
def test_a_lesson_may_set_all_that_a_link_holds(page):
    manual = (ROOT / "docs/reference/app.md").read_text(encoding="utf-8")
    path = "`/`" if page == "overview" else f"`/{page}`"
    rows = [row.split("|")[1:3] for row in manual.splitlines() if row.startswith("|")]
    listed = re.sub(r"\(.*?\)", "", " ".join(names for where, names in rows if path in where))
    names = {re.sub("N$", "2", name) for name in re.findall(r"`(\w*[^\W_])`", listed)}
    assert names and names <= set(SETTINGS[page])


def test_the_stages_that_a_lesson_may_name_are_the_pages():
    stages = (each.stages(Models(Request("steps"))) for each in PATHS.values())
    assert {stage.name for each in stages for stage in each} == set(CHOICES["steps"]["stage"])
    assert set(PATHS) == set(CHOICES["steps"]["path"])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows_reads_the_same(tmp_path, encoding):
    (path := tmp_path / "07 - irony.yaml").write_text(TEXT, encoding=encoding, newline="\r\n")
    assert read_lesson(path) == read_lesson(SAMPLE)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (TEXT.encode("gbk"), "line 20: this is not UTF-8"),
        (TEXT.encode("ascii", "ignore").decode().encode("utf-16-le"), "line 1: this is not UTF-8"),
        (b"[" * 9000, "nested too deeply"),
        (b"#" * 200_001, "up to 200,000 bytes"),
        (b"- a list", "name: value"),
    ],
    ids=range(6),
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
    assert [each.name for each in catalogue.lessons()[17:]] == ["c", "b"]
    (tmp_path / "causal.yaml").write_text(TEXT, encoding="utf-8")
    with pytest.raises(InputError, match="named causal already"):
        catalogue.configure([tmp_path])


def test_a_teachers_lesson_keeps_a_name_that_part_two_has_too(tmp_path, capsys):
    (tmp_path / "cache.yaml").write_text(TEXT, encoding="utf-8")
    catalogue.configure([tmp_path])
    assert "replaces the bundled lesson cache" in capsys.readouterr().err
    assert "12 · Irony" in Shown("lessons").text and len(catalogue.lessons()) == 17


def test_the_contents_come_in_parts():
    assert "Added by your teacher" not in Shown("lessons").text
    catalogue.configure([SAMPLE.parent])
    shown = Shown("lessons")
    numbers = {
        name: [int(each) for each in re.findall(r"(\d+) · ", text_of(shown[f"part-{name}"]))]
        for name in ("one", "two", "three", "added")
    }
    assert numbers == {
        "one": [*range(1, 11)],
        "two": [*range(11, 17)],
        "three": [17],
        "added": [18],
    }


def test_the_manual_shows_the_sample_and_names_every_fact():
    manual = (ROOT / "docs/lessons.md").read_text(encoding="utf-8")
    assert TEXT.replace("version: 1", "version: 2") in manual.replace("    uses: text\n", "")
    names = {re.sub(r"_\d\d$", "_RC", name) for facts in FACTS.values() for name in facts}
    assert [name for name in names if f"`{name}`" not in manual] == []
