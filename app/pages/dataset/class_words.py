"""For each class, the words that draw most attention."""

import numpy as np

from attn_core.analysis.corpus import Survey
from attn_core.drawings.dataset import drawing_words

from ...controls import results
from ...controls.figures import figure
from ...controls.layout import caption, card, columns, heading, line, stack
from ...controls.nodes import Node
from ...strings import language, t
from .surveys import run_of

MOST_CLASSES = 24


def cards(survey: Survey) -> Node:
    counts, shown = np.bincount(survey.predictions[survey.predictions >= 0]), []
    for label in sorted(np.argsort(-counts, kind="stable")[:MOST_CLASSES].tolist()):
        if words := survey.drawing_words(label):
            key, name = f"words{label}", results.label_name(survey.labels[label])
            title = heading(name, t("dataset.words.count", count=counts[label]))
            drawn = drawing_words(words, name, language())
            shown.append(card(key, title, figure(key, drawn, name, of=run_of(survey))))
    more = np.count_nonzero(counts) > MOST_CLASSES
    return stack(
        line(t("dataset.words.about")),
        columns(shown),
        more and caption(t("dataset.words.largest", count=MOST_CLASSES)),
        caption(t("dataset.words.caveat")),
    )
