"""Step by step: one block of a real model, with the values of this very run."""

from ..page import SENTENCE, Item, Page, card, row
from .scene import scene

PAGE = Page(
    "steps",
    scene,
    layout=[
        SENTENCE,
        "settings",
        row(
            "steps",
            card("diagram"),
            row("opened", card("stage", Item("formula", "formula"), "explanation"), card("values")),
        ),
    ],
    terms="token query key weight mask layer head vector shape embedding positions value score "
    "scaling softmax padding residual norm feed_forward pooling bilstm",
    fits=lambda model: model.can_intervene,
)
