"""The `attn-lab` command. A subcommand's module is imported only when it is called."""

import os
import sys
from collections.abc import Callable, Sequence
from importlib import import_module

from ..errors import InputError
from .arguments import parser

_EXPERIMENTS = ("effects", "knockout", "links", "heads", "align")


def main(arguments: Sequence[str] | None = None) -> int:
    options = parser().parse_args(arguments)
    if options.command:
        module = "experiments" if options.command in _EXPERIMENTS else options.command
        return exit_code(lambda: import_module(f".{module}", __name__).run(options))

    from attn_lab.server import serve

    rest = {name: getattr(options, name) for name in ("base_path", "shared", "lessons")}
    return exit_code(lambda: serve(options.host, options.port, options.allow_model, **rest))


def exit_code(work: Callable[[], None]) -> int:
    """Do a command's work. A user's mistake prints its message and gives 2."""
    try:
        work()
        sys.stdout.flush()
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return 0
