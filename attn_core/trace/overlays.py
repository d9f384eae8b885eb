"""A value for each patch of a picture: what an overlay draws."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..picture import Preview
from ..text.patches import Patches, patches_of
from .slices import MapSlice, Masked, Origin, map_slice
from .trace import Trace


@dataclass(frozen=True, eq=False)
class Overlay:
    picture: Preview
    patches: Patches
    values: np.ndarray  # (rows, columns), as are the next two
    masked: NDArray[np.bool_] | None = None
    boosted: NDArray[np.int8] | None = None  # 1 where a boost raised a patch, -1 where it lowered
    queries: tuple[int, ...] = ()  # the positions of the tokens that look
    origin: Origin | None = None


def picture_map(trace: Trace) -> str | None:
    """The map whose keys are its picture's patches, if it has one."""
    found = (name for name, each in trace.maps.items() if patches_of(each.key_axis))
    return next(found, None) if trace.picture else None


def patches_in(trace: Trace) -> tuple[str, Preview, Patches]:
    """That map's name, the picture and its patches."""
    name = picture_map(trace)
    if not (name and trace.picture and (patches := patches_of(trace[name].key_axis))):
        raise InputError(
            f"This run of {trace.model} read no picture, so there is nothing to lay it over. "
            "Use heatmap.",
            f"{trace.model} 的这次运行没有读图片，所以无法叠加。请改用 heatmap。",
        )
    return name, trace.picture, patches


def usual_queries(trace: Trace) -> Sequence[int]:
    """The rows that the prediction comes from: the class token's, or those that wrote an answer."""
    name, _, patches = patches_in(trace)
    count = len(trace[name].query_axis)
    if name == "decoder":  # row t writes token t + 1
        return range(len(trace.source) - 1, max(len(trace.source), count - 1))
    return [0] if name == "encoder" and patches.first else range(count)


def overlay_of(
    trace: Trace, layer: int, head: int | None, queries: Sequence[int] | None = None
) -> Overlay:
    """Where those tokens look, on average. `head=None` is the mean over the layer's heads."""
    return laid_over(map_slice(trace, patches_in(trace)[0], layer, head), queries)


def laid_over(shown: MapSlice, queries: Sequence[int] | None = None) -> Overlay:
    """The same for any slice of that map, such as a rollout or a difference."""
    assert shown.origin
    _, picture, patches = patches_in(shown.origin.trace)
    rows = list(usual_queries(shown.origin.trace) if queries is None else queries)
    return Overlay(
        picture,
        patches,
        patches.as_grid(shown.values[rows].mean(axis=0)),
        patches.as_grid((shown.masked[rows] != Masked.NO).all(axis=0)),
        None if shown.boosted is None else patches.as_grid(np.sign(shown.boosted[rows].sum(0))),
        tuple(rows),
        shown.origin,
    )
