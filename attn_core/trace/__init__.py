"""A run's result, in NumPy: maps, prediction, one slice of a map, and the file format."""

from ..intervention.map_names import MAP_NAMES, main_map
from .file import SUFFIX as TRACE_SUFFIX
from .maps import AttentionMap, Floats, LayerHead
from .prediction import CANDIDATES, Candidate, Prediction, Span, Step
from .trace import Trace, load_trace, trace_from

__all__ = [
    "CANDIDATES",
    "MAP_NAMES",
    "TRACE_SUFFIX",
    "AttentionMap",
    "Candidate",
    "Floats",
    "LayerHead",
    "Prediction",
    "Span",
    "Step",
    "Trace",
    "load_trace",
    "main_map",
    "trace_from",
]
