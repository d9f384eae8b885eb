"""A text whose words are tinted by their importance."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from ..text.language import Language
from . import ink, theme, ticks
from .drawing import Drawing
from .importance import described, is_signed
from .theme import Spec
from .wording import say

if TYPE_CHECKING:
    import pandas as pd

_WIDTH, _SIZE, _LINE, _BOX = 620, 15, 30, 24  # pixels
_PADDING, _SPACE, _SEAM = 3, 4, 1  # in a box, for a space, and between words that touch


@dataclass
class _Box:
    """What one line holds of a word or a sentence."""

    text: str
    row: int | None  # of the table. None for text that has no score
    line: int
    left: float

    @property
    def right(self) -> float:
        return self.left + _SIZE * ticks.ems(self.text.rstrip()) + 2 * _PADDING


def sentence(frame: pd.DataFrame, language: Language = "en") -> Drawing:
    """`frame` is the table of `ac.importance`."""
    frame = frame.sort_values("start", kind="stable")
    largest = float(np.abs(frame["score"].to_numpy(float)).max()) or 1.0
    colours = (theme.signed_colours if is_signed(frame) else theme.weight_colours)(largest)
    drawn = replace(
        _laid_out(frame, colours, _WIDTH),
        scales={"coloraxis": say("importance.scale", language)},
        redrawn=partial(_laid_out, frame, colours),
    )
    return described(drawn, frame, language)


def _laid_out(frame: pd.DataFrame, colours: Spec, width: int) -> Drawing:
    boxes, scores = _boxes(frame, width), frame["score"].to_numpy(float)
    fills, inks = ink.fills(scores, colours).tolist(), ink.inks(scores, colours).tolist()
    height, used = _LINE * (boxes[-1].line + 1), max(box.right for box in boxes)
    words: Spec = {
        "type": "scatter",
        "mode": "text",
        "x": [(box.left + box.right) / 2 for box in boxes],
        "y": [box.line for box in boxes],
        "text": [ticks.as_text(box.text.rstrip()) for box in boxes],
        "textfont": {
            "size": _SIZE,
            "color": [theme.GREY if box.row is None else inks[box.row] for box in boxes],
        },
        "hovertext": ["" if box.row is None else f"{scores[box.row]:.4f}" for box in boxes],
        "hoverinfo": "text",
        "cliponaxis": False,
    }
    half = _BOX / _LINE / 2
    shapes = [
        {
            "type": "rect",
            **{"x0": box.left, "x1": box.right, "y0": box.line - half, "y1": box.line + half},
            **{"fillcolor": fills[box.row], "line": {"width": 0}, "layer": "below"},
        }
        for box in boxes
        if box.row is not None
    ]
    return Drawing(
        [words, theme.colour_bar_carrier("coloraxis")],
        {
            "width": round(used) + 10,
            "height": height + 10,
            "margin": {"l": 5, "r": 5, "t": 5, "b": 5},
            "xaxis": {"visible": False, "range": [0, used]},
            "yaxis": {"visible": False, "range": [boxes[-1].line + 0.5, -0.5]},
            "shapes": shapes,
            "coloraxis": colours | {"showscale": False},
        },
    )


def _boxes(frame: pd.DataFrame, width: int) -> list[_Box]:
    width, boxes = width - 10, list[_Box]()
    line, spaced, space = 0, False, (width - 2 * _PADDING) / _SIZE
    for text, row in _stretches(frame):
        whole = row is not None and text.split() == [text] and ticks.ems(text) < space / 2
        for piece in [text] if whole else ticks.unbreakable(text, space):
            last = boxes[-1] if boxes and boxes[-1].line == line else None
            if piece.strip():
                if last and last.row == row:
                    box = replace(last, text=last.text + piece)
                else:
                    left = last.right + (_SPACE if spaced else _SEAM) if last else 0
                    box = _Box(piece, row, line, left)
                if last and box.right > width and not ticks.closes(piece):
                    line += 1
                    box = _Box(piece, row, line, 0)
                elif last and last.row == row:
                    boxes.pop()
                boxes.append(box)
            spaced = piece[-1].isspace()
            line += "\n" in piece and bool(boxes) and boxes[-1].line == line
    return boxes or [_Box("␣", 0, 0, 0)]


def _stretches(frame: pd.DataFrame) -> Iterator[tuple[str, int | None]]:
    """Each word with its row, and the text between the words."""
    text, done = frame.attrs.get("text"), frame["start"].iloc[0]
    for row, (word, start, end) in enumerate(frame[["word", "start", "end"]].to_numpy()):
        if start > done:
            yield text[done:start] if text else " ", None
        yield str(word), row
        done = max(done, end)
