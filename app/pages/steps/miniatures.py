"""A run's values as pictures of a few pixels, for the diagram."""

import base64
import io

import numpy as np
from PIL import Image, ImageColor

from attn_core.drawings import theme

from .inspection import Inspection
from .stages import GRIDS, Value

MOST_PIXELS = 64  # along a side. Of more tokens, every nth is drawn
DIMENSIONS = 8  # the first few of a vector
_COLOURS = np.array([ImageColor.getrgb(each) for each in (theme.BLUE, theme.ORANGE, theme.GREY)])


def miniature(inspection: Inspection, value: Value) -> str | None:
    """As a data URL: blue above 0, orange below, grey where masked."""
    array = inspection.recorded(value)
    if array is None or value.form in ("class", "vocabulary"):
        return None
    if value.form in GRIDS:
        grid = inspection.grid(value)
        cells, masked = grid.values, grid.masked > 0
    else:
        array = array[inspection.head_for(value)] if array.ndim == 3 else array
        cells = array.reshape(len(inspection.tokens(value)), -1)[:, :DIMENSIONS]
        masked = np.zeros(cells.shape, bool)
    if value.form in ("softmax", "weights"):
        strength = np.sqrt(cells)  # as on the large maps
    else:
        strength = np.abs(cells) / theme.colour_limit(cells)
    opacity = np.where(masked, 0.5, np.nan_to_num(strength).clip(0, 1))
    pixels = np.dstack([_COLOURS[np.where(masked, 2, cells < 0)], 255 * opacity])
    down, across = (-(-size // MOST_PIXELS) for size in cells.shape)
    file = io.BytesIO()
    Image.fromarray(pixels[::down, ::across].astype(np.uint8)).save(file, "PNG", compress_level=1)
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()
