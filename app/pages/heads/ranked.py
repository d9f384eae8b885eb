"""A head in a ranking: its share as a bar, and a click that opens it."""

from attn_core.trace import LayerHead

from ...controls.nodes import Node, el
from ...state.actions import Action
from ...strings import t


def ranked_head(
    layer: int, head: int, share: float, action: Action, opened: LayerHead | None
) -> Node:
    return el(
        "button.item",
        el("span", t("layer_head", layer=layer, head=head)),
        el("i", style=f"width:{share:.1%}"),
        el("b", f"{share:.1%}"),
        type="button",
        action=action,
        aria_pressed=str((layer, head) == opened).lower(),
    )
