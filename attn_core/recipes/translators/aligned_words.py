"""How often a cross map's row peaks on the source word of the word that it writes."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import regex

from ...models.bundled.translator import Translator
from ...text.language import DIRECTIONS
from ...text.tokens import Axis
from ...trace import LayerHead
from ..corpora import OPINIONS


class Peaks(NamedTuple):
    right: np.ndarray  # (words, layers, heads): whether the word's row peaks on its source word
    first: np.ndarray  # (words,): whether that source word begins its sentence


def peaks(model: Translator, split: str) -> Peaks:
    """In both directions. Every model reads the given translation, and so has the same rows."""
    right, first = [], []
    for sentences, words in aligned_sentences(split):
        for direction in DIRECTIONS:
            order = 1 if direction == "zh-en" else -1
            text, target = sentences[::order]
            cross = model.run(text, target=target, direction=direction)["cross"]
            for source_word, target_word in (pair[::order] for pair in words):
                columns = _positions(source_word, cross.key_axis)
                row = _positions(target_word, cross.query_axis)[0] - 1  # it writes the next token
                right.append(np.isin(cross.weights[:, :, row].argmax(axis=-1), columns))
                first.append(0 in columns)
    return Peaks(np.array(right), np.array(first))


def aligned_sentences(split: str) -> Iterator[tuple[list[str], list[list[str]]]]:
    """Model-labelled: a pair, and the words that translate each other. Chinese comes first."""
    for line in (OPINIONS / f"aligned-{split}.tsv").read_text(encoding="utf-8").splitlines():
        *sentences, words = line.split("\t")
        yield sentences, [pair.split("=") for pair in words.split("|")]


def _positions(word: str, axis: Axis) -> list[int]:
    whole = r"(?<![A-Za-z]){}(?![A-Za-z])" if word.isascii() else "{}"
    (found,) = regex.finditer(whole.format(regex.escape(word)), axis.text)
    return [
        position
        for position, token in enumerate(axis.tokens)
        if token.start < found.end() and found.start() < token.end
    ]


def aligning_head(model: Translator) -> LayerHead:
    """The cross head whose rows peak most often on the right source word."""
    shares = peaks(model, "dev").right.mean(axis=0)
    layer, head = np.unravel_index(shares.argmax(), shares.shape)
    return int(layer), int(head)
