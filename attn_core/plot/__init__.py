"""Every figure of the app, as a call that returns a Plotly figure. See docs/figures.md.

Where a call takes them: `name` is a map, by default the main one. `layer` counts from 0, or from
the end if negative. A `head` of None is the mean over heads. `words` merges pieces into words.
"""

from .comparisons import intervals
from .experiments import head_effects, knockout, link_effects
from .maps import difference, heads, heatmap, lines, norms, received, rollout, weights
from .shared import save
from .studies import class_words, confusion, deletion
from .values import arithmetic, candidates, probabilities, steps, tensor

__all__ = [
    "arithmetic",
    "candidates",
    "class_words",
    "confusion",
    "deletion",
    "difference",
    "head_effects",
    "heads",
    "heatmap",
    "intervals",
    "knockout",
    "lines",
    "link_effects",
    "norms",
    "probabilities",
    "received",
    "rollout",
    "save",
    "steps",
    "tensor",
    "weights",
]
