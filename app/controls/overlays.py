"""Attention over a picture: one that follows the pointer, one to paint on, and all heads."""

import base64
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from attn_core import Trace
from attn_core.drawings import overlay as drawings
from attn_core.drawings.drawing import Drawing
from attn_core.drawings.small_overlays import small_overlays
from attn_core.drawings.wording import prediction_in_words
from attn_core.masks.positions import as_spans
from attn_core.text.patches import WHOLE, Patches
from attn_core.trace import LayerHead, Prediction
from attn_core.trace.overlays import Overlay, overlay_of, patches_in

from ..state import actions
from ..state.request import Request
from ..strings import joined, language, t
from . import fields, pictures
from .figures import figure
from .layout import caption, heading
from .nodes import Field, Node, el

HEIGHT = 360
_SPAN = re.compile(r"([0-9]{1,6})(?:\.\.([0-9]{1,6}))?")


def painted(request: Request, name: str, patches: Patches) -> list[int]:
    """The positions in a list such as `3,15..18`. browser/positions.js reads it alike."""
    spans = {(int(first), int(last or first)) for first, last in _SPAN.findall(request.get(name))}
    return [at for at in patches.positions if any(first <= at <= last for first, last in spans)]


def list_of(positions: Iterable[int]) -> str:
    return ",".join(map(str, as_spans(positions)))


def looking(request: Request, trace: Trace) -> Field[list[int] | None]:
    """The patch that was clicked, as the one query, and the way back from it."""
    name, _, patches = patches_in(trace)
    if (at := request.choice("patch", patches.positions, None)) is None or name == "cross":
        return Field(None, None)
    back = t("overlay.back" if name == "encoder" and patches.first else "overlay.back.any")
    return Field([at], fields.button(back, actions.forget("patch"), key="class-token"))


def brush(drawn: Mapping[str, Sequence[int]], *, sized: bool = False) -> dict[str, Any]:
    """Options for a figure in which these lists of the address are `drawn`.

    A stroke goes into the list that `brush` names, or else the first. If it is `sized`, `size`
    says how wide it is. The browser reads both, so a stroke need not wait for the server.
    """
    lists = {"names": list(drawn), "drawn": list(map(list_of, drawn.values())), "sized": sized}
    return {"brush": lists, "keys": t("overlay.paint.keys")}


def for_fingers() -> Node:
    return el("div.prose.quiet.for-fingers", t("overlay.touch"))


def pointer(trace: Trace, layer_head: LayerHead, queries: list[int] | None) -> dict[str, Any]:
    """Options for a figure: where each patch looks, so that pointing asks the server nothing."""
    name, _, patches = patches_in(trace)
    if name == "cross":
        return {}
    attention, span = trace[name].only(*layer_head), slice(patches.first, patches.positions.stop)
    weights, allowed = attention.weights[0, 0, span, span], attention.allowed[0, 0, span, span]
    shares = weights / weights.max(axis=1, keepdims=True).clip(1e-30)
    levels = (allowed * (1 + 254 * shares).round()).astype(np.uint8)  # 0 is masked
    return {
        "looks": base64.b64encode(levels.tobytes()).decode(),
        "looking": queries and queries[0],
        "hint": t("overlay.point", row="{row}", column="{column}"),
        "keys": t("overlay.point.keys"),
    }


def attention(
    key: str, trace: Trace, layer_head: LayerHead, queries: list[int] | None, **options: Any
) -> list[Node]:
    """The figure, and a line on how much its colours stand for."""
    drawn = drawings.overlay(overlay_of(trace, *layer_head, queries), language())
    said = el("div.prose.quiet.shares", drawn.subtitle)
    about = prediction_in_words(briefly(trace.prediction), language()), drawn.subtitle
    drawn = replace(drawn, subtitle=" · ".join(filter(None, about)))
    return [overlay_figure(key, drawn, **options), said]


def overlay_figure(key: str, drawn: Drawing, height: int = HEIGHT, **options: Any) -> Node:
    return figure(key, _credited(drawn), drawn.title, height=height, **options)


def _credited(drawn: Drawing) -> Drawing:
    said = drawn.subtitle, pictures.credit(drawn.trace.picture if drawn.trace else None)
    return replace(drawn, subtitle=" ".join(filter(None, said)))


def scores(
    trace: Trace, values: np.ndarray, title: str, subtitle: str = "", *, weights: bool = False
) -> Drawing:
    """A value for each patch of that run's picture."""
    _, picture, patches = patches_in(trace)
    shown = Overlay(picture, patches, values.reshape(patches.rows, patches.columns))
    drawn = drawings.overlay(shown, language(), weights=weights)
    return replace(drawn, title=title, subtitle=subtitle, trace=trace)


def whose(trace: Trace, layer_head: LayerHead, queries: list[int] | None) -> str:
    return drawings.looking(overlay_of(trace, *layer_head, queries), language())


def legend(trace: Trace) -> Node:
    is_cropped = patches_in(trace)[2].seen != WHOLE
    return caption(joined(t("overlay.colours"), t("overlay.cropped") if is_cropped else ""))


def all_heads(
    trace: Trace, layer_head: LayerHead, queries: list[int] | None, opens: str
) -> list[Node]:
    """A click reveals the node with the key `opens`."""
    layer, head = layer_head
    drawn = small_overlays(trace, None if head is None else (layer, head), language(), queries)
    tiles = figure(
        "thumbnails",
        _credited(drawn),
        t("overlay.heads"),
        height=900,
        cell_into=("layer", "head"),
        also=actions.reveal(opens),
    )
    return [heading(t("overlay.heads"), f"{drawn.title} · {t('overlay.heads.about')}"), tiles]


def briefly(prediction: Prediction) -> Prediction:
    """With each class under its first name. ImageNet gives some of them seven."""
    names = short_names(tuple(prediction.probabilities))
    probabilities = {names[label]: share for label, share in prediction.probabilities.items()}
    return replace(prediction, label=names.get(prediction.label or ""), probabilities=probabilities)


@lru_cache(4)
def short_names(labels: tuple[str, ...]) -> dict[str, str]:
    firsts = [label.partition(", ")[0] for label in labels]
    return {
        label: label if firsts.count(first) > 1 else first
        for label, first in zip(labels, firsts, strict=True)
    }
