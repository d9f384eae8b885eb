"""A figure as plain Plotly specs, with the numbers that it shows."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from .theme import TEMPLATES, Spec

if TYPE_CHECKING:
    import plotly.graph_objects as go

    from ..trace import Trace

Columns = Mapping[str, Iterable[Any]]


@dataclass(frozen=True)
class Drawing:
    """Building a `go.Figure` costs as much as a forward pass, so pages send the specs instead."""

    data: list[Spec]
    layout: Spec
    numbers: Callable[[], Columns] | None = None  # made only when someone saves them
    # The rest is for when it stands alone.
    title: str = ""
    subtitle: str = ""
    trace: Trace | None = None  # the run that it shows
    run: str = ""  # the model and intervention, in words; by default, those of its trace
    baseline: Trace | None = None  # the run that it is set against
    remark: str = ""  # under the figure; by default, what its trace calls for
    scales: Mapping[str, str] = field(default_factory=dict)  # each colour axis's name in words
    keys: tuple[str, ...] = ()  # the legend's other entries, in Plotly's markup
    redrawn: Callable[[int], Drawing] | None = None  # its specs for a width, if its parts then move

    def plotly(self) -> go.Figure:
        import plotly.graph_objects as go

        return go.Figure(self.data, {"template": TEMPLATES["light"], **self.layout})

    def table(self) -> tuple[list[str], Iterable[tuple[Any, ...]]]:
        """The numbers, as a header and rows."""
        columns = self.numbers() if self.numbers else {}
        return list(columns), zip(*map(_plain, columns.values()), strict=True)


def by_cell(rows: Columns, columns: Columns, **cells: np.ndarray) -> Columns:
    """A table with a row for each cell, from what is known of each row, column and cell."""
    down, across = next(iter(cells.values())).shape
    return {
        **{name: [v for v in values for _ in range(across)] for name, values in rows.items()},
        **{name: list(values) * down for name, values in columns.items()},
        **{name: values.ravel() for name, values in cells.items()},
    }


def _plain(values: Iterable[Any]) -> Iterable[Any]:
    """Python's own types. A float32 keeps its own digits: 0.1, not 0.10000000149."""
    for value in values:
        if isinstance(value, np.floating):
            yield float(str(value))
        else:
            yield value.item() if isinstance(value, np.generic) else value
