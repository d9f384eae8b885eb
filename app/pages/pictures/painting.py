"""The panel that is painted on. `hide` and `boost` list its patches, and `mask` is typed."""

from collections.abc import Generator
from typing import Any

from attn_core import InputError, Trace, masks
from attn_core.masks.positions import as_spans

from ...controls import fields, overlays, results
from ...controls.layout import caption, card, fold, heading, line, notice, refusal, row
from ...controls.nodes import Node, Part, el
from ...controls.steering import STRENGTHS
from ...state import actions
from ...strings import t, worded
from .view import View

BRUSHES = ("hide", "boost")


def panel(view: View) -> Generator[tuple[str, Part], None, Trace]:
    """If the typed mask is refused, the strokes act without it, and the panel says so."""
    request = view.request
    drawn = {name: overlays.painted(request, name, view.patches) for name in BRUSHES}
    brush = fields.segments(request, "brush", t("pictures.brush"), BRUSHES, "hide", _brush_name)
    size = fields.segments(request, "size", t("pictures.size"), (1, 3), 3, lambda it: f"{it}×{it}")
    strength, problem = request.choice("strength", STRENGTHS, 4), None
    try:
        trace = view.run(_options(drawn, request.get("mask").strip(), strength))
    except InputError as error:
        trace, problem = view.run(_options(drawn, "", strength)), refusal(error)

    clear = fields.button(t("pictures.clear"), actions.forget(*BRUSHES))
    boosting = (brush.value == "boost" or drawn["boost"]) and fields.slider(
        "strength", t("boost.strength"), STRENGTHS, strength, actions.into("strength")
    )
    hidden = hidden_in(trace, view)
    counts = {"hidden": len(hidden), "boosted": len({*drawn["boost"]} - {*hidden})}
    said = t("pictures.counts", **counts) if trace.intervention.edits else t("pictures.paint")
    greys = fields.switch(request, "grey", t("pictures.grey"))

    def with_greyed(*greyed: Any) -> tuple[str, Node]:
        return "painted", card(
            "painted",
            el("div.row.tall.spread", heading(t("pictures.painted")), row(brush, size, clear)),
            view.overlay("painted", trace, **overlays.brush(drawn, sized=True)),
            view.outcome(trace),
            row(line(said), boosting),
            overlays.for_fingers(),
            [notice(worded(each), "warning") for each in trace.remarks],
            fold(
                "greying",
                t("pictures.greying"),
                _greying(view, greys.node, greyed),
                opened=greys.value,
            ),
            _typing(view, trace, problem),
        )

    if greys.value and hidden and view.models[view.model].can_predict:
        yield with_greyed(el("label.progress", t("job.working"), el("progress")))
        tokens = view.full.source.tokens
        picture = view.picture.greyed(box for at in hidden if (box := tokens[at].box))
        outcome = overlays.briefly(view.models.run(view.model, picture).prediction)
        first = overlays.briefly(view.full.prediction)
        yield with_greyed(
            line(t("pictures.greyed", count=len(hidden))), results.outcome(outcome, first)
        )
    else:
        yield with_greyed(greys.value and not hidden and caption(t("pictures.grey.nothing")))
    return trace


def hidden_in(trace: Trace, view: View) -> list[int]:
    """The patches that no token sees, whether painted or typed."""
    seen: Any = trace["encoder"].allowed.any(axis=(0, 1, 2))
    return [at for at in view.patches.positions if not seen[at]]


def _brush_name(name: str) -> str:
    return t(f"pictures.brush.{name}")


def _options(drawn: dict[str, list[int]], typed: str, strength: float) -> dict[str, Any]:
    mask = masks.parse(typed) if typed else None
    if drawn["hide"]:
        hiding = masks.hide(*as_spans(drawn["hide"]))
        mask = hiding if mask is None else mask & hiding
    options: dict[str, Any] = {} if mask is None else {"mask": str(mask)}
    if drawn["boost"]:
        options["boost"] = {str(masks.keys(*as_spans(drawn["boost"]))): strength}
    return options


def _greying(view: View, switch: Node | None, greyed: Any) -> list[Any]:
    model = view.models[view.model]
    pooled = getattr(model, "pools_patches", False) and caption(t("pictures.pooled"))
    return [line(t("pictures.greying.about")), pooled, model.can_predict and switch, greyed]


def _typing(view: View, trace: Trace, problem: Node | None) -> Node:
    used = " · ".join(trace.intervention.changes(view.request.language))
    return fold(
        "typing",
        t("pictures.typing"),
        fields.text_box("mask", t("pictures.mask.example"), style="code"),
        problem and [problem, caption(t("pictures.mask.refused"))],
        used and el("div.prose.expression", used),
        opened="mask" in view.request.values,
    )
