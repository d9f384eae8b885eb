"""Attention: its formula, and the site at which a run records and edits it.

Shapes: B batch, H heads, Tq queries, Tk keys, D the width of one head.
"""

from .formula import attend, masked_softmax, scaled_scores
from .site import Site
from .state import RunState

__all__ = ["RunState", "Site", "attend", "masked_softmax", "scaled_scores"]
