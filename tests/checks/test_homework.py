"""The exercises and the reading of students' files. Here the answers run in this process."""

import json
from pathlib import Path

import pytest

from attn_core.checks.homework.attempting import Attempt, Job, attempt
from attn_core.checks.homework.exercises import EXERCISES
from attn_core.checks.homework.finding import students
from attn_core.checks.homework.marking import mark, prepare
from attn_core.checks.homework.starters import starter
from attn_core.cli import main
from solving import FIRST, IMPORTS, MISTAKES, SECOND

LESSONS = Path(__file__).parents[2] / "app/course/lessons"
NAMED = {each.name: each for each in EXERCISES}
SOFTMAX = IMPORTS + FIRST["softmax"]
WRONG = SOFTMAX.replace("~allowed", "allowed")


def notebook(*cells):
    code = [{"cell_type": "code", "source": each.splitlines(True)} for each in cells]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": "# 作业"}, *code]})


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


@pytest.fixture
def marked(tmp_path):
    def marked(files, name="softmax", seed=0):
        write(tmp_path, files)
        (student,), _ = students(tmp_path, "student")
        job = prepare(student, NAMED[name], seed)
        if not isinstance(job, Job):
            return job
        return mark(student, NAMED[name], job, Attempt.decoded(attempt(job).encoded()))

    return marked


@pytest.mark.parametrize("solutions", [FIRST, SECOND], ids=["first", "second"])
@pytest.mark.parametrize("name", NAMED)
def test_a_solution_passes(marked, name, solutions):
    found = marked({"work.py": IMPORTS + solutions[name]}, name)
    assert (found.verdict, found.hints("en")) == ("right", [])


@pytest.mark.parametrize(("name", "cause", "old", "new"), MISTAKES)
def test_a_mistake_gets_its_hint(marked, name, cause, old, new):
    found = marked({"work.py": IMPORTS + FIRST[name].replace(old, new)}, name)
    assert (found.verdict, found.problem.cause) == ("wrong", cause)
    assert found.hints("zh") != found.hints("en")
    assert "scaled_dot_product" not in found.hints("en")[-1]  # as a cure, it is ruled out


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("name", NAMED)
def test_a_starter_is_not_done_and_takes_a_solutions_arguments(marked, name, language):
    text = starter(NAMED[name], language)
    assert marked({f"{name}.py": text}, name).verdict == "undone"
    assert FIRST[name].splitlines()[1] in text


@pytest.mark.parametrize("exercise", EXERCISES, ids=NAMED)
def test_a_starters_lesson_has_that_step(exercise):
    lesson, step = exercise.lesson.split(".")
    (file,) = LESSONS.glob(f"??-{lesson}.yaml")
    assert file.read_text("utf-8").count("- page:") >= int(step)


def test_starters_never_replace_a_file(tmp_path, capsys):
    write(tmp_path, {"softmax.py": "mine"})
    assert main(["exercises", str(tmp_path), "--language", "zh"]) == 0
    assert (tmp_path / "softmax.py").read_text() == "mine" and "已存在" in capsys.readouterr().out
    assert "旋转位置编码" in (tmp_path / "rotary.py").read_text("utf-8")


def test_inputs_are_drawn_afresh(tmp_path):
    write(tmp_path, {"softmax.py": SOFTMAX})
    (student,), _ = students(tmp_path)
    a, b = (prepare(student, NAMED["softmax"]).trials[0].arguments["scores"] for _ in range(2))
    assert not a.equal(b)


def test_torchs_own_attention_is_pointed_out_under_any_name(marked):
    code = "from torch.nn.functional import scaled_dot_product_attention as f\n"
    found = marked({"a.py": code + "dot_product_attention = f"}, "dot_product")
    assert found.verdict == "right" and "torch's own attention" in found.hints("en")[0]
    test = "x = torch.ones(1, 1, 1, 1)\nassert f(x, x, x) == dot_product_attention(x, x, x)"
    assert not marked(
        {"a.py": code + IMPORTS + FIRST["dot_product"] + test}, "dot_product"
    ).borrowed


