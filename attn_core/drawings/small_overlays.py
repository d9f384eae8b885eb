"""Every layer and head as a small overlay. The pictures are one image, and the tints another."""

import base64
import io
from collections.abc import Collection, Sequence
from functools import lru_cache

import numpy as np
from PIL import Image

from ..picture import Preview
from ..text.language import Language
from ..text.tokens import Box
from ..trace import Trace
from ..trace.overlays import overlay_of, patches_in, usual_queries
from . import heads
from .drawing import Drawing
from .overlay import SHADES, looking, source_of
from .wording import say

_LEVELS = 32  # of a tint. After them in the palette come the gap and a masked patch
_GAP, _MASKED = (0, 0, 0, 0), (225, 229, 236, 215)


def small_overlays(
    trace: Trace,
    opened: heads.Head | None,
    language: Language = "en",
    queries: Sequence[int] | None = None,
) -> Drawing:
    """Each shows just what the model saw, as a square, and is brightest at its largest weight."""
    name, picture, patches = patches_in(trace)
    attention, rows = trace[name], list(usual_queries(trace) if queries is None else queries)
    layers, count = attention.weights.shape[:2]
    tile, span = heads.tile_size(layers, count), slice(min(rows), max(rows) + 1)
    weights, allowed = (
        patches.as_grid(each[:, :, span][:, :, np.array(rows) - span.start])
        for each in (attention.weights, attention.allowed)
    )
    weights = weights.mean(axis=2)
    shares = weights / weights.max(axis=(2, 3), keepdims=True).clip(1e-30)
    levels = np.where(allowed.any(axis=2), (np.sqrt(shares) * (_LEVELS - 1)).round(), _LEVELS + 1)
    muted: Collection[heads.Head] = trace.intervention.muted_in(name)
    corner = {"xref": "x", "yref": "y", "x": -0.5, "y": -0.5, "sizing": "stretch", "layer": "below"}
    under = {
        "source": sheet(picture, patches.seen, layers, count),
        "sizex": count,
        "sizey": layers,
    }
    return Drawing(
        heads.tiles(_tints(levels.astype(np.uint8), tile), layers, count, muted, language),
        heads.grid(layers, count, opened, language) | {"images": [corner | under]},
        title=looking(overlay_of(trace, attention.layers[0], 0, rows), language),
        subtitle=say("overlay.small", language),
        trace=trace,
        keys=heads.crosses_in_words(muted, language),
    )


@lru_cache(16)
def sheet(picture: Preview, seen: Box, layers: int, count: int) -> str:
    tile, image = heads.tile_size(layers, count), picture.image
    gap, corners = heads.tile_gap(tile), np.clip(seen, 0, 1) * (image.size * 2)
    small = image.resize((tile - 2 * gap,) * 2, box=tuple(corners.tolist()))
    framed = np.pad(
        np.asarray(small.convert("RGB")), [(gap, gap)] * 2 + [(0, 0)], constant_values=128
    )
    file = io.BytesIO()
    Image.fromarray(np.tile(framed, (layers, count, 1))).save(file, "JPEG", quality=80)
    return source_of(file.getvalue())


def _tints(levels: np.ndarray, tile: int) -> str:
    """`levels` is (layers, heads, rows, columns)."""
    gap, (layers, count, rows, columns) = heads.tile_gap(tile), levels.shape
    inner = np.arange(tile - 2 * gap) + 0.5
    down, across = ((inner * cells / len(inner)).astype(int) for cells in (rows, columns))
    cells = levels[:, :, down][..., across]
    cells = np.pad(cells, [(0, 0)] * 2 + [(gap, gap)] * 2, constant_values=_LEVELS)
    image = Image.fromarray(cells.transpose(0, 2, 1, 3).reshape(layers * tile, count * tile))
    stops, shades = zip(*SHADES, strict=True)
    shares, channels = np.linspace(0, 1, _LEVELS) ** 2, np.array(shades).T * [[1], [1], [1], [255]]
    palette = np.stack([np.interp(shares, stops, channel) for channel in channels], axis=1)
    image.putpalette(np.vstack([palette, _GAP, _MASKED]).astype(np.uint8).tobytes(), "RGBA")
    image.save(file := io.BytesIO(), "PNG", compress_level=3)
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()
