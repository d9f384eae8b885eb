"""Attention Lab: a model turns a text and an intervention into a trace.

>>> import attn_core as ac
>>> trace = ac.load("transformer-classifier").run("Great food.", mask="causal")
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .display import Displayed
from .errors import InputError

if TYPE_CHECKING:
    from . import masks, plot
    from .analysis.importance import importance
    from .attention import attend
    from .models.catalogue import load
    from .trace import Trace, load_trace

__all__ = ["InputError", "Trace", "attend", "importance", "load", "load_trace", "masks", "plot"]

# Imported on first use: torch takes seconds, and `attn-lab --help` should not wait for it.
_HOMES = {
    "importance": ".analysis.importance",
    "attend": ".attention",
    "load": ".models.catalogue",
    "load_trace": ".trace",
    "Trace": ".trace",
}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(_HOMES[name], __name__), name)
    if name in __all__:
        return import_module(f".{name}", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


Displayed.html_of = lambda trace: import_module(".drawings.markup", __name__).summary(trace)
Displayed.bundle_of = lambda trace: import_module(".drawings.notebook", __name__).bundle(trace)
