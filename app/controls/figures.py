"""Figures and tables on a page, with the means to save them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from attn_core import Trace
from attn_core.drawings import export, paper, theme
from attn_core.drawings.drawing import Drawing
from attn_core.tables import spreadsheets
from attn_core.trace import TRACE_SUFFIX

from ..state import actions
from ..state.actions import Action
from ..strings import t
from .fields import button, menu
from .nodes import Download, Figure, Node, Undrawn

MAX_SAVED_TRACE = 100 * 2**20  # bytes; it travels in one message
WIDTHS = (16, 8)  # centimetres: a page's text, and one of its two columns


def figure(
    key: str,
    drawing: Drawing,
    description: str,
    *,
    height: int | None = None,
    fill: bool = False,
    clicked: Callable[[int, int], Action | None] | None = None,
    also: Action | None = None,
    cell_into: tuple[str, str] | None = None,
    paint: Mapping[str, Any] | None = None,
    saves: bool = True,
    of: Trace | str | None = None,
    against: Trace | None = None,
    **for_patches: Any,
) -> Node:
    """A map is fitted into `height` pixels; with `fill` it keeps them all, so nothing below moves.

    A click on a cell does `clicked(row, column)`, or puts the two into the values of `cell_into`.
    `also` is what all clicks do besides. pages/compare/painting.py explains `paint`,
    and overlays.py the options `for_patches`.

    Saved, a figure names the run that it is `of`, and the one that it is set `against`.
    A map knows those already.
    """
    if isinstance(of, str):
        drawing = replace(drawing, run=of)
    elif of:
        drawing = replace(drawing, trace=of, baseline=against)
    if "tiles" in drawing.layout.get("meta", ()) and drawing.layout.get("shapes"):
        outlined = theme.key("□", theme.ORANGE, t("figure.opened"))
        drawing = replace(drawing, keys=(*drawing.keys, outlined))
    options: dict[str, Any] = {"height": height, "fill": fill, "cellInto": cell_into, "also": also}
    options |= for_patches
    if clicked:
        meta = drawing.layout["meta"]
        rows, across = meta.get("tiles") or (len(meta["rows"]), len(meta["columns"]))
        options["actions"] = [[clicked(row, at) for at in range(across)] for row in range(rows)]
    if paint:
        options |= {"paint": paint, "keys": t("paint.keys")}
    elif clicked or cell_into:
        options["keys"] = t("figure.keys")
    if saves:
        options["save"] = (
            t("save"),
            {
                name: t(f"save{suffix}", width=width)
                for name, (suffix, width) in forms(drawing).items()
            },
        )
    attributes = {"key": f"figure-{key}", "class": "figure"}
    return Node("div", attributes, content=Figure(drawing, description, options))


def save_menu(key: str, label: str, draw: Callable[[], Drawing]) -> Node:
    """For a figure that the page shows in another form. It has numbers, and no one trace."""
    buttons = [
        button(t(f"save{suffix}", width=width), actions.command("save", key, name), "item")
        for name, (suffix, width) in forms(Drawing([], {}, dict)).items()
    ]
    return replace(menu(key, label, buttons), content=Undrawn(draw))


def forms(drawing: Drawing) -> dict[str, tuple[str, int | None]]:
    """What its menu offers: for each command, a suffix and perhaps a width."""
    whole = drawing.trace is not None and drawing.trace.nbytes <= MAX_SAVED_TRACE
    numbers = spreadsheets.SUFFIXES if drawing.numbers else ()
    return {
        f"{width or ''}{suffix}": (suffix, width)
        for suffix in (*export.SUFFIXES, *numbers, *[TRACE_SUFFIX] * whole)
        for width in (WIDTHS if suffix in paper.VECTOR_SUFFIXES else [None])
    }


def downloads(
    name: str,
    header: Sequence[str],
    rows: Callable[[], Iterable[Sequence[Any]]],
    fits_excel: bool = True,
) -> Node:
    def content(suffix: str) -> bytes:
        return spreadsheets.table_bytes(suffix, header, rows())

    return download_buttons(name, spreadsheets.SUFFIXES, content, fits_excel)


def download_buttons(
    name: str, suffixes: Sequence[str], content: Callable[[str], bytes], fits_excel: bool = True
) -> Node:
    key, buttons = f"download-{name}", []
    for suffix in suffixes:
        refused = suffix == ".xlsx" and not fits_excel
        action, why = actions.command("save", key, suffix), refused and t("download.too_long")
        buttons.append(button(t(f"download{suffix}"), action, disabled=refused, title=why))
    files = Download(name, {suffix: partial(content, suffix) for suffix in suffixes})
    return Node("div", {"key": key, "class": "row"}, tuple(buttons), files)
