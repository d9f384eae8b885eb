"""What the browser needs in order to paint a panel's map, and the controls beneath it.

The browser turns each stroke into a mask expression itself, so that the prediction can follow the
hand. `paintedN` names the text that the cuts were made on, and `boostedN` that of the boosts.
"""

from typing import Any

import numpy as np

from attn_core import Trace, masks
from attn_core.drawings import theme
from attn_core.masks.rules import Grid
from attn_core.text.tokens import Axis
from attn_core.text.words import group_words
from attn_core.trace.slices import MapSlice, Masked

from ...controls import fields, mask_presets
from ...controls.layout import caption, notice, row
from ...controls.nodes import Field, Node, el
from ...state import actions
from ...state.request import MAX_LINKED, Request
from ...strings import t
from .panel import Panel

_ONE_CUT = 60  # characters, at most


class Canvas:
    """A map's cells, without its padding: that comes and goes, and has masks of its own."""

    def __init__(self, panel: Panel, trace: Trace, shown: MapSlice, merged: bool) -> None:
        self.panel, self.shown, attention = panel, shown, trace[panel.map_name]
        axes = attention.query_axis, attention.key_axis
        self.shape = queries, keys = _unpadded(axes[0]), _unpadded(axes[1])
        self.own = np.tri(queries, keys, 0 if panel.map_name == "decoder" else keys, dtype=bool)
        if panel.menu == "ruled encoder" or panel.map_name != "encoder":  # it may have a window too
            seen = attention.allowed[:, :, :queries, :keys].any(axis=(0, 1))
            self.own &= ~self._grid(panel.mask) | seen
        self.before = self._grid(panel.unpainted)

        def edges(axis: Axis, first: int, count: int, end: int) -> list[int]:
            """Where each row or column that is shown begins, and where the last one ends."""
            starts = [word.start for word in group_words(axis)] if merged else range(len(axis))
            return [min(at, end) for at in [*starts, end][first : first + count + 1]]

        self.rows, self.columns = map(edges, axes, shown.corner, shown.values.shape, self.shape)

    def setup(self) -> dict[str, Any]:
        panel, keys = self.panel, self.shape[1]
        shared = {"keys": keys, "rows": self.rows, "columns": self.columns}
        if brush(panel.request).value == "boost":
            return shared | self._for_boosts()
        words = {item: f"{sum(1 << at for at in ats):x}" for item, ats in panel.clicked.items()}
        hidden, painted = f"hide{panel.number}", panel.expressed != panel.unpainted
        return shared | {
            "name": f"mask{panel.number}",
            "shown": panel.expression,
            "base": str(panel.unpainted),
            "before": _packed(self.before),
            "now": _packed(self._grid(panel.expressed)) if painted else None,
            "hidden": {"name": hidden, "shown": panel.request.get(hidden), "words": words},
            "also": {f"painted{panel.number}": panel.text_stamp},
        }

    def _for_boosts(self) -> dict[str, Any]:
        """The same strokes, on a grid whose true cells are the boosted."""
        panel, boost = self.panel, self.panel.boost
        before = ~masks.full if boost.rule is None else boost.rule
        now = None if panel.boost_suspended else boost.painted
        return {
            "name": boost.name,
            "shown": panel.request.get(boost.name),
            "boosts": True,
            "base": "" if boost.rule is None else str(boost.rule),
            "before": _packed(self._grid(before, True)),
            "now": None if now is None else _packed(self._grid(now, True)),
            "hidden": {"name": "", "shown": "", "words": {}},
            "also": {f"boosted{panel.number}": panel.text_stamp},
        }

    def outlines(self) -> list[theme.Spec]:
        """Around the cells that were cut or restored, where the hatching does not show that.

        So it is in a difference, and in a layer or head that the mask is not confined to.
        """
        if self.panel.mask == self.panel.unpainted:
            return []
        before, now = map(self._as_shown, (self.before, self._grid(self.panel.mask)))
        unseen = (before != now) & (now == (self.shown.masked != Masked.NO))
        return theme.outlines(unseen, theme.GREY)  # orange is one of a difference's colours

    def _grid(self, mask: masks.Mask, boosts: bool = False) -> Grid:
        (down, across), (queries, keys) = self.panel.extents, self.shape
        lengths = down.real or queries, across.real or keys
        mask = mask.located(down, across) if mask.needs_locating else mask
        if boosts:
            return mask.cells(queries, keys, lengths=lengths)
        return mask.allowed(queries, keys, self.own, lengths=lengths)

    def _as_shown(self, grid: Grid) -> Grid:
        """A word sees a word if any of its pieces sees any of the other's."""
        counts = np.pad(grid.cumsum(axis=0).cumsum(axis=1), (1, 0))
        return np.diff(np.diff(counts[np.ix_(self.rows, self.columns)], axis=0), axis=1) > 0


