"""By hand: one attention step on numbers small enough to check with a pencil."""

from ..page import Page
from .scene import scene

PAGE = Page(
    "hand",
    scene,
    layout=["problem numbers working"],
    terms="token vector query key value score scaling mask causal softmax weight",
    uses_bundled=False,
)
