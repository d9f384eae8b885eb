"""By hand: attention on numbers small enough to check with a pencil."""

from ..page import Page
from .topics import scene

PAGE = Page(
    "hand",
    scene,
    layout=["problem topics numbers working"],
    terms="token vector query key value score scaling mask causal softmax weight "
    "rotary cache key_head",
    uses_bundled=False,
)
