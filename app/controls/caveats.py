"""Warnings about a mask under which a prediction does not mean what it seems to."""

from attn_core.trace.future import future_remark

from ..state.run import Run
from ..strings import language, t
from .layout import notice
from .nodes import Node


def of_mask(run: Run) -> list[Node]:
    trace, model = run.trace(), run.models[run.model]
    blind = model.reads_first_token and not trace["encoder"].allowed[..., 0, 1:].any()
    said = [future_remark(trace, language()), t("yours.first_token") * blind]
    return [notice(each, "warning") for each in said if each]
