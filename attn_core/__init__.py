"""Attention Lab: a model turns a text and an intervention into a trace.

>>> import attn_core as ac
>>> trace = ac.load("transformer-classifier").run("Great food.", mask="causal")
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import InputError, RunWarning, SeesFutureWarning
from .trace.display import Displayed

if TYPE_CHECKING:
    from . import masks, plot
    from .analysis.alignment import alignment
    from .analysis.caching import cache_steps
    from .analysis.comparison.running import compare
    from .analysis.head_changes import head_changes
    from .analysis.heads import head_statistics
    from .analysis.importance import importance
    from .analysis.links import knockout, link_effects
    from .analysis.patching import head_effects
    from .analysis.perplexity import perplexity
    from .attention import attend
    from .checks.cache.check import check_cache
    from .checks.formula.check import check_attention
    from .checks.masks.check import check_masks
    from .models.catalogue import load
    from .models.recording.recording import record
    from .trace import Trace, load_trace

__all__ = [
    "InputError",
    "RunWarning",
    "SeesFutureWarning",
    "Trace",
    "alignment",
    "attend",
    "cache_steps",
    "check_attention",
    "check_cache",
    "check_masks",
    "compare",
    "head_changes",
    "head_effects",
    "head_statistics",
    "importance",
    "knockout",
    "link_effects",
    "load",
    "load_trace",
    "masks",
    "perplexity",
    "plot",
    "record",
]

# Imported on first use: torch takes seconds, and `attn-lab --help` should not wait for it.
_HOMES = {
    "alignment": ".analysis.alignment",
    "cache_steps": ".analysis.caching",
    "check_attention": ".checks.formula.check",
    "check_cache": ".checks.cache.check",
    "check_masks": ".checks.masks.check",
    "compare": ".analysis.comparison.running",
    "head_changes": ".analysis.head_changes",
    "record": ".models.recording.recording",
    "head_effects": ".analysis.patching",
    "head_statistics": ".analysis.heads",
    "importance": ".analysis.importance",
    "knockout": ".analysis.links",
    "link_effects": ".analysis.links",
    "perplexity": ".analysis.perplexity",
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


def __dir__() -> list[str]:
    return __all__


Displayed.html_of = lambda trace: import_module(".drawings.notebook", __name__).cell_output(trace)
