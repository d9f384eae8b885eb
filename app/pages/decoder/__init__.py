"""Decoder: rotary positions, the cache and its budget, in a real language model."""

from ...state import actions
from ..page import SENTENCE, Page
from .scene import OF_A_MODEL, is_language_model, scene

PAGE = Page(
    "decoder",
    scene,
    layout=[SENTENCE, "settings controls working more"],
    terms="token special query key value score weight causal layer head decoder perplexity "
    "rotary cache key_head sink",
    fits=is_language_model,
    on_other_model=actions.forget("model", *OF_A_MODEL),
)
