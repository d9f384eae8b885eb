"""The column that shows which row of a table is open."""

from .nodes import Column

MARKER = "opened"


def marker(rows: int, opened: int | None) -> dict[str, Column]:
    """To stand before a table's other columns."""
    return {MARKER: Column("", ["▶" * (row == opened) for row in range(rows)], width=32)}
