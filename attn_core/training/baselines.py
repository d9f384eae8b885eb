"""What can be had without attention, to hold a classifier's accuracy against."""

from collections.abc import Sequence

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from ..text.folding import fold
from .labelled import Labelled


def tf_idf() -> TfidfVectorizer:
    """1- and 2-grams of English words, Chinese characters and punctuation."""
    return TfidfVectorizer(
        preprocessor=lambda text: fold(text).text,
        token_pattern=r"[a-z0-9']+|\S",
        ngram_range=(1, 2),
        sublinear_tf=True,
    )


class BagOfWords:
    """TF-IDF and a linear SVM."""

    def __init__(self, train: Sequence[Labelled]) -> None:
        self._model = make_pipeline(tf_idf(), LinearSVC(random_state=0))
        self._model.fit(*zip(*train, strict=True))

    def accuracy(self, rows: Sequence[Labelled]) -> float:
        return 100 * float(self._model.score(*zip(*rows, strict=True)))

    def margins(self, texts: Sequence[str], classes: int) -> np.ndarray:
        """(texts, classes), and -inf for a class that it never saw."""
        found = self._model.decision_function(texts)
        margins = np.full((len(texts), classes), -np.inf)
        margins[:, self._model.classes_] = found if found.ndim == 2 else np.c_[-found, found]
        return margins
