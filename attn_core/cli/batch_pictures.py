"""The rows of attn-lab batch, for a model of pictures."""

from __future__ import annotations

import heapq
import os
import warnings
from argparse import Namespace
from collections.abc import Generator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..assets import VIT
from ..errors import InputError, RunWarning
from ..trace import Prediction
from . import inputs, picture_files, terminal

if TYPE_CHECKING:
    from ..models.base import Model

_RANKS = ("", "_2", "_3", "_4", "_5")  # ImageNet has a thousand classes
_FOR_TEXTS = (
    *("keep", "label_map", "text_column", "label_column", "pair_column"),
    *("encoding", "separator", "header", "sheet"),
)


def table(
    model: Model, options: Namespace, on_screen: bool
) -> tuple[list[str], Generator[list[Any], None, None]]:
    """The header and the rows. A wrong option is refused before any row is made."""
    inputs.refuse(options, _FOR_TEXTS, "is for a file of texts, not for pictures")
    asked = {"direction": options.direction, "max_new_tokens": options.max_new_tokens}
    asked |= inputs.intervention(options, model)
    model.checked(picture_files.blank(), **asked)
    if not model.can_predict:
        raise InputError(f"{model.name} predicts nothing. Use a classifier, such as {VIT}.")
    folder, count = options.file.absolute(), _counted(options.file, model)
    ranks = _RANKS[: len(getattr(model, "labels", ()))]
    names = [f"{name}{rank}" for rank in ranks for name in ("prediction", "probability")]

    def rows() -> Generator[list[Any], None, None]:
        unread = 0
        with terminal.progress(count, unit=" pictures", smoothing=0, disable=on_screen) as bar:
            for path in filter(picture_files.is_picture, picture_files.files_in(folder)):
                name, cells, problem = picture_files.name_within(folder, path), [], None
                try:
                    cells = _best(model.run(path, **asked).prediction, len(ranks))
                except InputError as error:
                    unread, problem = unread + 1, str(error)
                    warnings.warn(RunWarning(f"{name}: {problem}"), stacklevel=1)
                yield [name, *cells, *[None] * (len(names) - len(cells)), problem]
                bar.update()
        if unread:
            terminal.remark(f"Pictures that could not be read: {unread:,} of {count:,}.")

    return ["file", *names, "problem"], rows()


def _counted(folder: Path, model: Model) -> int:
    pictures = others = 0
    for path in picture_files.files_in(folder):
        if picture_files.is_picture(path):
            pictures += 1
        elif os.path.isdir(path):  # noqa: PTH112
            terminal.remark(f"The folder {path} is a link or may not be read, and was passed over.")
        else:
            others += 1
    if not pictures:
        raise InputError(
            f"{model.name} reads pictures, and {folder} holds none. Give a folder with files "
            "such as .jpg or .png, or use a model of text."
        )
    terminal.remark(f"Pictures: {pictures:,}. Other files, which were passed over: {others:,}.")
    return pictures


def _best(prediction: Prediction, count: int) -> list[Any]:
    ranked = heapq.nlargest(count, prediction.probabilities.items(), key=lambda each: each[1])
    cells = [cell for label, share in ranked for cell in (label, round(share, 4))]
    return cells or [prediction.score]
