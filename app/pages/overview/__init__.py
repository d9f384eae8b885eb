"""Overview: one sentence, its class and three maps."""

from ..page import SENTENCE, Item, Page, columns, stack
from .scene import scene

PAGE = Page(
    "overview",
    scene,
    layout=[
        columns(
            stack(Item("title", "overview"), SENTENCE, "options invitation"),
            "verdict",
            widths=[2, 1],
        ),
        "maps",
    ],
    terms="token query key weight self_attention encoder decoder cross_attention mask causal "
    "layer head special classifier",
)