FILLS = "FILL = {}\nfor name in 'ab':\n    FILL[name] = -math.inf\n"
SAVED = {
    "BOM and CRLF": {"softmax.py": SOFTMAX.replace("\n", "\r\n").encode("utf-8-sig")},
    "GBK": {"softmax.py": f"# coding: gbk\n# 作业\n{SOFTMAX}".encode("gbk")},
    "a copy": {"softmax.py": starter(NAMED["softmax"], "en"), "softmax (1).py": SOFTMAX},
    "two equal copies": {"softmax.py": SOFTMAX, "softmax - 副本.py": SOFTMAX + "# done"},
    "litter": {"softmax.py": SOFTMAX, ".ipynb_checkpoints/a.py": WRONG, "__MACOSX/a.py": WRONG},
    "tests below": {"a.py": SOFTMAX + "scores = input()\nassert False\nraise SystemExit"},
    "globals": {"a.py": IMPORTS + FILLS + FIRST["softmax"].replace("-math.inf", "FILL['b']")},
    "a star": {"a.py": "from math import *\n" + FIRST["softmax"].replace("math.", "")},
    "a notebook": {
        "a.ipynb": notebook(
            "!pip install torch\n%matplotlib inline\nimport absent\n" + IMPORTS,
            "torch.softmax?",
            "%%bash\nls -l | wc",
            "torch.set_grad_enabled(False)\n1 / 0",
            WRONG,
            "%%time\n" + FIRST["softmax"],
        )
    },
}


@pytest.mark.parametrize("name", SAVED)
def test_files_as_people_save_them_pass(marked, name):
    assert marked(SAVED[name]).verdict == "right"


@pytest.mark.parametrize(
    ("files", "verdict", "said"),
    [
        ({"a.py": SOFTMAX.encode("utf-16")}, "unmarked", "Save it as UTF-8"),
        ({"a.py": f"# 作业\n{SOFTMAX}".encode("gbk")}, "unmarked", "Save it as UTF-8"),
        ({"a.py": SOFTMAX.replace("):", ")：")}, "unmarked", "a.py:4: invalid character"),
        ({"a.py": SOFTMAX, "a (1).py": WRONG}, "unmarked", "a (1).py"),
        ({"a.ipynb": notebook(SOFTMAX)[:-9]}, "unmarked", "not a valid notebook"),
        ({"a.ipynb": "[]"}, "unmarked", "not a valid notebook"),
        ({"a.py": "", "work.zip": ""}, "unmarked", "Unpack it"),
        ({"a.py": SOFTMAX.replace("masked_softmax", "f")}, "undone", "named masked_softmax"),
        ({"a.ipynb": notebook(SOFTMAX, WRONG)}, "wrong", "last one counts, at a.ipynb [3]:4"),
        ({"a.py": FIRST["softmax"]}, "wrong", "name 'math' is not defined (a.py:3)"),
        ({"a.py": "from absent import math" + FIRST["softmax"]}, "wrong", "module named 'absent'"),
    ],
)
def test_other_files_get_their_cause(marked, files, verdict, said):
    found = marked(files)
    assert found.verdict == verdict and said in "\n".join(found.hints("en"))


@pytest.mark.parametrize(
    ("files", "names"),
    [
        ({"softmax.py": SOFTMAX, "softmax (1).py": WRONG, "old/softmax.py": WRONG}, None),
        ({"one.py": SOFTMAX, "two.py": FIRST["tiled"], "data/notes.txt": ""}, None),
        ({"1/softmax.py": SOFTMAX, "2/report.pdf": "", "marks.csv": ""}, ["1", "2"]),
        (
            {"1.ipynb": notebook(SOFTMAX), "2.py": SOFTMAX, "3.zip": ""},
            ["1.ipynb", "2.py", "3.zip"],
        ),
    ],
)
def test_a_class_is_told_from_one_student(tmp_path, files, names):
    write(tmp_path, files)
    found, is_class = students(tmp_path)
    assert ([each.name for each in found] if is_class else None) == names


@pytest.mark.parametrize("line", ["! pip install torch", "% cd work", "!pip install \\\n  a b"])
def test_a_magic_beside_the_imports_costs_nothing(marked, line):
    cells = notebook(f"{line}\n{IMPORTS}", FIRST["softmax"])
    assert marked({"work.ipynb": cells}).verdict == "right"


def test_a_broken_cell_that_the_answer_needs_is_named(marked):
    answer = "def masked_softmax(scores, allowed):\n    return torch.softmax(scores, -1)"
    found = marked({"work.ipynb": notebook("import torch\nprint('hi)", answer)})
    assert found.verdict == "unmarked" and "work.ipynb [2]:2" in found.hints("en")[0]


@pytest.mark.parametrize("name", ["dot_product", "pooling", "causal", "cache"])
def test_sizes_that_are_written_into_an_answer_fail(marked, name):
    function = NAMED[name].function
    fixed = f"\ndef {function}(x, *rest):\n    return free(x[..., :8], *rest)"
    found = marked({"work.py": IMPORTS + FIRST[name].replace(function, "free") + fixed}, name)
    assert found.verdict == "wrong" and "sizes change" in found.hints("en")[0]
