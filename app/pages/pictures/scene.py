"""The picture and its model. A stroke's answer comes first, since the visitor waits for it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from attn_core.assets import VIT

from ...controls import fields, maps, overlays, pictures, your_model
from ...controls.layout import card, heading, line, notice, row, stack
from ...controls.nodes import Facts, Node, Parts
from ...state import actions
from ...state.models import Models
from ...state.request import Request
from ...strings import t
from . import painting, panels
from .facts import facts
from .view import View
from .why import why

if TYPE_CHECKING:
    from attn_core.models.base import Model

OTHER_MODEL = actions.forget("layer", "head", "patch", "hide", "boost", "class", "explain", "model")


def scene(request: Request, models: Models) -> Parts:
    chosen = pictures.chooser(request, models.session)
    yield "chooser", stack(chosen)
    if not (names := models.of_pictures()):
        yield "needs", _needs(request, models)
        if chosen.value:
            yield "preview", pictures.preview(chosen.value)
    if not (names and chosen.value):
        return
    model = fields.choice(request, "model", t("model"), names, names[0], models.title, OTHER_MODEL)
    layer_head = maps.layer_head_of(request, models, model.value, "encoder")
    full = models.run(model.value, chosen.value)
    looking = overlays.looking(request, full)
    view = View(request, models, model.value, chosen.value, full, layer_head.value, looking.value)
    title = heading(overlays.whose(full, layer_head.value, looking.value))
    controls = row(title, layer_head, len(names) > 1 and model, key="looking")
    yield (
        "settings",
        stack(controls, overlays.legend(full), _cautions(models[view.model])),
    )

    changed = {}
    if can_intervene := models[view.model].can_intervene:
        changed["painted"] = yield from painting.panel(view)
    yield "full", panels.full(view, looking.node)
    if can_intervene:
        for name, panel in (("window", panels.window), ("hard", panels.hard)):
            changed[name], node = panel(view)
            yield name, node
    yield "facts", Facts(lambda: facts(view, changed))
    yield "heads", card("heads", overlays.all_heads(full, view.layer_head, view.queries, "full"))
    if can_intervene and models[view.model].can_predict:
        yield from why(view)


def _cautions(model: Model) -> list[Any]:
    said = notice(t("pictures.no_classifier", name=model.name))
    offer = model.task == "picture-encoding" and row(
        said, your_model.download_button(VIT, OTHER_MODEL)
    )
    return [your_model.cautions(model), offer]


def _needs(request: Request, models: Models) -> Node:
    """How to get a model. Of one that is named but not open, the page has spoken."""
    unfit = next((each.model for each in models.opened.values()), None)
    says = unfit is not None or not request.get("own").strip()
    offer = your_model.download_button(VIT, OTHER_MODEL)
    said = t("pictures.unfit", name=unfit.name) if unfit else t("pictures.needs_model")
    return stack(
        heading(t("pictures.title")),
        line(t("pictures.about")),
        says and row(notice(said if offer else t("pictures.not_offered")), offer),
        key="needs",
    )
