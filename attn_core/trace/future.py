"""A mask replaces the model's own rule, so it can open a decoder's future. We say so."""

import inspect
import warnings

import numpy as np

from ..errors import RunWarning, SeesFutureWarning
from ..intervention import Intervention
from ..intervention.edits import Where
from ..masks import Mask, causal, full, own
from ..masks.rules import All, Either
from ..text.language import Language
from .trace import Trace, say

_QUOTED = 60  # characters of a mask; a painted one can have thousands


def future_remark(trace: Trace, language: Language = "en", *, written: bool = False) -> str:
    """Empty unless the run's mask opened the future. `written`: the model wrote the text itself."""
    mask = opened_in(trace)
    return "" if mask is None else remark_on(mask, language, written=written)


def remark_on(mask: Mask, language: Language = "en", *, written: bool = False) -> str:
    widens = mask == full or (isinstance(mask, Either) and own in mask.parts)
    named, cure = str(mask), str(own if widens else own & mask)
    if len(named) > _QUOTED:
        named, cure = named[: _QUOTED - 1] + "…", "own" if widens else "own & (…)"
    caveat = say("opens_future.written", language) if written else ""
    return say("opens_future", language, mask=named, cure=cure, written=caveat)


def opened_in(trace: Trace) -> Mask | None:
    """The mask by which a row of this run's decoder saw a later token."""
    for where, mask in _suspects(trace.intervention) if "decoder" in trace else ():
        attention, top = trace["decoder"], 0
        # A mask opens the same later cells in each of its layers, so one layer tells.
        layer = next((at for at in attention.layers if where.reaches("decoder", at)), None)
        for _, allowed in () if layer is None else attention.blocks(layer):
            if np.triu(allowed, top + 1).any():
                return mask
            top += allowed.shape[-2]
    return None


def opened_by(change: Intervention, length: int) -> Mask | None:
    """The same for a pass over so many tokens that leaves no trace."""
    masks = (mask for _, mask in _suspects(change))
    shape = (length, length)
    return next(
        (each for each in masks if np.triu(each.allowed(*shape, causal.allowed(*shape)), 1).any()),
        None,
    )


def warn_of(mask: Mask | None, *, written: bool = False) -> None:
    if mask is not None:
        english = remark_on(mask, "en", written=written)
        warn_once(SeesFutureWarning(english, remark_on(mask, "zh", written=written)), mask)


def warn_once(warning: RunWarning, about: object = None) -> None:
    """Once in one call of the library, however many runs that makes."""
    stack, frame = [], inspect.currentframe()
    while frame:
        stack.append(frame)
        frame = frame.f_back
    packages = [each.f_globals.get("__name__", "").partition(".")[0] for each in stack]
    called = max(at for at, name in enumerate(packages) if name == "attn_core")
    # Kept in the frame of the outermost call, so that it is forgotten when that returns.
    said = stack[called].f_locals.setdefault("(warned of)", set())
    if (about := str(warning) if about is None else about) not in said:
        said.add(about)
        caller = called + 1 + (packages[called + 1 : called + 2] == ["torch"])  # a decorator's
        warnings.warn(warning, stacklevel=caller + 1)


def _suspects(change: Intervention) -> list[tuple[Where, Mask]]:
    """The decoder's masks that are not causal by their very form."""
    return [(where, mask) for where, mask in change.maskings("decoder") if not _causal(mask)]


def _causal(mask: Mask) -> bool:
    if isinstance(mask, All | Either):
        return (any if isinstance(mask, All) else all)(map(_causal, mask.parts))
    return mask in (own, causal)
