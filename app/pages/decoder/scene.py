"""The choice of a view, a model and a head."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...controls import fields, maps
from ...controls.layout import line, row, stack
from ...controls.nodes import Parts
from ...controls.sentence import text_of
from ...shared.store import DECODER
from ...state import actions
from ...state.models import Models
from ...state.request import Request
from ...state.run import Run
from ...strings import t
from . import budget, cache, positions

if TYPE_CHECKING:
    from attn_core.models.base import Model

VIEWS = {"positions": positions.view, "cache": cache.view, "budget": budget.view}
OF_A_MODEL = ("layer", "head", "row", "step")


def is_language_model(model: Model) -> bool:
    return model.can_continue and model.can_predict and "decoder" in model.maps


def scene(request: Request, models: Models) -> Parts:
    view = fields.segments(
        request, "view", t("decoder.view"), list(VIEWS), "positions", lambda it: t(f"decoder.{it}")
    )
    names, outdated = [*models.yours(is_language_model), DECODER], actions.forget(*OF_A_MODEL)
    model = fields.choice(request, "model", t("model"), names, names[0], models.title, outdated)
    # A mean of heads has no q or k, and no one cache.
    head = maps.layer_head_of(request, models, model.value, "decoder", mean=False)
    yield "settings", stack(row(view, model, head), line(t(f"decoder.{view.value}.about")))

    run = Run(models, model.value, text_of(request))
    yield from VIEWS[view.value](request, run, head.value[0], head.value[1] or 0)
