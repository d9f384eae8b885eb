"""All layers and heads at a glance: a row for each layer, a column for each head."""

import base64
import io
from collections.abc import Collection
from weakref import WeakKeyDictionary

import numpy as np
from PIL import Image, ImageColor

from ..text.language import Language
from ..trace import AttentionMap
from . import theme
from .drawing import Drawing
from .theme import Spec
from .wording import say

Head = tuple[int, int]  # one head: its layer, and its number there

IMAGE_PIXELS = 900  # along the longer side
_SHADES = 32
_images: WeakKeyDictionary[AttentionMap, str] = WeakKeyDictionary()  # a map never changes


def thumbnails(
    attention: AttentionMap,
    opened: Head | None,
    muted: Collection[Head],
    language: Language = "en",
    group: int = 1,
) -> Drawing:
    """One image of bounded size, however many tokens: a subplot for each head takes seconds.

    So many heads in a `group` share a key head.
    """
    layers, heads = attention.weights.shape[:2]
    tile = tile_size(layers, heads)
    source = _images.get(attention) or _images.setdefault(attention, _tiled(attention, tile))
    ahead = attention.name == "decoder" and np.triu(attention.allowed, 1).any()
    title = say(f"map.{attention.name}" + ".open" * bool(ahead), language)
    layout = grid(layers, heads, opened, language)
    return Drawing(
        tiles(source, layers, heads, muted, language),
        _grouped(layout, group, language) if group > 1 else layout,
        title=title,
        keys=crosses_in_words(muted, language),
    )


def tile_size(layers: int, heads: int) -> int:
    return min(160, IMAGE_PIXELS // max(layers, heads))


def tile_gap(tile: int) -> int:
    return max(1, tile // 24)


def tiles(
    source: str, layers: int, heads: int, muted: Collection[Head], language: Language
) -> list[Spec]:
    """The traces for an image that has a tile for each head."""
    tile = tile_size(layers, heads)
    image = {
        "type": "image",
        "source": source,
        **dict.fromkeys(("x0", "y0"), 0.5 / tile - 0.5),
        **dict.fromkeys(("dx", "dy"), 1 / tile),
        "hoverinfo": "skip",
    }
    # An invisible cell for each head takes the hover and the click.
    cells: Spec = {
        "type": "heatmap",
        "z": np.zeros((layers, heads), dtype=np.float32),
        "opacity": 0,
        "showscale": False,
        "hovertemplate": say("layer_and_head", language) + "<extra></extra>",
    }
    return [cells, image, crosses(muted)]


def _grouped(layout: Spec, group: int, language: Language) -> Spec:
    """With a line between the groups, and each one's key head under it."""
    layers, heads = layout["meta"]["tiles"]
    starts = np.arange(0, heads, group) - 0.5
    ink = {"color": theme.GREY, "width": 2.5}
    line = {"type": "line", "y0": -0.5, "y1": layers - 0.5, "line": ink}
    under = {"y": 0, "yref": "paper", "yanchor": "top", "showarrow": False, "font": {"size": 11}}
    has_space = len(starts) <= 4
    names = [say("key_head", language, number=n) if has_space else n for n in range(len(starts))]
    return layout | {
        "margin": layout["margin"] | {"b": 22},
        "shapes": [line | {"x0": x, "x1": x} for x in starts[1:].tolist()] + layout["shapes"],
        "annotations": [
            under | {"x": x + group / 2, "text": str(name)}
            for x, name in zip(starts.tolist(), names, strict=True)
        ],
    }


def _tiled(attention: AttentionMap, tile: int) -> str:
    layers, heads = attention.weights.shape[:2]
    gap = tile_gap(tile)
    shades = np.zeros((layers, tile, heads, tile), dtype=np.uint8)
    inner = slice(gap, tile - gap)
    for layer in range(layers):
        weights, allowed = (
            _resized(each[layer], tile - 2 * gap) for each in (attention.weights, attention.allowed)
        )
        # Masked cells stay clear; an allowed one is faintly tinted even at weight 0.
        shade = allowed * (2 + np.sqrt(weights) * (_SHADES - 3)).round()
        shades[layer, inner, :, inner] = shade.transpose(1, 0, 2)
    return _png(shades.reshape(layers * tile, heads * tile))


def _resized(cells: np.ndarray, size: int) -> np.ndarray:
    """To (..., size, size). Shrinking keeps each block's largest cell, so thin lines survive."""
    for axis in (-2, -1):
        count = cells.shape[axis]
        starts = np.arange(size) * count // size
        ends = np.maximum(starts + 1, np.append(starts[1:], count))
        largest = cells.take(starts, axis)
        for step in range(1, int((ends - starts).max())):  # several times faster than reduceat
            np.maximum(largest, cells.take(np.minimum(starts + step, ends - 1), axis), out=largest)
        cells = largest
    return cells


def _png(shades: np.ndarray) -> str:
    """One colour in many opacities, which suits a light page and a dark one."""
    image, file = Image.fromarray(shades), io.BytesIO()
    image.putpalette(ImageColor.getrgb(theme.BLUE) * _SHADES)
    image.save(
        file,
        "PNG",
        compress_level=1,
        transparency=bytes(255 * shade // (_SHADES - 1) for shade in range(_SHADES)),
    )
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()


def crosses(muted: Collection[Head]) -> Spec:
    return {
        "type": "scatter",
        "mode": "markers",
        "x": [head for _, head in muted],
        "y": [layer for layer, _ in muted],
        "marker": {"symbol": "x-thin", "size": 16, "line": {"color": theme.ORANGE, "width": 3}},
        "hoverinfo": "skip",
    }


def crosses_in_words(muted: Collection[Head], language: Language) -> tuple[str, ...]:
    return (theme.key("×", theme.ORANGE, say("muted", language)),) if muted else ()


def grid(layers: int, heads: int, opened: Head | None, language: Language) -> Spec:
    def axis(count: int, name: str) -> Spec:
        return {
            "tickvals": list(range(count)),
            "tickangle": 0,
            "tickfont": {"size": 11},
            "title": theme.axis_title(say(name, language), 4),
            **theme.NO_GRID,
        }

    return {
        "margin": {"l": 42, "r": 4, "t": 42, "b": 4},
        "xaxis": axis(heads, "head") | {"side": "top", "range": [-0.5, heads - 0.5]},
        "yaxis": axis(layers, "layer") | {"range": [layers - 0.5, -0.5], "scaleanchor": False},
        "shapes": [theme.outline(opened[0], opened[1], opened[1])] if opened else [],
        "meta": {"tiles": [layers, heads], "narrowest": 16 * heads},
    }
