"""attn-lab grid"""

from argparse import Namespace

import pandas as pd

from .. import plot
from ..drawings import export
from ..errors import InputError, quoted
from ..tables.formats import Choices, read_bytes, read_grid
from ..tables.grid import filled
from . import inputs

_HEAD = ("layer", "head")


def run(options: Namespace) -> None:
    inputs.check_outputs(options.out, export.SUFFIXES, options.width_cm)
    grid = read_grid(read_bytes(options.file), options.file.name, Choices())
    rows = [[cell.strip() for cell in row] for row in (grid.names or [], *grid.rows) if filled(row)]
    header = [name.lower() if name.lower() in _HEAD else name for name in next(iter(rows), [])]
    if len(rows) < 2 or not {*_HEAD} <= {*header} or len({*header}) < len(header) - 1:
        raise InputError(
            f"{options.file} needs a header with layer, head and a name for your numbers, and a "
            "row for each head."
        )
    if surplus := next((row for row in rows if filled(row[len(header) :])), None):
        raise InputError(f"The row {quoted(surplus)} has more cells than the header.")
    cells = pd.DataFrame([dict(zip(header, row, strict=False)) for row in rows[1:]])
    frame = cells.drop(columns="", errors="ignore").apply(_as_numbers)
    asked = {name: getattr(options, name) for name in ("title", "value", "language")}
    inputs.save(plot.head_grid(frame, **asked), options.out, options)


def _as_numbers(column: pd.Series) -> pd.Series:
    """A column with any other text stays as it is, and the figure says so if it needs it."""
    try:
        return pd.to_numeric(column.str.replace(r"^(-?\d+),(\d+)$", r"\1.\2", regex=True))
    except ValueError:
        return column
