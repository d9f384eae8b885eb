"""What the three views build from."""

from collections.abc import Iterable, Sequence
from typing import Any

from attn_core import Trace
from attn_core.text.tokens import visible

from ...controls.layout import notice
from ...controls.nodes import Node, el
from ...controls.results import headline
from ...strings import joined, t

ALIKE = 1.01  # perplexities within this ratio count as equal


def perplexity_of(trace: Trace) -> float | None:
    """A text of one token has none."""
    from attn_core.analysis.perplexity import of_prediction

    return of_prediction(trace.prediction)


def perplexity_line(value: float | None, plain: float | None = None) -> Node | None:
    if value is None:
        return None
    note = f"× {value / plain:,.2f}" if plain else ""
    return headline(f"{value:,.1f}", t("decoder.perplexity"), note, large=False)


def labels_of(trace: Trace) -> list[str]:
    return [visible(label) for label in trace["decoder"].key_axis.labels]


def result(*sentences: str) -> Node:
    return el("div.result", notice(joined(*sentences)), key="result")


def table(titles: Sequence[str], rows: Iterable[Sequence[Any]], marked: Sequence[int] = ()) -> Node:
    """Each row begins with its name."""
    body = [
        el("tr.marked" if at in marked else "tr", el("th", name), [el("td", it) for it in cells])
        for at, (name, *cells) in enumerate(rows)
    ]
    return el("table.counts", el("tr", [el("th", it) for it in titles]), body)
