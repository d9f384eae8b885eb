"""The words of the interface, explained."""

from collections.abc import Iterable

from ..nodes import Node, el
from ..strings import t
from . import fields
from .layout import heading

_OF_A_MAP = "token query key weight mask layer head"
ON_PAGE = {
    "overview": "token query key weight self_attention encoder decoder cross_attention mask "
    "causal layer head special classifier",
    "compare": f"{_OF_A_MAP} causal window padding pooling residual softmax temperature hard "
    "positions points bleu perplexity",
    "steps": f"{_OF_A_MAP} vector shape embedding positions value score scaling softmax padding "
    "residual norm feed_forward pooling bilstm",
    "hand": "token vector query key value score scaling mask causal softmax weight",
    "train": "token decoder causal loss accuracy training_step seed layer head weight",
    "classify": "classifier bilstm transformer weight hard temperature seed positions "
    "leave_one_out gradients rollout points",
    "translate": "token encoder decoder cross_attention causal vocabulary hard temperature local "
    "window bleu",
    "heads": f"{_OF_A_MAP} special mute patch logit rollout entropy induction",
    "ask": f"{_OF_A_MAP} special leave_one_out",
    "dataset": "classifier accuracy confusion mask weight",
    "trace": f"trace {_OF_A_MAP} special rollout",
}


def explained(names: Iterable[str]) -> Node:
    pairs = ((el("dt", t(f"term.{name}")), el("dd", t(f"term.{name}.is"))) for name in names)
    return el("dl.terms", [el("div", pair) for pair in pairs])


def menu(page: str) -> Node | None:
    if page not in ON_PAGE:
        return None
    return fields.menu(
        "terms", t("terms"), heading(t("terms.here")), explained(ON_PAGE[page].split())
    )


def glossary() -> Node:
    return explained(dict.fromkeys(" ".join(ON_PAGE.values()).split()))
