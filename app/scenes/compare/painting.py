"""What the browser needs in order to paint a panel's map, and the controls beneath it.

The browser turns each stroke into a mask expression itself, so that the prediction can follow the
hand. `paintedN` names the text that the strokes were made on.
"""

from typing import Any

import numpy as np

from attn_core import Trace, masks
from attn_core.masks.rules import Grid
from attn_core.text.words import group_words
from attn_core.trace.slices import MapSlice

from ...controls import fields
from ...controls.layout import notice, row, stack
from ...nodes import Node, el
from ...state import actions
from ...state.request import MAX_LINKED
from ...strings import t
from .panel import Panel

_FITS_THE_BOX = 28  # characters
_ONE_CUT = 60  # characters, at most


def setup(panel: Panel, trace: Trace, shown: MapSlice, merged: bool) -> dict[str, Any]:
    attention, number = trace[panel.map_name], panel.number
    queries, keys = attention.weights.shape[2:]
    lengths = [each.real or size for each, size in zip(panel.extents, (queries, keys), strict=True)]

    def grid(mask: masks.Mask, own: Grid) -> Grid:
        return mask.allowed(queries, keys, own, lengths=(lengths[0], lengths[1]))

    own = np.tri(queries, keys, 0 if panel.map_name == "decoder" else keys, dtype=bool)
    if panel.menu == "ruled encoder" or panel.map_name != "encoder":  # it may have a window too
        own &= ~grid(panel.mask, own) | attention.allowed.any(axis=(0, 1))

    def edges(axis: Any, first: int, count: int) -> list[int]:
        """The position at which each row or column that is shown begins, and the last one ends."""
        starts = [word.start for word in group_words(axis)] if merged else range(len(axis))
        return [*starts, len(axis)][first : first + count + 1]

    return {
        "name": f"mask{number}",
        "shown": panel.expression,
        "base": str(panel.unpainted),
        "keys": keys,
        "before": _packed(grid(panel.unpainted, own)),
        "now": None if panel.mask == panel.unpainted else _packed(grid(panel.mask, own)),
        "rows": edges(attention.query_axis, shown.corner[0], len(shown.queries)),
        "columns": edges(attention.key_axis, shown.corner[1], len(shown.keys)),
        "also": {f"painted{number}": panel.text_stamp, f"hide{number}": None},
    }


def controls(panel: Panel) -> Node:
    number, name = panel.number, f"mask{panel.number}"
    cleared = {name: panel.unpainted, f"painted{number}": None, f"hide{number}": None}
    clear, written = actions.put(cleared), str(panel.mask)
    buttons = row(
        fields.button(t("paint.clear"), clear, "plain", disabled=panel.mask == panel.unpainted),
        panel.confines.button,
    )
    again = actions.put({f"painted{number}": panel.text_stamp})
    set_aside = panel.set_aside and row(
        notice(t("paint.set_aside", mask=panel.mask), "warning"),
        fields.button(t("paint.apply"), again, "plain"),
        fields.button(t("paint.forget"), clear, "plain"),
    )
    return stack(
        buttons,
        set_aside,
        panel.painted and len(written) > _FITS_THE_BOX and el("div.prose.expression", written),
        panel.painted and len(panel.expression) > MAX_LINKED - _ONE_CUT and notice(t("paint.full")),
        key="painting",
    )


def _packed(grid: Grid) -> str:
    """A hexadecimal number for each row. Its bit k is key k."""
    rows = np.packbits(grid, axis=1, bitorder="little")[:, ::-1]
    return rows.tobytes().hex(" ", rows.shape[1])
