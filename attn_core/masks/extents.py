"""What a mask needs to know of an axis. Apart, since finding words takes long to import."""

from functools import partial

from ..text.patches import patches_of
from ..text.tokens import Axis
from ..text.words import find_words
from .positions import Extent


def extent_of(axis: Axis) -> Extent:
    real = sum(token.kind != "padding" for token in axis.tokens)
    return Extent(real, len(axis), find=partial(find_words, axis), patches=patches_of(axis))
