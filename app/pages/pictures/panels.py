"""The panels that need no brush: full attention, a window in two dimensions, and hard attention."""

from attn_core import Trace

from ...controls import fields, overlays
from ...controls.layout import caption, card, heading
from ...controls.nodes import Node, el
from ...strings import t
from .view import View

_SMALLER = 280  # pixels


def full(view: View) -> Node:
    patches, pointer = view.patches, overlays.pointer(view.full, view.layer_head, view.queries)
    counts = {"rows": patches.rows, "columns": patches.columns, "count": len(patches.positions)}
    return card(
        "full",
        el("div.row.tall", heading(t("pictures.full"), t("pictures.full.about"))),
        view.overlay("full", view.full, **pointer),
        view.outcome(view.full),
        caption(t("pictures.grid", name=view.full.model, **counts)),
    )


def window(view: View) -> tuple[Trace, Node]:
    widest = max(view.patches.rows, view.patches.columns) - 1
    radius = fields.number(
        view.request, "radius", t("pictures.radius"), range(widest + 1), min(1, widest)
    )
    trace = view.run({"mask": f"near({radius.value})"})
    return trace, card(
        "window",
        el("div.row.tall.spread", heading(t("pictures.window"), f"near({radius.value})"), radius),
        view.overlay("window", trace, height=_SMALLER),
        view.outcome(trace),
        caption(t("pictures.window.about", side=2 * radius.value + 1)),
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
