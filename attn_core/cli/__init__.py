"""The `attn-lab` command. A subcommand's module is imported only when it is called."""

import io
import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from contextlib import redirect_stderr
from importlib import import_module

from ..errors import InputError
from ..training.interrupts import Killed, kill_as_interrupt
from . import streams, terminal
from .arguments import parser
from .overwriting import refuse_inputs_as_outputs

_EXPERIMENTS = ("effects", "knockout", "links", "heads", "head-changes", "align", "importance")


def main(arguments: Sequence[str] | None = None) -> int:
    return exit_code(lambda: _run(_parsed(arguments)))


def _parsed(arguments: Sequence[str] | None) -> Namespace:
    complaint = io.StringIO()  # it repeats the arguments, such as files' names, as they are
    try:
        with redirect_stderr(complaint):
            return parser().parse_args(arguments)
    finally:
        terminal.remark(*complaint.getvalue().splitlines())


def _run(options: Namespace) -> None:
    if options.command:
        refuse_inputs_as_outputs(options)
        module = "experiments" if options.command in _EXPERIMENTS else options.command
        with kill_as_interrupt(), terminal.warnings_as_remarks():
            import_module(f".{module}", __name__).run(options)
        return

    from attn_lab.server import serve

    rest = {name: getattr(options, name) for name in ("base_path", "shared", "lessons")}
    serve(options.host, options.port, options.allow_model, **rest)


def exit_code(work: Callable[[], None]) -> int:
    """Do a command's work. A user's mistake or the system's refusal prints one line and gives 2."""
    with streams.guarded():
        try:
            try:
                work()
            finally:
                sys.stdout.flush()
        except BrokenPipeError:  # as under `| head`
            return 141
        except (InputError, OSError) as error:  # the latter from a library's own files
            terminal.remark(f"error: {error}")
            return 2
        except Killed as killed:
            return 128 + killed.number
        except KeyboardInterrupt:
            return 130
    return 0
