"""attn-lab exercises"""

from argparse import Namespace

from ..checks.homework.starters import write_starters
from ..checks.report import say
from . import terminal


def run(options: Namespace) -> None:
    language = options.language
    for path, written in write_starters(options.folder.expanduser(), language).items():
        terminal.show(say("starter.written" if written else "starter.kept", language, path=path))
    terminal.show("", say("starter.next", language, folder=options.folder))
