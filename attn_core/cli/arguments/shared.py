"""Groups of flags that several commands take."""

import argparse
from collections.abc import Callable
from pathlib import Path

from ...assets import SMOLVLM
from ...intervention.flags import between, names

CHAT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def one_text(command: argparse.ArgumentParser) -> None:
    command.add_argument("text", metavar="TEXT")


def text_or_picture(command: argparse.ArgumentParser) -> None:
    what = "for a model of pictures, a picture's file; - reads standard input"
    command.add_argument("text", metavar="TEXT", help=what)
    picture(command)


def picture(command: argparse.ArgumentParser) -> None:
    what = f"ask TEXT about this picture, of a model such as {SMOLVLM}"
    command.add_argument("--picture", metavar="FILE", help=what)


def model(command: argparse.ArgumentParser, default: str = "%(default)s") -> None:
    add = command.add_argument_group("model").add_argument
    add(
        "--model",
        default="transformer-classifier",
        help=f"a bundled name, a folder or a Hugging Face id (default: {default})",
    )
    _opening(add)


def models(command: argparse.ArgumentParser) -> None:
    _opening(command.add_argument_group("for every model").add_argument)


def _opening(add: Callable[..., object]) -> None:
    add("--neutral", action="store_true", help="a third class, for the bundled classifiers")
    add("--max-tokens", type=int, metavar="N", help="read up to this many (512; of a chat, 4096)")
    add("--tokenizer", metavar="ID_OR_FOLDER", help="for a checkpoint saved without one")
    add("--labels", type=names, metavar="A,B", help="names for a Hugging Face model's labels")


def file(command: argparse.ArgumentParser, also: str = "") -> None:
    command.add_argument(
        "file",
        type=Path,
        metavar="FILE",
        help="text, CSV, Excel, JSON or Parquet; a zip or gzip of one; or a folder for each class"
        + also,
    )
    add = command.add_argument_group("reading the file (detected unless given)").add_argument
    add("--text-column", metavar="COLUMN", help="its name, or its number from 1")
    add("--label-column", metavar="COLUMN", help="the same, or none")
    add("--pair-column", metavar="COLUMN", help="each row's second sentence; the same, or none")
    add("--encoding", help="such as utf-8, utf-16, gbk, big5 or cp1252")
    add(
        "--separator",
        help="any characters, or comma, semicolon, tab, space (a label, then the text) "
        "or none (a text a line)",
    )
    add("--header", type=between(0, 10**9), metavar="ROW", help="from 1; 0 if there is none")
    add("--sheet", help="of a workbook, or one file of an archive")


def label_map(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--label-map",
        type=_label_pair,
        action="append",
        default=[],
        metavar="YOURS=MODELS",
        help="match a label by hand, such as 5=positive; repeat for more",
    )


def _label_pair(value: str) -> tuple[str, str]:
    ours, sign, theirs = value.rpartition("=")
    if not sign:
        raise argparse.ArgumentTypeError(f"{value!r} is not a pair such as 5=positive")
    return ours, theirs


def metric(command: argparse.ArgumentParser) -> None:
    add = command.add_argument_group("what is measured").add_argument
    add(
        "--metric",
        action="append",
        metavar="NAME",
        help="a label or token; twice for their logit difference; or the word target "
        "(default: the prediction's probability)",
    )
    add("--target", metavar="TEXT", help="the output that a model which writes should read")
    add("--pair", metavar="TEXT", help="a second sentence, for a model that takes two")


def sweep(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--map", help="encoder, decoder, cross or pooling (default: the main one)")
    add("--max-cost", type=between(1, 10**12), metavar="TOKENS", help="default: 2000000")


def table(command: argparse.ArgumentParser) -> None:
    add = command.add_argument_group("output").add_argument
    add("--json", action="store_true", help="print the table as JSON")
    out(add, "the table as .csv or .xlsx, or its figure as .pdf, .svg, .png or .html")


def out(add: Callable[..., object], what: str, *, required: bool = False) -> None:
    add(
        "--out",
        type=Path,
        action="append",
        default=[],
        required=required,
        metavar="FILE",
        help=what,
    )
    add("--width-cm", type=float, metavar="CM", help="of a .pdf, .svg or .png, such as 8 or 16")
    add("--language", choices=("en", "zh"), default="en", help="of the words in a figure or table")


def writing(command: argparse.ArgumentParser) -> None:
    add = command.add_argument_group("for models that write").add_argument
    add("--direction", help="zh-en or en-zh (default: by the text)")
    add("--max-new-tokens", type=int, metavar="N")
