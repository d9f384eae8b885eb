"""Compare masks: the same sentence and weights under two to four masks."""

from ..page import SENTENCE, Item, Page
from .scene import scene

PAGE = Page(
    "compare",
    scene,
    layout=[
        SENTENCE,
        "comparisons settings",
        "experiment experiment-sweep panels sweep links notes",
        Item("help", "syntax"),
    ],
    terms="token query key weight mask layer head causal window padding pooling residual "
    "softmax temperature hard sparse boost positions points bleu perplexity",
)
