"""Writes that the system refuses, and text that a terminal would obey."""

import gc
import os
import pty
import signal
import subprocess
import sys
import tty
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from pathlib import Path

import pytest

import attn_core as ac
from attn_core.analysis import corpus
from forms import delimited
from support import model

# A file that is left open fails again when it is collected, with a traceback.
pytestmark = pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")

FULL = Path("/dev/full")
needs_full = pytest.mark.skipif(not FULL.exists(), reason="only Linux has /dev/full")
QUICK = ("--model", "bilstm-classifier")
CODES = ("\x1b[2J", "\x1b]0;title\x07", "\x9b2J", "\x08")
TEXT = f"good {' '.join(CODES)} 好吃"
LONG = " ".join(f"good{n}" for n in range(30))


@pytest.fixture(autouse=True)
def file(tmp_path):
    rows = [(f"{TEXT} {n}", ("positive", "negative", "odd\x1b[2J")[n % 3]) for n in range(120)]
    (tmp_path / "a.csv").write_bytes(delimited([("text", "label"), *rows]))


def names():
    return sorted(path.name for path in Path().iterdir())


@pytest.mark.parametrize(
    ("arguments", "name", "size"),
    [
        (("batch", "a.csv"), "r.csv", 2048),
        (("batch", "a.csv"), "r.xlsx", 2048),  # among the rows
        (("batch", "one.txt"), "r.xlsx", 2048),  # while they are packed
        *((("explain", LONG), f"r.{kind}", 100) for kind in ("csv", "xlsx", "html", "trace")),
        *((("links", "good food"), f"r.{kind}", 10) for kind in ("csv", "xlsx", "html")),
    ],
)
def test_a_file_too_large_is_named_and_the_old_one_stays(
    command, size_limit, arguments, name, size
):
    Path("one.txt").write_text("good")
    Path(name).write_text("old")
    before = names()
    with size_limit(size):
        remarks = command(*arguments, "--out", name, code=2)[1]
        gc.collect()
    assert remarks.splitlines()[-1].startswith(f"error: Cannot write {name}: File too large. Raise")
    assert names() == before and Path(name).read_text() == "old"


def test_python_calls_say_the_same_in_both_languages(tmp_path, size_limit):
    trace = model("bilstm-classifier").run(LONG)
    for save in (trace.save, lambda path: ac.plot.save(trace, path)):
        with size_limit(100), pytest.raises(ac.InputError, match="File too large") as caught:
            save(tmp_path / "r.html")
        assert "无法写入" in caught.value.zh and len(list(tmp_path.iterdir())) == 1


@pytest.mark.parametrize("name", ["batch", "explain", "heads"])
def test_a_missing_folder_is_noticed_before_the_work(command, name):
    out, remarks = command(name, "a.csv", "--out", "no/r.csv", code=2)
    assert not out and remarks.startswith("error: Cannot write no/r.csv: No such file")


@needs_full
@pytest.mark.parametrize(
    "arguments",
    [
        ("batch", "a.csv"),
        ("evaluate", "a.csv"),
        ("evaluate", "a.csv", "--json"),
        ("explain", LONG, "--out", "r.csv"),
        ("explain", LONG, "--json", "--out", "r.csv"),
        ("effects", "good food", "--json", "--out", "r.csv"),
    ],
    ids=lambda arguments: " ".join(arguments[::2]),
)
def test_a_full_standard_output_is_named_and_files_are_still_saved(command, arguments):
    with FULL.open("w") as full, redirect_stdout(full):
        remarks = command(*arguments, *QUICK, code=2)[1]
    assert remarks.splitlines()[-1].startswith("error: Cannot write standard output: No space left")
    assert Path("r.csv").exists() == ("--out" in arguments)


@needs_full
def test_nothing_follows_the_error_when_python_exits():
    buffered = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    with FULL.open("w") as full:
        program = [Path(sys.executable).with_name("attn-lab"), "--help"]
        ended = subprocess.run(program, stdout=full, stderr=subprocess.PIPE, env=buffered)
    (line,) = ended.stderr.splitlines()
    assert ended.returncode == 2 and line.startswith(b"error: Cannot write standard output")


@needs_full
def test_a_full_log_does_not_end_the_work(command):
    with FULL.open("w") as full, redirect_stderr(full):
        command("batch", "a.csv", "--out", "r.csv", *QUICK)
    assert Path("r.csv").read_bytes().count(b"\r\n") == 121


def test_a_killed_batch_leaves_no_half_file(command, monkeypatch):
    monkeypatch.setattr(corpus, "in_order", lambda _: signal.raise_signal(signal.SIGTERM))
    command("batch", "a.csv", "--out", "r.xlsx", *QUICK, code=143)
    assert names() == ["a.csv"]


@contextmanager
def terminal():
    """Both streams go to a terminal. Afterwards, the yielded bytes are what it received."""
    screen, keyboard = pty.openpty()
    tty.setraw(keyboard)
    received = bytearray()

    def read():
        with suppress(OSError):  # Linux's way to say that the other end has closed
            while more := os.read(screen, 2**16):
                received.extend(more)
        os.close(screen)

    with ThreadPoolExecutor() as reader, os.fdopen(keyboard, "w", encoding="utf-8") as stream:
        reader.submit(read)
        with redirect_stdout(stream), redirect_stderr(stream):
            yield received


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (("batch", "a.csv", "--keep", "label"), 0),
        (("explain", TEXT), 0),
        (("batch", "missing\x1b[2J.csv"), 2),
        (("batch", "a.csv", "surplus\x1b[2J.csv"), None),
    ],
    ids=["batch", "explain", "error", "usage"],
)
def test_control_codes_do_not_reach_a_terminal(command, arguments, code):
    with terminal() as received, suppress(SystemExit):
        command(*arguments, *QUICK, code=code)
    shown = received.decode()
    assert "2J" in shown and not any(each in shown for each in CODES)


def test_a_pipe_or_a_file_gets_the_text_as_it_is(command):
    assert f"{TEXT} 0," in command("batch", "a.csv", *QUICK)[0]
    command("batch", "a.csv", "--out", "r.csv", *QUICK)
    assert f"{TEXT} 0,".encode() in Path("r.csv").read_bytes()
    assert "missing\x1b[2J" in command("batch", "a.csv", "--out", "missing\x1b[2J/r.csv", code=2)[1]
