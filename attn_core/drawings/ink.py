"""The colours of cells, and of the numbers in them. Plotly's own choice of those is too faint."""

import numpy as np
from PIL import ImageColor

from .theme import TEMPLATES, Spec

# On any colour, one of black and white has a contrast of 4.58 or more; WCAG asks for 4.5. They
# are level at this luminance. browser/cells.js and viewer.html choose alike, as they draw.
LEVEL = 0.179


def inked(data: list[Spec], layout: Spec) -> list[Spec]:
    """For the light theme, in which figures stand alone."""
    return [
        trace | {"text": _texts(trace, layout[trace["coloraxis"]])}
        if trace["type"] == "heatmap" and trace.get("texttemplate")
        else trace
        for trace in data
    ]


def stops(axis: Spec) -> list[list[object]]:
    """The colour scale that Plotly takes for a colour axis."""
    if not axis.get("autocolorscale") and "colorscale" in axis:
        return axis["colorscale"]
    scale = "diverging" if axis["cmin"] < 0 else "sequential"
    return TEMPLATES["light"]["layout"]["colorscale"][scale]


def fills(values: np.ndarray, axis: Spec) -> np.ndarray:
    """Each value's colour, as #rrggbb."""
    codes = _channels(values, axis).round().astype(int) @ [65536, 256, 1]
    return np.char.mod("#%06x", codes)


def inks(values: np.ndarray, axis: Spec) -> np.ndarray:
    """Black or white, whichever reads better on each value's colour."""
    colours = _channels(values, axis) / 255
    linear = np.where(colours <= 0.04045, colours / 12.92, ((colours + 0.055) / 1.055) ** 2.4)
    return np.where(linear @ [0.2126, 0.7152, 0.0722] > LEVEL, "#000", "#fff")


def _channels(values: np.ndarray, axis: Spec) -> np.ndarray:
    places, names = zip(*stops(axis), strict=True)
    shares = (np.nan_to_num(values) - axis["cmin"]) / (axis["cmax"] - axis["cmin"])
    shares = 1 - shares if axis.get("reversescale") else shares
    channels = np.array([ImageColor.getrgb(name)[:3] for name in names]).T
    return np.stack([np.interp(shares, places, channel) for channel in channels], axis=-1)


def _texts(cells: Spec, axis: Spec) -> list[list[str]]:
    return [
        [
            text and f'<span style="color:{ink}">{text}</span>'
            for text, ink in zip(*row, strict=True)
        ]
        for row in zip(cells["text"], inks(cells["z"], axis), strict=True)
    ]
