"""Heads: see all of a model's heads, sort them, mute them."""

from ..page import SENTENCE, Item, Page, card, columns
from .scene import scene

PAGE = Page(
    "heads",
    scene,
    layout=[
        SENTENCE,
        "settings",
        card("changes"),
        columns(card("all"), card("one")),
        columns(card("effects"), card("pair")),
        "over-table",
        Item("table", "table"),
        "experiments",
    ],
    terms="token query key weight mask layer head special mute patch logit rollout entropy "
    "induction",
)
