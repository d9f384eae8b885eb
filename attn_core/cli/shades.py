"""A value for each patch of a picture, drawn with characters."""

import numpy as np

_SHADES, _MASKED = "·░▒▓█", "/"


def lines(values: np.ndarray, masked: np.ndarray | None = None) -> list[str]:
    """Of a (rows, columns) table. Two characters are about as wide as one is high."""
    # Most weights are small, hence the root.
    strengths = np.sqrt(values.clip(0) / (values.max() if values.max() > 0 else 1))
    cells = np.array(list(_SHADES))[np.rint(strengths * (len(_SHADES) - 1)).astype(int)]
    key = f"{_SHADES} from nothing to the most"
    if masked is not None and masked.any():
        cells[masked], key = _MASKED, f"{key}, {_MASKED} masked"
    rows = [f"{at:>4} " + "".join(2 * cell for cell in row) for at, row in enumerate(cells)]
    return [*rows, f"     {key}"]
