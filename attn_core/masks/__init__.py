"""Masks: values that say which query may attend to which key.

They combine with `~`, `&` and `|`, and print as the text that `parse` reads back.
"""

from .parser import parse
from .rules import (
    Mask,
    anchor,
    block,
    box,
    causal,
    dilated,
    full,
    hide,
    keys,
    near,
    own,
    prefix,
    queries,
    window,
)

__all__ = [
    "Mask",
    "anchor",
    "block",
    "box",
    "causal",
    "dilated",
    "full",
    "hide",
    "keys",
    "near",
    "own",
    "parse",
    "prefix",
    "queries",
    "window",
]
