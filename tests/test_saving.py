import csv
import io
import os

import openpyxl
import pytest

from attn_core import InputError
from attn_core.saving import check_replaceable, replacing, replacing_folder
from attn_core.tables.spreadsheets import table_bytes

FORMULAS = ["=1+1", "+86", "-好", "@A1", "-2+3", "-2 stars"]
PLAIN = ["好吃", "007", "None", " =a", "'a", 'a,"b"\nc', "http://127.0.0.1/a", "a=b"]
PLAIN += ["-2", "-.5", "-", "+", "--"]


def test_csv_escapes_formulas_and_nothing_else():
    content = table_bytes(".csv", ["=name", "n"], [(text, -0.5) for text in FORMULAS + PLAIN])
    assert content.startswith(b"\xef\xbb\xbf")
    header, *rows = csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""))
    assert header == ["'=name", "n"]
    assert rows == [[text, "-0.5"] for text in [f"'{each}" for each in FORMULAS] + PLAIN]


def test_a_workbook_holds_every_text_as_text():
    texts = [*FORMULAS, *PLAIN, "{=1}", "<r>a</r>"]
    content = table_bytes(".xlsx", ["text", "n"], [(text, 0.5) for text in texts])
    rows = list(openpyxl.load_workbook(io.BytesIO(content)).active)[1:]
    assert [(a.value, a.data_type, b.value) for a, b in rows] == [(t, "s", 0.5) for t in texts]


def test_a_text_too_long_for_excel_is_refused_not_cut():
    with pytest.raises(InputError, match=r"Row 1 does not fit.*\.csv"):
        table_bytes(".xlsx", ["text"], [["a" * 32_768]])


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    (path := tmp_path / "a.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as file:
        file.write(b"new")
        raise KeyboardInterrupt
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]
    with pytest.raises(InputError, match="Cannot write"), replacing(tmp_path / "no" / "a.csv"):
        pass


def test_a_pipe_or_a_device_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(path := tmp_path / "a.csv")
    with os.fdopen(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        with replacing(path) as file:
            file.write(b"new")
        assert reader.read() == b"new"
    assert path.is_fifo()


@pytest.fixture
def taken(tmp_path):
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "a").write_text("old")
    return tmp_path / "model"


def ours(_):
    return ["a"]


def contents(folder):
    return {str(f.relative_to(folder)): f.read_text() for f in folder.rglob("*") if f.is_file()}


def test_a_folder_is_replaced_only_when_asked_and_only_if_it_is_ours(taken):
    with pytest.raises(InputError, match="--overwrite"):
        check_replaceable(taken, ours, overwrite=False)
    with pytest.raises(InputError, match="holds 'a', which is no part"):
        check_replaceable(taken, lambda _: ["b"], overwrite=True)
    with pytest.raises(InputError, match="not a folder"):
        check_replaceable(taken / "a", ours, overwrite=True)
    with replacing_folder(taken, ours, overwrite=True) as folder:
        (folder / "a").write_text("new")
    assert contents(taken.parent) == {"model/a": "new"}


def test_an_interruption_between_the_two_renames_brings_the_old_folder_back(taken, monkeypatch):
    rename, calls = type(taken).rename, []

    def interrupted(source, target):
        calls.append(source)
        if len(calls) == 2:
            raise KeyboardInterrupt
        return rename(source, target)

    monkeypatch.setattr(type(taken), "rename", interrupted)
    with pytest.raises(KeyboardInterrupt), replacing_folder(taken, ours, True) as folder:
        (folder / "a").write_text("new")
    assert contents(taken.parent) == {"model/a": "old"}


def test_a_folder_that_was_taken_meanwhile_loses_neither_model(taken):
    with pytest.raises(InputError, match="saved as"), replacing_folder(taken, ours, False) as new:
        (new / "a").write_text("new")
    assert (taken / "a").read_text() == "old"
    assert sorted(contents(taken.parent).values()) == ["new", "old"]


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o400])
def test_a_replaced_file_has_its_mode_even_while_it_is_written(taken, mode):
    (path := taken / "a").chmod(mode)
    with replacing(path) as file:
        assert os.fstat(file.fileno()).st_mode & 0o777 == mode
        file.write(b"new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", mode)


def test_a_replaced_folder_and_its_files_keep_their_modes(taken):
    taken.chmod(0o700)
    (taken / "a").chmod(0o600)
    with replacing_folder(taken, ours, overwrite=True) as folder:
        (folder / "a").write_text("new")
    assert [path.stat().st_mode & 0o777 for path in (taken, taken / "a")] == [0o700, 0o600]
