"""`attn-lab grade`, with real processes."""

import signal
import subprocess
import sys
import time

import openpyxl
import psutil
import pytest

from attn_core.checks.homework.exercises import EXERCISES
from attn_core.cli import main
from solving import FIRST, IMPORTS

ACCIDENTS = {
    "softmax": ("while True: print('a' * 999)", "stopped after 2 s"),
    "dot_product": ("raise SystemExit", "Remove the call of exit()"),
    "pooling": ("import os; os._exit(3)", "with code 3"),
    "heads": ("input()", "Nobody can answer input()"),
    "causal": (
        "torch.ones(10**8)",
        "more memory than the limit" if sys.platform == "linux" else "MB",
    ),
    "rotary": ("raise ValueError('\\x1b[2J')", "ValueError"),
}


def test_an_accident_costs_only_its_exercise(tmp_path, capfd):
    code = IMPORTS + "".join(FIRST.values())
    for each in EXERCISES:
        if each.name in ACCIDENTS:
            code += f"def {each.function}(*_):\n    {ACCIDENTS[each.name][0]}\n"
    (file := tmp_path / "work.py").write_text(code)
    assert main(["grade", str(file), "--seconds", "2", "--megabytes", "200"]) == 0
    out, err = capfd.readouterr()
    for _, said in ACCIDENTS.values():
        assert said in out
    assert "cache: right.\ntiled: right.\n\nRight: 2 of 8." in out
    assert "aaa" not in out + err and "no sandbox" in err


def test_a_class_gives_a_spreadsheet(tmp_path):
    reusing = "from softmax import *\ndef dot_product_attention(q, k, v):\n"
    reusing += "    return masked_softmax(q @ k.mT / q.shape[-1]**0.5, torch.tensor(True)) @ v"
    files = {
        "=1+1/softmax.py": IMPORTS + FIRST["softmax"],
        "=1+1/dot_product.py": reusing,
        "学生/softmax.py": IMPORTS + FIRST["softmax"].replace("~", ""),
        "学生/pooling.py": "def attention_pooling(",
    }
    for name, code in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(code)
    out = tmp_path / "marks.xlsx"
    assert main(["grade", str(tmp_path), "--out", str(out)]) == 0
    sheet = openpyxl.load_workbook(out).active
    assert [row[:5] for row in sheet.values] == [
        ("student", "total", "softmax", "dot_product", "pooling"),
        ("=1+1", 2, 1, 1, 0),
        ("学生", 0, 0, 0, None),
    ]
    assert sheet["A2"].data_type == "s" and "The mask is inverted" in sheet["L3"].value
    assert not list(tmp_path.rglob("__pycache__"))


@pytest.mark.parametrize(
    ("arguments", "said"),
    [(["absent"], "does not exist"), (["."], "holds no .py"), ([".", "--out", "a.py"], ".xlsx")],
)
def test_a_wrong_path_is_refused(arguments, said, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["grade", *arguments]) == 2 and said in capsys.readouterr().err


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_ctrl_c_leaves_no_process_behind(tmp_path):
    begun = tmp_path / "begun"
    (file := tmp_path / "softmax.py").write_text(f"""
import subprocess, time
def masked_softmax(scores, allowed):
    subprocess.Popen(["sleep", "100"])
    open({str(begun)!r}, "w").close()
    time.sleep(100)
""")
    start = "import signal, sys; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
    start += "from attn_core.cli import main; sys.exit(main())"
    arguments = [sys.executable, "-c", start, "grade", file, "--seconds", "100"]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as command:
        while not begun.exists() and command.poll() is None:
            time.sleep(0.05)
        family = psutil.Process(command.pid).children(recursive=True)
        assert "sleep" in [each.name() for each in family]
        command.send_signal(signal.SIGINT)
        assert "Traceback" not in command.communicate()[1] and command.returncode == 130
    for _ in range(400):
        if not (left := list(filter(lives, family))):
            break
        time.sleep(0.05)
    assert left == []


def lives(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
