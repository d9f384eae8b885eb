"""A run's result, in NumPy: maps, prediction, one slice of a map, and the file format."""

from .file import SUFFIX as TRACE_SUFFIX
from .maps import MAP_NAMES, AttentionMap, Floats, main_map, no_such_map
from .prediction import CANDIDATES, Candidate, Prediction, Span, Step
from .trace import Trace, load_trace, trace_from

__all__ = [
    "CANDIDATES",
    "MAP_NAMES",
    "TRACE_SUFFIX",
    "AttentionMap",
    "Candidate",
    "Floats",
    "Prediction",
    "Span",
    "Step",
    "Trace",
    "load_trace",
    "main_map",
    "no_such_map",
    "trace_from",
]
