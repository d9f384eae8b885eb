"""Classify: two classifiers' views of one sentence, and why they decided so."""

from ..page import SENTENCE, Item, Page
from .scene import scene

PAGE = Page(
    "classify",
    scene,
    layout=[Item("title", "classify"), SENTENCE, "settings models why what-if"],
    terms="classifier bilstm transformer weight hard temperature seed positions leave_one_out "
    "gradients rollout points",
)