def brush(request: Request) -> Field[str]:
    """All panels share it."""
    return fields.segments(
        request, "brush", t("brush"), ("cut", "boost"), "cut", lambda each: t(f"brush.{each}")
    )


def brushes(panel: Panel) -> Node | None:
    """A lesson shows them only if it boosts."""
    shown = panel.model.can_intervene and ("learn" not in panel.request.values or _boosts(panel))
    return el("div.brush", el("small", t("brush")), brush(panel.request)) if shown else None


def _boosts(panel: Panel) -> bool:
    return brush(panel.request).value == "boost" or bool(panel.boost.cells)


def boosting(panel: Panel) -> Node | None:
    """This panel's boost and its strength, once they matter."""
    if not (panel.model.can_intervene and _boosts(panel)):
        return None
    boost = panel.boost
    cleared = actions.forget(boost.name, f"boosted{panel.number}")
    clearing = bool(boost.cells) and fields.button(t("boost.clear"), cleared, "plain")
    again = actions.put({f"boosted{panel.number}": panel.text_stamp})
    aside = panel.boost_suspended and [
        notice(t("boost.set_aside"), "warning"),
        panel.boosts_fit and fields.button(t("boost.apply"), again, "plain"),
    ]
    # With the brush chosen, the box stays while it is emptied.
    typed = actions.put({f"boosted{panel.number}": None, "brush": "boost"})
    return row(boost.box(typed), boost.slider(), clearing, aside, key="boosting")


def clear(panel: Panel) -> Node | None:
    cut = panel.expressed != panel.unpainted
    return fields.button(t("paint.clear"), _cleared(panel), "plain") if cut else None


def suspended(panel: Panel) -> Node | None:
    if not panel.suspended:
        return None
    again = actions.put({f"painted{panel.number}": panel.text_stamp})
    return row(
        notice(t("paint.set_aside", mask=panel.mask), "warning"),
        panel.cuts_fit and fields.button(t("paint.apply"), again, "plain"),
        fields.button(t("paint.forget"), _cleared(panel), "plain"),
        key="set-aside",
    )


def remarks(panel: Panel, outlined: bool) -> list[Any]:
    """First the mask in use, unless the menu says it all."""
    plain = panel.mask == panel.unpainted and mask_presets.recognise(panel.mask, panel.menu)
    in_the_box = ".repeated" * (str(panel.mask) == panel.expression)
    longest = max(len(panel.expression) * panel.painted, len(panel.boost.cells))
    is_full = longest > MAX_LINKED - _ONE_CUT
    return [
        not plain
        and el(f"div.prose.expression{in_the_box}", str(panel.mask), title=t("expression")),
        outlined and caption(t("paint.outlined")),
        panel.padding.node and caption(t("paint.padding")),
        is_full and notice(t("paint.full")),
    ]


def _cleared(panel: Panel) -> actions.Action:
    return actions.put({f"mask{panel.number}": panel.unpainted, f"painted{panel.number}": None})


def _unpadded(axis: Axis) -> int:
    return max(at for at, token in enumerate(axis.tokens) if token.kind != "padding") + 1


def _packed(grid: Grid) -> str:
    """A hexadecimal number for each row. Its bit k is key k."""
    rows = np.packbits(grid, axis=1, bitorder="little")[:, ::-1]
    return rows.tobytes().hex(" ", rows.shape[1])
