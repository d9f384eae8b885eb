"""Every figure of the app, as a call that returns a Plotly figure. See docs/figures.md.

Where a call takes them: `name` is a map, by default the main one. `layer` counts from 0, or from
the end if negative. A `head` of None is the mean over heads. `words` merges pieces into words.
"""

from .comparisons import intervals
from .experiments import head_effects, head_grid, knockout, link_effects
from .files import save
from .maps import difference, heads, heatmap, lines, norms, panels, received, rollout, weights
from .overlays import overlay
from .studies import class_words, confusion, deletion, importance
from .values import arithmetic, candidates, probabilities, steps, tensor

__all__ = [
    "arithmetic",
    "candidates",
    "class_words",
    "confusion",
    "deletion",
    "difference",
    "head_effects",
    "head_grid",
    "heads",
    "heatmap",
    "importance",
    "intervals",
    "knockout",
    "lines",
    "link_effects",
    "norms",
    "overlay",
    "panels",
    "probabilities",
    "received",
    "rollout",
    "save",
    "steps",
    "tensor",
    "weights",
]
