"""Whether an explanation can be believed: the verdict in words, and its tables."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, Literal

from attn_core.drawings.wording import say

from ..strings import language, t
from .layout import caption, heading, stack
from .nodes import Node, el

if TYPE_CHECKING:
    from attn_core.analysis.faithfulness import Report

Unit = Literal["words", "patches"]


def verdict(report: Report, unit: Unit) -> str:
    """On how attention did, for the class that the model chose."""
    falls, best = report.measures["comprehensiveness"], say(report.best, language())
    changes = {name: _change(falls[name]) for name in ("attention", "random")}
    top = _change(falls[report.best])
    return t(f"why.{report.finding}", best=best, top=top, **changes, **_terms(unit))


def _change(fall: float) -> str:
    way = "stays" if round(fall, 2) == 0 else "falls" if fall > 0 else "rises"
    return t(f"why.{way}", by=abs(fall))


def tables(report: Report, unit: Unit) -> Node:
    return stack(
        heading(t("why.measures")),
        _table(report.measures, [t(f"why.{name}") for name in report.measures]),
        caption(t("why.measures.about", **_terms(unit))),
        heading(t("why.agreement"), t("why.agreement.about")),
        _table(report.agreement, [say(name, language()) for name in report.agreement]),
    )


def _table(frame: Any, titles: list[str]) -> Node:
    """A row for each method."""
    rows = [el("tr", el("th"), [el("th", title) for title in titles])]
    for method, numbers in frame.iterrows():
        cells = [el("td", "–" if math.isnan(each) else f"{each:z.2f}") for each in numbers]
        rows.append(el("tr", el("th", say(method, language())), cells))
    return el("div.numbers", el("table", rows))


def _terms(unit: Unit) -> dict[str, str]:
    return {name: t(f"why.{unit}.{name}") for name in ("whole", "parts", "gone")}
