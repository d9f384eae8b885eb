"""Translate: the decoding loop, soft against hard, global against local."""

from ..page import SENTENCE, Page
from .scene import scene

PAGE = Page(
    "translate",
    scene,
    layout=[SENTENCE, "settings translation"],
    terms="token encoder decoder cross_attention causal vocabulary hard temperature local "
    "window bleu",
    fits=lambda model: model.can_show_decoding,
)
