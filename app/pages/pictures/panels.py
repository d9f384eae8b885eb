"""The panels that need no brush: full attention, a window in two dimensions, and hard attention."""

from attn_core import Trace

from ...controls import fields, overlays
from ...controls.layout import caption, card, heading, row
from ...controls.nodes import Field, Node, el
from ...strings import t
from .view import View

_SMALLER = 280  # pixels


def full(view: View, back: Node | None) -> Node:
    patches, pointer = view.patches, overlays.pointer(view.full, view.layer_head, view.queries)
    counts = {"rows": patches.rows, "columns": patches.columns, "count": len(patches.positions)}
    return card(
        "full",
        el("div.row.tall", heading(t("pictures.full"), t("pictures.full.about"))),
        view.overlay("full", view.full, **pointer),
        view.outcome(view.full),
        row(back),
        caption(t("pictures.grid", name=view.full.model, **counts)),
    )


def radius(view: View) -> Field[int]:
    radii = range(max(view.patches.rows, view.patches.columns))
    return fields.number(view.request, "radius", t("pictures.radius"), radii, min(1, radii[-1]))


def window(view: View) -> tuple[Trace, Node]:
    chosen = radius(view)
    trace = view.run({"mask": (mask := f"near({chosen.value})")})
    return trace, card(
        "window",
        el("div.row.tall.spread", heading(t("pictures.window"), mask), chosen),
        view.overlay("window", trace, height=_SMALLER),
        view.outcome(trace),
        caption(t("pictures.window.about", side=2 * chosen.value + 1)),
    )


def hard(view: View) -> tuple[Trace, Node]:
    trace = view.run({"hard": True})
    return trace, card(
        "hard",
        el("div.row.tall", heading(t("pictures.hard"))),
        view.overlay("hard", trace, height=_SMALLER),
        view.outcome(trace),
        caption(t("pictures.hard.about")),
    )
