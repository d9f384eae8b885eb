"""The controls and the legend that heatmaps share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from attn_core.assets import measured
from attn_core.drawings import legend as legends
from attn_core.drawings.heatmap import MARKS, Scale, has_unknown, marks_of
from attn_core.trace import LayerHead, main_map
from attn_core.trace.slices import MapSlice

from ..state import actions
from ..state.models import Models
from ..state.request import Request
from ..strings import joined, language, t
from . import fields
from .figures import figure
from .layout import caption, notice, row
from .nodes import Field, Node

if TYPE_CHECKING:
    from attn_core.models.base import Model

ZOOM_FROM = 30  # tokens; below this every label fits


def model_and_map(
    request: Request, models: Models, bundled: Sequence[str], *, without: str = ""
) -> tuple[Field[str], Field[str]]:
    """A visitor's model comes first. Choosing anew resets the page's other settings."""
    names = [*models.yours(lambda model: set(model.maps) != {without}), *bundled]
    model = fields.choice(
        request, "model", t("model"), names, names[0], models.title, actions.START_OVER
    )
    offered = [name for name in models[model.value].maps if name != without]
    keeping = actions.START_OVER | actions.put({"model": model.value})
    return model, fields.choice(
        request, "map", t("map"), offered, main_map(offered), map_title, keeping
    )


def map_title(name: str) -> str:
    return t(f"map.{name}")


def layer_head_of(
    request: Request, models: Models, model: str, name: str, prefix: str = "", *, mean: bool = True
) -> Field[LayerHead]:
    """They open on the ones that show the most."""
    size, default = models[model].maps[name], models[model].focus.get(name, (0, 0))
    return pick_layer_head(
        request, models[model].layers_of(name), size.heads, default, prefix, mean=mean
    )


def pick_layer_head(
    request: Request,
    layers: Sequence[int],
    count: int,
    default: LayerHead,
    prefix: str = "",
    *,
    mean: bool = True,
) -> Field[LayerHead]:
    layer = fields.choice(
        request,
        f"{prefix}layer",
        t("layer"),
        layers,
        default[0],
        lambda number: t("layer.number", number=number),
    )
    heads: list[int | str] = [*["mean"] * (mean and count > 1), *range(count)]
    head = fields.choice(
        request,
        f"{prefix}head",
        t("head"),
        heads,
        heads[0] if default[1] is None else default[1],
        lambda each: t("head.mean") if each == "mean" else t("head.number", number=each),
    )
    shown = [len(layers) > 1 and layer, count > 1 and head]
    chosen = layer.value, head.value if isinstance(head.value, int) else None
    return Field(chosen, row(shown, key=f"{prefix}place") if any(shown) else None)


def alignment_note(models: Models, model: str, map_name: str, layer_head: LayerHead) -> Node | None:
    """Whether this cross head was taught to align, and how well it does so in the tests."""
    if map_name != "cross" or not (found := measured().get(model, {}).get("alignment")):
        return None
    layer, head = layer_head
    said = []
    if head is not None:
        kind = "taught" if list(layer_head) == found["taught"] else "untaught"
        said.append(t(f"aligns.{kind}", share=found["shares"][layer][head]))
    if found["taught"] and list(layer_head) != found["taught"]:
        said.append(t("aligns.other", layer=found["taught"][0], head=found["taught"][1]))
    return caption(joined(*said))


def by_words(request: Request, default: str = "pieces") -> Field[bool]:
    unit = fields.segments(
        request, "unit", t("unit"), ("pieces", "words"), default, lambda each: t(f"unit.{each}")
    )
    return Field(unit.value == "words", unit.node)


def neutral_switch(models: Models, model: str, *, barred: bool = False) -> Node | None:
    if not models.has_two_forms(model):
        return None
    about, forced = (t("neutral.two_labels"), False) if barred else (t("neutral.help"), None)
    return fields.switch(models.request, "neutral", t("neutral"), True, about, forced=forced).node


def positions(models: Models, model: str, suffix: str = "") -> Field[dict[str, bool]]:
    """Its value is for `run`."""
    if not (models[model].can_drop_positions or models[model].can_turn):
        return Field({}, None)
    label, about = t("positions"), t("positions.help")
    if models[model].can_turn:
        label, about = t("positions.rotary"), t("positions.rotary.help")
    on = fields.switch(models.request, f"positions{suffix}", label, True, about)
    return Field({} if on.value else {"positions": False}, on.node)


def no_positions(model: Model) -> str:
    return t("positions.rotary.none" if model.can_turn else "positions.none")


def without_positions(model: Model) -> Node:
    return notice(t("positions.rotary.off" if model.can_turn else "positions.off"))


def group_of(model: Model) -> int:
    """How many query heads share a key head."""
    return model.cache_size.group if model.cache_size else 1


def sharing(head: int, group: int) -> dict[str, int]:
    """The key head that a query head reads, and the first and the last of those that do."""
    first = head - head % group
    return {"key_head": head // group, "first": first, "last": first + group - 1}


def legend(
    slices: Sequence[MapSlice],
    scale: Scale = "weights",
    limit: float = 1.0,
    *,
    also: Sequence[str] = (),
    of_panels: bool = False,
) -> Node:
    """It explains the marks that occur, and `also` these."""
    found = {name for each in slices for name in marks_of(each, scale)}.union(also)
    marks = [name for name in MARKS if name in found]
    drawn = legends.legend(
        language(), scale, limit, any(map(has_unknown, slices)), marks, of_panels
    )
    return figure(f"legend-{scale}", drawn, t("legend"), saves=False)


def zoom(request: Request, slices: Sequence[MapSlice]) -> Field[list[MapSlice]]:
    """For a long text, sliders that cut all maps down to one stretch of it."""
    longest = max((max(each.values.shape) for each in slices), default=0)
    if longest < ZOOM_FROM:
        return Field(list(slices), None)
    first = fields.number(request, "from", t("zoom.from"), range(longest), 0)
    last = request.number("to", first.value, longest - 1, longest - 1)
    to = fields.slider("to", t("zoom.to"), range(longest), last, actions.into("to"))

    def stretch(length: int) -> slice:
        # A shorter axis shows the same share of its text.
        start = first.value * length // longest
        return slice(start, max(start + 1, -(-(last + 1) * length // longest)))

    cropped = [each.crop(*map(stretch, each.values.shape)) for each in slices]
    return Field(cropped, row(first, to, key="zoom"))
