"""Dataset: a whole file through a classifier."""

from ..page import Item, Page, columns, stack
from .scene import scene

PAGE = Page(
    "dataset",
    scene,
    layout=[
        "top settings problem status comparison words",
        columns(stack("filters", Item("table", "table"), "count"), "summary", widths=[2, 1]),
    ],
    terms="classifier accuracy confusion mask weight boost sparse interval p",
)
