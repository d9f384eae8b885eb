"""The commands and their flags. This imports nothing slow, so --help answers at once."""

import argparse
from typing import Any

from . import changes, own, shared
from .changes import change_flags
from .parsing import Parser

__all__ = ["Parser", "change_flags", "parser"]

_CHANGED = (shared.model, changes.change)
_EXPERIMENT = (shared.metric, shared.sweep, shared.table, *_CHANGED, shared.writing)
# What each does, and then its groups of flags in the order of its --help.
_COMMANDS: dict[str, tuple[Any, ...]] = {
    "model": ("describe a model: its heads, its positions and its cache", own.named, shared.models),
    "explain": (
        "show the prediction and the attention for one text or picture",
        own.explain,
        *_CHANGED,
        own.run,
    ),
    "panels": (
        "draw one text or picture under several masks or models, as one figure",
        *(changes.compared, own.panels, shared.models, shared.writing),
    ),
    "importance": (
        "score each word of a text or patch of a picture, and draw the scores",
        *(own.importance, shared.table, *_CHANGED),
    ),
    "sources": (
        "find which sentences, or which part of a picture, an answer came from",
        own.sources,
    ),
    "batch": (
        "predict for each text of a file, or each picture of a folder",
        *(own.batch, *_CHANGED, shared.writing),
    ),
    "evaluate": ("give a file's accuracy or perplexity", own.evaluate, shared.file, *_CHANGED),
    "compare": (
        "score masks and models on a labelled file, with intervals",
        *(shared.file, changes.compared, own.compare, shared.models),
    ),
    "train": ("train a classifier on a labelled file", own.train, shared.file),
    "effects": ("measure each head's effect", own.effects, *_EXPERIMENT),
    "knockout": ("cut one span from another, layer by layer", own.knockout, *_EXPERIMENT),
    "links": ("cut each link between two words in turn", shared.one_text, *_EXPERIMENT),
    "heads": (
        "average each head's statistics over a file",
        *(shared.sweep, shared.table, shared.file, *_CHANGED),
    ),
    "head-changes": (
        "rank the heads by how they differ in two models",
        *(own.head_changes, shared.sweep, shared.table, shared.file, shared.models),
    ),
    "align": (
        "pair a translation's words with the source's",
        *(shared.model, own.align, shared.table, changes.change, shared.writing),
    ),
    "grid": ("draw your own number for each layer and head", own.grid),
    "exercises": ("write the homework's starter files", own.exercises),
    "grade": ("mark homework. This runs the students' code, and is no sandbox", own.grade),
}


def parser() -> argparse.ArgumentParser:
    main = Parser(
        prog="attn-lab",
        description="See how attention works, and change it. Alone, this starts the app.",
        allow_abbrev=False,
    )
    own.serving(main)
    commands = main.add_subparsers(dest="command", metavar="COMMAND", title="commands")
    for name, (about, *groups) in _COMMANDS.items():
        command = commands.add_parser(name, help=about, description=about, allow_abbrev=False)
        for add in groups:
            add(command)
    return main
