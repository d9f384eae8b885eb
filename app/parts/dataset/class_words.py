"""For each class, the words that draw most attention."""

import numpy as np
import streamlit as st

from attn_core.analysis.corpus import Survey
from attn_core.drawings.dataset import drawing_words

from ...components import figure
from ...strings import language, t
from .. import notices, results

MOST_CLASSES, ACROSS = 24, 4


def show(survey: Survey) -> None:
    notices.line(t("dataset.words.about"))
    counts = np.bincount(survey.predictions[survey.predictions >= 0])
    largest = sorted(np.argsort(-counts, kind="stable")[:MOST_CLASSES].tolist())
    found = [(label, words) for label in largest if (words := survey.drawing_words(label))]
    for place, (label, words) in enumerate(found):
        if place % ACROSS == 0:
            columns = st.columns(min(ACROSS, max(2, len(found))))
        name = results.label_name(survey.labels[label])
        with columns[place % ACROSS].container(border=True, height="stretch"):
            notices.heading(name, t("dataset.words.count", count=counts[label]))
            figure.show(f"words{place}", drawing_words(words, name, language()), description=name)
    if np.count_nonzero(counts) > MOST_CLASSES:
        notices.line(t("dataset.words.largest", count=MOST_CLASSES), quiet=True)
    notices.line(t("dataset.words.caveat"), quiet=True)
