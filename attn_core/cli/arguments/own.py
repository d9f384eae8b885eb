"""The flags that only one command takes."""

import argparse
import re
from pathlib import Path

from ...assets import SMOLVLM
from ...intervention.flags import between
from . import shared


def serving(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--port", type=between(1, 65535, "a port"), help="default: 8501, or the next free one")
    add(
        "--host",
        default="127.0.0.1",
        help="the address to listen on; 0.0.0.0 lets other computers in (default: %(default)s)",
    )
    add(
        "--allow-model",
        action="append",
        default=[],
        metavar="ID_OR_FOLDER",
        help="offer visitors this model, and no unlisted one; repeat for more",
    )
    add("--shared", action="store_true", help="behind a proxy: visitors get only the listed models")
    add("--base-path", type=_base_path, default="", metavar="PATH", help="serve under /PATH/")
    add(
        "--lessons",
        type=Path,
        action="append",
        default=[],
        metavar="FOLDER",
        help="add this folder's .yaml lessons to the course; repeat for more",
    )


def _base_path(value: str) -> str:
    if not re.fullmatch(r"(\w[\w.-]*/)*", f"{value.strip('/')}/".lstrip("/"), re.ASCII):
        raise argparse.ArgumentTypeError(f"{value!r} is not a path such as /attention")
    return value.strip("/")


def named(command: argparse.ArgumentParser) -> None:
    command.add_argument("model", help="a bundled name, a folder or a Hugging Face id")


def explain(command: argparse.ArgumentParser) -> None:
    shared.text_or_picture(command)
    add = command.add_argument_group("output").add_argument
    add("--json", action="store_true", help="print the prediction, the words and the map as JSON")
    shared.out(
        add, "the map as .pdf, .svg, .png or .html, its numbers as .csv or .xlsx, or the .trace"
    )
    add("--map", help="encoder, decoder, cross or pooling (default: the main one)")
    add("--layer", type=int, help="from 0 (default: the one that the app opens on)")
    add("--head", type=_head, help="a number, or mean (default: the one that the app opens on)")
    add("--words", action="store_true", help="merge the map's pieces into words")
    add("--sentences", action="store_true", help="merge them into sentences, as a long text's are")
    add("--hide-special", action="store_true", help="leave special tokens out of the map")
    add(
        "--at",
        metavar="POSITIONS",
        help="in a picture, the tokens that look, such as 17 or 'box(0, 0, 0.2, 0.2)' "
        "(default: the class token, or the answer)",
    )


def run(command: argparse.ArgumentParser) -> None:
    add = command.add_argument_group("input").add_argument
    add("--pair", metavar="TEXT", help="a second sentence, for a model that takes two")
    add("--target", metavar="TEXT", help="read this output instead of writing one")
    add("--chat", action="store_true", help="send TEXT as a user's message, through the template")
    add("--system", metavar="TEXT", help="the same, after this system message")
    add("--draft", metavar="TEXT", help="a guess at the translation, which only saves time")
    add("--pad-to", type=int, metavar="N", help="pad the input to this many tokens")
    add("--detail", action="store_true", help="keep the values between the maps, in a .trace")
    shared.writing(command)


def panels(command: argparse.ArgumentParser) -> None:
    shared.text_or_picture(command)
    add = command.add_argument
    add("--pair", metavar="TEXT", help="a second sentence, for a model that takes two")
    add("--target", metavar="TEXT", help="read this output instead of writing one")
    add = command.add_argument_group("output").add_argument
    what = "the figure as .pdf, .svg, .png or .html, or its numbers as .csv or .xlsx"
    shared.out(add, what, required=True)
    add("--map", help="encoder, decoder, cross or pooling (default: the main one)")
    add("--layer", type=int, default=-1, help="from 0 (default: the last)")
    add("--head", type=_head, help="a number, or mean (default: mean)")
    add("--words", action="store_true", help="merge the maps' pieces into words")
    add("--difference", action="store_true", help="show each panel's change from the first")
    add("--columns", type=int, metavar="N", help="panels in a row (default: up to 3, as fit)")


def importance(command: argparse.ArgumentParser) -> None:
    shared.text_or_picture(command)
    add = command.add_argument
    add(
        "--method",
        help="attention, rollout, leave-one-out or integrated-gradients "
        "(default: leave-one-out; for a model's answer, attention). "
        "For a picture's class: attention, rollout or relevance (default: relevance)",
    )
    add("--label", help="the class or next token to explain (default: the predicted one)")
    add("--unit", choices=("word", "sentence"), default="word")
    add("--pair", metavar="TEXT", help="a second sentence, for a model that takes two")
    add("--target", metavar="TEXT", help="explain this answer of a model that writes")
    add("--max-new-tokens", type=int, metavar="N", help="explain its own answer, of this length")


def sources(command: argparse.ArgumentParser) -> None:
    shared.model(command, f"{shared.CHAT_MODEL}; with --picture, {SMOLVLM}")
    shared.picture(command)
    add = command.add_argument
    add("text", metavar="TEXT", help="the passage, then the question; - reads standard input")
    add("--system", metavar="TEXT", help="a system message")
    add("--target", metavar="TEXT", help="trace this answer instead of the model's own")
    add("--max-new-tokens", type=int, metavar="N", help="default: 48")
    add("--method", choices=("attention", "mean-attention", "leave-one-out"), default="attention")
    add("--json", action="store_true", help="print all of it as JSON")
    command.set_defaults(model=None)


def batch(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--out", type=Path, metavar="FILE", help=".csv or .xlsx (default: CSV on standard output)")
    add(
        "--keep",
        action="append",
        default=[],
        metavar="COLUMN",
        help="copy this column of the file, such as an id; repeat for more",
    )
    shared.label_map(command)
    shared.file(command, also=". For a model of pictures, a folder of them, or one")


def evaluate(command: argparse.ArgumentParser) -> None:
    command.add_argument("--json", action="store_true", help="print the scores as JSON")
    shared.label_map(command)


def compare(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--by", metavar="COLUMN", help="also score each value of this column, such as a language")
    add("--json", action="store_true", help="print the table and its sentence as JSON")
    shared.out(
        add, "the table as .csv, .xlsx, .md or .tex, or its chart as .pdf, .svg, .png or .html"
    )
    shared.label_map(command)


def train(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--out", type=Path, required=True, metavar="DIR", help="the new model's folder")
    add("--overwrite", action="store_true", help="replace a model that is already there")
    add("--network", choices=("transformer", "bilstm"), default="transformer")
    add("--scratch", action="store_true", help="start from random weights, not the bundled ones")
    add("--epochs", type=between(1, 1000), help="at most (default: by the size of the file)")
    add("--seed", type=between(0, 2**32 - 1), default=0)
    add("--seeds", type=between(1, 20), default=1, metavar="N", help="train N models, into DIR")
    add = command.add_argument_group(
        "the model's own rule, in training and afterwards"
    ).add_argument
    add("--mask", help="such as 'own & window(2)'")
    add("--hard", action="store_true", help="hard attention, with a straight-through gradient")
    add("--even", action="store_true", help="even weights: the baseline without attention")


def effects(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("text", metavar="TEXT", nargs="+", help="or a picture's file; of several, the mean effect")
    add("--method", choices=("zero", "mean", "patch"), default="zero")
    add("--against", action="append", metavar="TEXT", help="gives the outputs; repeat for more")
    add("--at", metavar="POSITIONS", help="such as -1 or 2..4, or words (default: all)")


def knockout(command: argparse.ArgumentParser) -> None:
    shared.one_text(command)
    add = command.add_argument
    add("--queries", metavar="SPAN", help="positions such as -1, or words (default: all)")
    add("--keys", metavar="SPAN", required=True, help="what they may no longer see; the same")
    add("--window", type=int, default=1, metavar="N", help="layers at a time (default: 1)")


def head_changes(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--before", required=True, metavar="MODEL", help="such as the one that was fine-tuned")
    add("--after", required=True, metavar="MODEL", help="one with the same tokens and size")


def align(command: argparse.ArgumentParser) -> None:
    shared.one_text(command)
    add = command.add_argument
    add("--target", metavar="TEXT", help="default: the model's own translation")
    add("--top", type=int, default=1, metavar="N", help="source words for each word (default: 1)")
    add("--layer", type=int, help="from 0 (default: the one that the app opens on)")
    add("--head", type=_head, help="a number, or mean")
    command.set_defaults(model="transformer-translator")


def grid(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("file", type=Path, metavar="FILE", help="a CSV with the columns layer, head and one more")
    add("--value", metavar="COLUMN", help="the column to draw, if there are several")
    add("--title", default="", metavar="TEXT")
    shared.out(add, "the figure as .pdf, .svg, .png or .html", required=True)


def exercises(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("folder", type=Path, metavar="FOLDER", help="files that are already there are kept")
    add("--language", choices=("en", "zh"), default="en")


def grade(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("path", type=Path, metavar="PATH", help="a .py file, a notebook, or a folder")
    add("--out", type=Path, metavar="FILE", help="the marks and hints as .xlsx or .csv")
    add("--language", choices=("en", "zh"), default="en")
    add("--as", dest="kind", choices=("student", "class"), help="whose work a folder holds")
    add = command.add_argument_group("limits for each exercise").add_argument
    add("--seconds", type=between(1, 3600), default=10, metavar="N", help="default: 10")
    add("--megabytes", type=between(100, 10**6), default=1000, metavar="N", help="default: 1000")


def _head(value: str) -> int | str:
    return value if value == "mean" else between(0, 9999, "a head, or mean")(value)
