"""Figures of many texts: the confusion matrix, and the words that draw attention."""

from collections.abc import Sequence

import numpy as np

from ..text.language import Language
from ..text.tokens import Token
from . import theme, ticks
from .drawing import Drawing, by_cell
from .theme import Spec
from .wording import say

_NUMBERED = 16  # classes


def confusion_matrix(
    counts: np.ndarray,
    names: Sequence[str],
    language: Language = "en",
    marked: tuple[int, int] | None = None,
) -> Drawing:
    """A row for each true class, a column for each predicted one. Colour is the share of a row."""
    classes, size = [Token(name) for name in names], ticks.font_size(len(names))
    left, margin = ticks.row_labels(classes, size)
    top = left | {"side": "top", "range": left["range"][::-1]}
    # Few classes leave space for their names to lie flat.
    flat = len(names) * margin <= 300
    cells: Spec = {
        "type": "heatmap",
        "z": (counts / np.maximum(1, counts.sum(axis=1, keepdims=True))).astype(np.float32),
        "text": [[f"{count:,}" for count in row] for row in counts.tolist()],
        "customdata": counts.tolist(),
        "texttemplate": "%{text}" if len(names) <= _NUMBERED else "",
        "textfont": {"size": 16 if len(names) <= 4 else 10},
        "coloraxis": "coloraxis",
        "xgap": 2,
        "ygap": 2,
        "hovertemplate": say("confusion", language) + "<extra></extra>",
    }
    predicted, true = (theme.axis_title(say(key, language), 8) for key in ("predicted", "true"))
    return Drawing(
        [cells],
        {
            "margin": {"l": margin + 30, "r": 4, "t": (24 if flat else margin) + 30, "b": 4},
            "xaxis": top | {"title": predicted, "tickangle": 0 if flat else -90},
            "yaxis": left | {"title": true},
            # Only the scale's weaker half, on which the numbers stay legible.
            "coloraxis": theme.weight_colours() | {"showscale": False, "cmax": 4},
            "shapes": [theme.outline(marked[0], marked[1], marked[1])] if marked else [],
            "meta": {"tiles": [len(names)] * 2, "narrowest": len(names) * (margin if flat else 30)},
        },
        lambda: by_cell({"label": names}, {"prediction": names}, texts=counts),
        say("confusion.title", language),
    )


def drawing_words(
    words: Sequence[tuple[str, float, int]], name: str, language: Language = "en"
) -> Drawing:
    """For one class: each word, its share of attention against an even one, and its count."""
    names, lifts, counts = zip(*words, strict=True)
    axis, margin = ticks.row_labels([Token(word) for word in names], 14)
    bars: Spec = {
        "type": "bar",
        "orientation": "h",
        "x": np.array(lifts, dtype=np.float32),
        "customdata": list(counts),
        "texttemplate": "%{x:.1f} ×",
        "textposition": "outside",
        "cliponaxis": False,
        "marker": {"color": theme.BLUE},
        "hovertemplate": say("lift", language) + "<extra></extra>",
    }
    return Drawing(
        [bars],
        {
            "height": 26 * len(words) + 8,
            "margin": {"l": margin, "r": 24, "t": 4, "b": 4},
            "xaxis": {"visible": False, "range": [0, 1.1 * max(lifts)]},
            "yaxis": axis,
            "bargap": 0.3,
        },
        lambda: {"word": names, "times_even_share": lifts, "occurrences": counts},
        say("lift.title", language, label=name),
        keys=(say("lift.key", language),),
    )
