"""The `attn-lab` command."""

import argparse
import sys
from collections.abc import Callable, Sequence

from .errors import InputError


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="attn-lab", description="Start the Attention Lab app.")
    parser.add_argument("--port", type=_port, help="default: 8501, or the next free one")
    parser.add_argument(
        "--host",
        default="127.0.0.1",
        help="the address to listen on; 0.0.0.0 lets other computers in (default: %(default)s)",
    )
    parser.add_argument(
        "--allow-model",
        action="append",
        default=[],
        metavar="ID_OR_FOLDER",
        help="offer visitors this model, and no unlisted one; repeat for more",
    )
    options = parser.parse_args(arguments)

    from attn_lab.server import serve  # not before: --help should answer at once

    return exit_code(lambda: serve(options.host, options.port, options.allow_model))


def exit_code(work: Callable[[], None]) -> int:
    """Do a command's work. A user's mistake prints its message and gives 2."""
    try:
        work()
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


def _port(value: str) -> int:
    if not value.isdecimal() or not 1 <= int(value) <= 65535:
        raise argparse.ArgumentTypeError(f"{value!r} is not a port: use a number from 1 to 65535")
    return int(value)
