"""The colour of the numbers in cells. Plotly's own choice is too faint on middling colours."""

import numpy as np
from PIL import ImageColor

from .theme import TEMPLATES, Spec

# On any colour, one of black and white has a contrast of 4.58 or more; WCAG asks for 4.5. They
# are level at this luminance. browser/cells.js and viewer.html choose alike, as they draw.
LEVEL = 0.179


def inked(data: list[Spec], layout: Spec) -> list[Spec]:
    """For the light theme, in which figures stand alone."""
    return [
        trace | {"text": _texts(trace, layout["coloraxis"])}
        if trace["type"] == "heatmap" and trace.get("texttemplate")
        else trace
        for trace in data
    ]


def _texts(cells: Spec, axis: Spec) -> list[list[str]]:
    scale = "diverging" if axis["cmin"] < 0 else "sequential"
    stops, names = zip(*TEMPLATES["light"]["layout"]["colorscale"][scale], strict=True)
    shares = (np.nan_to_num(cells["z"]) - axis["cmin"]) / (axis["cmax"] - axis["cmin"])
    channels = np.array([ImageColor.getrgb(name) for name in names]).T / 255
    colours = np.stack([np.interp(shares, stops, channel) for channel in channels], axis=-1)
    linear = np.where(colours <= 0.04045, colours / 12.92, ((colours + 0.055) / 1.055) ** 2.4)
    inks = np.where(linear @ [0.2126, 0.7152, 0.0722] > LEVEL, "#000", "#fff")
    return [
        [
            text and f'<span style="color:{ink}">{text}</span>'
            for text, ink in zip(*row, strict=True)
        ]
        for row in zip(cells["text"], inks, strict=True)
    ]
