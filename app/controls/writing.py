"""What a model writes: a translation's direction and target, or how many tokens to go on for."""

from typing import Any

from attn_core.text.language import DIRECTIONS, detect_direction

from ..state import actions
from ..state.models import Models, is_yours
from ..state.request import Request
from ..strings import t
from . import fields, results, your_model
from .nodes import Field, Node, el
from .sentence import text_of

MAX_NEW_TOKENS = 40

Options = Field[dict[str, Any]]  # for `run`


def direction(request: Request, models: Models, model: str) -> Options:
    if not models[model].can_choose_direction:
        return Field({}, None)
    detected = detect_direction(text_of(request))

    def name(choice: str) -> str:
        if choice == "auto":
            return t("direction.auto", direction=name(detected))
        return t(f"direction.{choice}")

    choices, also = ("auto", *DIRECTIONS), actions.forget("target", "step")
    chosen = fields.choice(request, "direction", t("direction"), choices, "auto", name, also)
    return Field({"direction": detected if chosen.value == "auto" else chosen.value}, chosen.node)


def continuation(request: Request, models: Models, model: str, default: int = 0) -> Options:
    if not models[model].can_continue:
        return Field({}, None)
    count = fields.number(request, "new", t("yours.continue"), range(MAX_NEW_TOKENS + 1), default)
    return Field({"max_new_tokens": count.value}, count.node)


def target(request: Request, models: Models, model: str, *, fixed: bool = False) -> Options:
    """The direction, and the visitor's translation if they typed one.

    With `fixed`, the model's stands in for it, so that all runs read the same target.
    """
    options = direction(request, models, model).value
    if not models[model].can_rewrite:
        return Field(options, None)
    if (typed := request.get("target")).strip():
        return Field(options | {"target": typed}, _target_box("", typed=True))
    trace = models.run(model, text_of(request), **options)
    box = _target_box(results.with_doubts(trace, models[model].unsure_below))
    return Field(options | ({"target": trace.prediction.text or ""} if fixed else {}), box)


def small_model(request: Request, models: Models, model: str) -> Node | None:
    """Says what to expect of a bundled translator, and offers a larger one."""
    if is_yours(model):
        return None
    larger = f"Helsinki-NLP/opus-mt-{direction(request, models, model).value['direction']}"
    offer = your_model.offer(larger, t("small_model.larger"))
    return el("div.prose.quiet", t("small_model"), " ", offer, key="small-model")


def _target_box(suggestion: Any, typed: bool = False) -> Node:
    """A step of the decoding loop belongs to one target, and goes with it."""
    reset = fields.button("↺", actions.forget("target", "step"), title=t("target.reset"))
    box = fields.text_box(
        "target", t("target.label"), suggestion=suggestion, also=actions.forget("step")
    )
    return el(
        "div.labelled.wide", el("span", t("target.short")), box, typed and reset, key="translation"
    )
