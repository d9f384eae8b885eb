"""The command's flags. This imports nothing slow, so --help answers at once."""

import argparse
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ..intervention.flags import between, names
from ..intervention.options import OPTIONS


class Parser(argparse.ArgumentParser):
    """argparse would silently keep the last value of a flag that is given twice."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.register("action", None, _Single)

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        self.given: set[str] = set()
        return super().parse_known_args(args, namespace)


class _Single(argparse.Action):
    def __call__(self, parser: Any, namespace: Any, values: Any, flag: Any = None) -> None:
        if self.dest in parser.given and values != getattr(namespace, self.dest):
            if self.dest == "model":  # whoever names two means to compare them
                raise argparse.ArgumentError(self, "it is given twice. For several, use compare.")
            # Scripts override a default of their own in this way.
            print(f"{flag} is given twice, and only its last value is used.", file=sys.stderr)
        parser.given.add(self.dest)
        setattr(namespace, self.dest, values)


def parser() -> argparse.ArgumentParser:
    main = Parser(
        prog="attn-lab",
        description="See how attention works, and change it. Alone, this starts the app.",
        allow_abbrev=False,
    )
    _serving(main)
    commands = main.add_subparsers(dest="command", metavar="COMMAND", title="commands")
    for name, about, groups in (
        ("model", "describe a model: its heads, its positions and its cache", (_named, _models)),
        ("explain", "show one text's prediction and attention", (_explain, _model, _change, _run)),
        ("panels", "draw one text under several masks or models, as one figure", _PANELS),
        ("importance", "score each word of a text, and draw the tinted sentence", _IMPORTANCE),
        ("sources", "find which sentences of a prompt an answer came from", (_model, _sources)),
        ("batch", "predict for each text of a file", (_batch, _file, _model, _change, _writing)),
        ("evaluate", "give a file's accuracy or perplexity", (_evaluate, _file, _model, _change)),
        ("compare", "score masks and models on a labelled file, with intervals", _COMPARE),
        ("train", "train a classifier on a labelled file", (_train, _file)),
        ("effects", "measure each head's effect", (_effects, *_EXPERIMENT)),
        ("knockout", "cut one span from another, layer by layer", (_knockout, *_EXPERIMENT)),
        ("links", "cut each link between two words in turn", (_one_text, *_EXPERIMENT)),
        ("heads", "average each head's statistics over a file", _HEADS),
        ("head-changes", "rank the heads by how they differ in two models", _HEAD_CHANGES),
        ("align", "pair a translation's words with the source's", _ALIGN),
        ("grid", "draw your own number for each layer and head", (_grid,)),
        ("exercises", "write the homework's starter files", (_exercises,)),
        ("grade", "mark homework. This runs the students' code, and is no sandbox", (_grade,)),
    ):
        command = commands.add_parser(name, help=about, description=about, allow_abbrev=False)
        for add in groups:
            add(command)
    return main


def _serving(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--port", type=_port, help="default: 8501, or the next free one")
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


def _explain(command: argparse.ArgumentParser) -> None:
    command.add_argument("text", metavar="TEXT", help="- reads standard input")
    add = command.add_argument_group("output").add_argument
    add("--json", action="store_true", help="print the prediction, the words and the map as JSON")
    _out(add, "the map as .pdf, .svg, .png or .html, its numbers as .csv or .xlsx, or the .trace")
    add("--map", help="encoder, decoder, cross or pooling (default: the main one)")
    add("--layer", type=int, help="from 0 (default: the one that the app opens on)")
    add("--head", type=_head, help="a number, or mean (default: the one that the app opens on)")
    add("--words", action="store_true", help="merge the map's pieces into words")
    add("--sentences", action="store_true", help="merge them into sentences, as a long text's are")
    add("--hide-special", action="store_true", help="leave special tokens out of the map")


def _panels(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("text", metavar="TEXT", help="- reads standard input")
    add("--pair", metavar="TEXT", help="a second sentence, for a model that takes two")
    add("--target", metavar="TEXT", help="read this output instead of writing one")
    add = command.add_argument_group("output").add_argument
    what = "the figure as .pdf, .svg, .png or .html, or its numbers as .csv or .xlsx"
    _out(add, what, required=True)
    add("--map", help="encoder, decoder, cross or pooling (default: the main one)")
    add("--layer", type=int, default=-1, help="from 0 (default: the last)")
    add("--head", type=_head, help="a number, or mean (default: mean)")
    add("--words", action="store_true", help="merge the maps' pieces into words")
    add("--difference", action="store_true", help="show each panel's change from the first")
    add("--columns", type=int, metavar="N", help="panels in a row (default: up to 3, as fit)")


def _importance(command: argparse.ArgumentParser) -> None:
    _one_text(command)
    add = command.add_argument
    add(
        "--method",
        help="attention, rollout, leave-one-out or integrated-gradients "
        "(default: leave-one-out; for a model's answer, attention)",
    )
    add("--label", help="the class or next token to explain (default: the predicted one)")
    add("--unit", choices=("word", "sentence"), default="word")
    add("--pair", metavar="TEXT", help="a second sentence, for a model that takes two")
    add("--target", metavar="TEXT", help="explain this answer of a model that writes")
    add("--max-new-tokens", type=int, metavar="N", help="explain its own answer, of this length")


def _grid(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("file", type=Path, metavar="FILE", help="a CSV with the columns layer, head and one more")
    add("--value", metavar="COLUMN", help="the column to draw, if there are several")
    add("--title", default="", metavar="TEXT")
    _out(add, "the figure as .pdf, .svg, .png or .html", required=True)


def _exercises(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("folder", type=Path, metavar="FOLDER", help="files that are already there are kept")
    add("--language", choices=("en", "zh"), default="en")


def _grade(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("path", type=Path, metavar="PATH", help="a .py file, a notebook, or a folder")
    add("--out", type=Path, metavar="FILE", help="the marks and hints as .xlsx or .csv")
    add("--language", choices=("en", "zh"), default="en")
    add("--as", dest="kind", choices=("student", "class"), help="whose work a folder holds")
    add = command.add_argument_group("limits for each exercise").add_argument
    add("--seconds", type=between(1, 3600), default=10, metavar="N", help="default: 10")
    add("--megabytes", type=between(100, 10**6), default=1000, metavar="N", help="default: 1000")


def _sources(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("text", metavar="TEXT", help="the passage, then the question; - reads standard input")
    add("--system", metavar="TEXT", help="a system message")
    add("--target", metavar="TEXT", help="trace this answer instead of the model's own")
    add("--max-new-tokens", type=int, metavar="N", help="default: 48")
    add("--method", choices=("attention", "mean-attention", "leave-one-out"), default="attention")
    add("--json", action="store_true", help="print all of it as JSON")
    command.set_defaults(model="HuggingFaceTB/SmolLM2-135M-Instruct")


def _one_text(command: argparse.ArgumentParser) -> None:
    command.add_argument("text", metavar="TEXT")


def _effects(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("text", metavar="TEXT", nargs="+", help="of several, the mean effect")
    add("--method", choices=("zero", "mean", "patch"), default="zero")
    add("--against", action="append", metavar="TEXT", help="gives the outputs; repeat for more")
    add("--at", metavar="POSITIONS", help="such as -1 or 2..4, or words (default: all)")


def _knockout(command: argparse.ArgumentParser) -> None:
    _one_text(command)
    add = command.add_argument
    add("--queries", metavar="SPAN", help="positions such as -1, or words (default: all)")
    add("--keys", metavar="SPAN", required=True, help="what they may no longer see; the same")
    add("--window", type=int, default=1, metavar="N", help="layers at a time (default: 1)")


def _align(command: argparse.ArgumentParser) -> None:
    _one_text(command)
    add = command.add_argument
    add("--target", metavar="TEXT", help="default: the model's own translation")
    add("--top", type=int, default=1, metavar="N", help="source words for each word (default: 1)")
    add("--layer", type=int, help="from 0 (default: the one that the app opens on)")
    add("--head", type=_head, help="a number, or mean")
    command.set_defaults(model="transformer-translator")


def _metric(command: argparse.ArgumentParser) -> None:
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


def _sweep(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--map", help="encoder, decoder, cross or pooling (default: the main one)")
    add("--max-cost", type=between(1, 10**12), metavar="TOKENS", help="default: 2000000")


def _table(command: argparse.ArgumentParser) -> None:
    add = command.add_argument_group("output").add_argument
    add("--json", action="store_true", help="print the table as JSON")
    _out(add, "the table as .csv or .xlsx, or its figure as .pdf, .svg, .png or .html")


def _batch(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--out", type=Path, metavar="FILE", help=".csv or .xlsx (default: CSV on standard output)")
    add(
        "--keep",
        action="append",
        default=[],
        metavar="COLUMN",
        help="copy this column of the file, such as an id; repeat for more",
    )
    _label_map(command)


def _evaluate(command: argparse.ArgumentParser) -> None:
    command.add_argument("--json", action="store_true", help="print the scores as JSON")
    _label_map(command)


def _compared(command: argparse.ArgumentParser) -> None:
    add = command.add_argument_group("what is compared; repeat each for more").add_argument
    add(
        "--model",
        action="append",
        help="a bundled name, a folder or a Hugging Face id; for compare, also a folder of seeds "
        "(default: transformer-classifier)",
    )
    add("--mask", dest="changes", action="append", type=_masked, metavar="MASK", help="a change")
    add(
        "--change",
        dest="changes",
        action="append",
        type=_named_flags,
        metavar="NAME=FLAGS",
        help="any other, in the flags of explain, such as 'sharp=--top-k 2 --layers 3'",
    )


def _compare(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--by", metavar="COLUMN", help="also score each value of this column, such as a language")
    add("--json", action="store_true", help="print the table and its sentence as JSON")
    _out(add, "the table as .csv, .xlsx, .md or .tex, or its chart as .pdf, .svg, .png or .html")
    _label_map(command)


def _head_changes(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--before", required=True, metavar="MODEL", help="such as the one that was fine-tuned")
    add("--after", required=True, metavar="MODEL", help="one with the same tokens and size")


def _out(add: Callable[..., object], what: str, *, required: bool = False) -> None:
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


def _label_map(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--label-map",
        type=_label_pair,
        action="append",
        default=[],
        metavar="YOURS=MODELS",
        help="match a label by hand, such as 5=positive; repeat for more",
    )


def _train(command: argparse.ArgumentParser) -> None:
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


def _file(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "file",
        type=Path,
        metavar="FILE",
        help="text, CSV, Excel, JSON or Parquet; a zip or gzip of one; or a folder for each class",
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


def _model(command: argparse.ArgumentParser) -> None:
    add = command.add_argument_group("model").add_argument
    add(
        "--model",
        default="transformer-classifier",
        help="a bundled name, a folder or a Hugging Face id (default: %(default)s)",
    )
    _opening(add)


def _named(command: argparse.ArgumentParser) -> None:
    command.add_argument("model", help="a bundled name, a folder or a Hugging Face id")


def _models(command: argparse.ArgumentParser) -> None:
    _opening(command.add_argument_group("for every model").add_argument)


def _opening(add: Callable[..., object]) -> None:
    add("--neutral", action="store_true", help="a third class, for the bundled classifiers")
    add("--max-tokens", type=int, metavar="N", help="read up to this many (512; of a chat, 4096)")
    add("--tokenizer", metavar="ID_OR_FOLDER", help="for a checkpoint saved without one")
    add("--labels", type=names, metavar="A,B", help="names for a Hugging Face model's labels")


def _change(command: argparse.ArgumentParser) -> None:
    add = command.add_argument_group("intervention").add_argument
    for option in OPTIONS.values():
        option.add_flags(add)


def _run(command: argparse.ArgumentParser) -> None:
    add = command.add_argument_group("input").add_argument
    add("--pair", metavar="TEXT", help="a second sentence, for a model that takes two")
    add("--target", metavar="TEXT", help="read this output instead of writing one")
    add("--chat", action="store_true", help="send TEXT as a user's message, through the template")
    add("--system", metavar="TEXT", help="the same, after this system message")
    add("--draft", metavar="TEXT", help="a guess at the translation, which only saves time")
    add("--pad-to", type=int, metavar="N", help="pad the input to this many tokens")
    add("--detail", action="store_true", help="keep the values between the maps, in a .trace")
    _writing(command)


def _writing(command: argparse.ArgumentParser) -> None:
    add = command.add_argument_group("for models that write").add_argument
    add("--direction", help="zh-en or en-zh (default: by the text)")
    add("--max-new-tokens", type=int, metavar="N")


_EXPERIMENT = (_metric, _sweep, _table, _model, _change, _writing)
_HEADS = (_sweep, _table, _file, _model, _change)
_HEAD_CHANGES = (_head_changes, _sweep, _table, _file, _models)
_COMPARE = (_file, _compared, _compare, _models)
_PANELS = (_compared, _panels, _models, _writing)
_IMPORTANCE = (_importance, _table, _model, _change)
_ALIGN = (_model, _align, _table, _change, _writing)


_port = between(1, 65535, "a port")


def _base_path(value: str) -> str:
    if not re.fullmatch(r"(\w[\w.-]*/)*", f"{value.strip('/')}/".lstrip("/"), re.ASCII):
        raise argparse.ArgumentTypeError(f"{value!r} is not a path such as /attention")
    return value.strip("/")


def _head(value: str) -> int | str:
    return value if value == "mean" else between(0, 9999, "a head, or mean")(value)


def change_flags(words: Sequence[str]) -> argparse.Namespace:
    """The flags of one intervention, apart from any command."""
    alone = Parser(prog="--change", add_help=False, allow_abbrev=False, exit_on_error=False)
    _change(alone)
    try:
        found, unknown = alone.parse_known_args(words)
    except argparse.ArgumentError as error:
        raise argparse.ArgumentTypeError(str(error)) from error
    if unknown:
        raise argparse.ArgumentTypeError(f"{unknown[0]!r} is no flag of an intervention")
    return found


def _masked(value: str) -> tuple[str, argparse.Namespace]:
    return value, change_flags([f"--mask={value}"])


def _named_flags(value: str) -> tuple[str, argparse.Namespace]:
    name, sign, flags = value.partition("=")
    if not (sign and name.strip() and flags.strip()):
        raise argparse.ArgumentTypeError(f"{value!r} is not a name and flags, as in hard=--hard")
    # A value runs up to the next flag, so a mask needs no quotes, and its words keep theirs.
    words = []
    for piece in re.split(r"\s+(?=--[a-z])", flags.strip()):
        flag, _, given = piece.partition(" ")
        unquoted = re.sub(r"""^(["'])(.*)\1$""", r"\2", given.strip())
        words.append(f"{flag}={unquoted}" if unquoted and "=" not in flag else piece)
    return name.strip(), change_flags(words)


def _label_pair(value: str) -> tuple[str, str]:
    ours, sign, theirs = value.rpartition("=")
    if not sign:
        raise argparse.ArgumentTypeError(f"{value!r} is not a pair such as 5=positive")
    return ours, theirs
