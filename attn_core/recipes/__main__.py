"""Make and measure the bundled models. docs/reference/training.md explains."""

import argparse
import json
import logging
import sys
from pathlib import Path

from ..assets import BUNDLED, MEASUREMENTS
from ..cli import exit_code
from ..cli.arguments import Parser
from ..errors import InputError
from ..saving import write_whole
from ..training.interrupts import kill_as_interrupt


def main() -> int:
    parser = Parser(prog="python -m attn_core.recipes", description=__doc__)
    commands = parser.add_subparsers(required=True)
    train = commands.add_parser("train", help="train one model, or go on from its checkpoint")
    train.set_defaults(command=_train)
    train.add_argument("name", choices=BUNDLED)
    train.add_argument("--work", type=Path, help="for the checkpoint and the result (runs/NAME)")
    train.add_argument(
        "--score", choices=("dot", "general", "concat"), help="luong-translator only"
    )
    train.add_argument("--epochs", type=int, help="of the main stage; may change on resuming")
    measure = commands.add_parser("measure", help="test the shipped weights; update the tables")
    measure.set_defaults(command=_measure)
    measure.add_argument("--only", choices=BUNDLED, action="append", help="default: all models")
    for command in (train, measure):
        command.add_argument(
            "--data",
            type=Path,
            default=Path("data"),
            help="the public data, downloaded if missing (data)",
        )
    options = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%X")
    logging.getLogger("attn_core").setLevel(logging.INFO)
    with kill_as_interrupt():
        return exit_code(lambda: options.command(options))


def _train(options: argparse.Namespace) -> None:
    from .build import build

    extra = {n: value for n in ("score", "epochs") if (value := getattr(options, n)) is not None}
    if options.score and options.name != "luong-translator":
        raise InputError("--score is for luong-translator only.")
    if extra.get("epochs", 1) < 1:
        raise InputError("--epochs must be 1 or more.")
    print(build(options.name, options.data, options.work or Path("runs", options.name), **extra))


def _measure(options: argparse.Namespace) -> None:
    from .measure import measure
    from .tables import documents, with_tables

    figures = json.loads(MEASUREMENTS.read_text(encoding="utf-8")) if MEASUREMENTS.exists() else {}
    for name in options.only or BUNDLED:
        figures[name] = measure(name, options.data)
        write_whole(MEASUREMENTS, (json.dumps(figures, indent=1) + "\n").encode())
    for path in documents() if figures.keys() >= BUNDLED.keys() else ():
        write_whole(path, with_tables(path.read_text(encoding="utf-8"), figures).encode())


if __name__ == "__main__":
    sys.exit(main())
