"""A parser that notices a flag given twice."""

import argparse
import sys
from typing import Any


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
