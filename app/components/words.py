"""A sentence whose words can be clicked."""

from collections.abc import Callable, Collection

from attn_core.text.tokens import Axis, visible
from attn_core.text.words import group_words, merge

from .mount import mount


def clickable_words(
    key: str, axis: Axis, struck: Collection[int], clicked: Callable[[range], None]
) -> None:
    """`struck` holds token positions. `clicked` gets those of the word's pieces."""
    groups = group_words(axis)
    words = [
        {
            "label": visible(word.label),
            "kind": word.kind,
            "from": pieces.start,
            "to": pieces.stop,
            "struck": any(position in struck for position in pieces),
        }
        for word, pieces in zip(merge(axis, groups).tokens, groups, strict=True)
        if word.kind != "padding"
    ]
    mount("words", key, words, lambda span: clicked(range(*span)))
