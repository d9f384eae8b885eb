"""The flags of an intervention, and of several that are compared."""

import argparse
import re
from collections.abc import Sequence

from ...intervention.options import OPTIONS
from .parsing import Parser


def change(command: argparse.ArgumentParser) -> None:
    add = command.add_argument_group("intervention").add_argument
    for option in OPTIONS.values():
        option.add_flags(add)


def compared(command: argparse.ArgumentParser) -> None:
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


def change_flags(words: Sequence[str]) -> argparse.Namespace:
    """The flags of one intervention, apart from any command."""
    alone = Parser(prog="--change", add_help=False, allow_abbrev=False, exit_on_error=False)
    change(alone)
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
