"""The table of what every head does."""

from typing import Any
from weakref import WeakKeyDictionary

from attn_core.analysis.heads import head_table, repetition
from attn_core.trace import AttentionMap

from ...controls.figures import downloads
from ...controls.layout import heading, row
from ...models import Models
from ...nodes import Column, Parts, Table
from ...state import actions
from ...state.actions import Action
from ...strings import t

TABLE_HEIGHT = 400
_SHARES = ("previous", "next", "self", "special", "duplicate", "induction")
_tables: WeakKeyDictionary[AttentionMap, Any] = WeakKeyDictionary()  # as long as their traces live


def patterns(models: Models, model: str, attention: AttentionMap) -> Parts:
    if (frame := _tables.get(attention)) is None:
        name, repeated = attention.name, None
        if name in ("encoder", "decoder"):
            repeated = models.run(model, **repetition(models[model].maps, name))[name]
        frame = _tables[attention] = head_table(attention, repeated)

    def column(name: str) -> Column:
        title, about = t(f"column.{name}"), t(f"column.{name}.help")
        if name in _SHARES:
            return Column(title, (100 * frame[name]).tolist(), "%.0f%%", True, 82, about)
        form = "%d" if name in ("layer", "head") else "%.2f"
        return Column(title, frame[name].tolist(), form, help=about)

    def opening(number: int) -> Action:
        return actions.put({name: frame[name][number] for name in ("layer", "head")})

    saving = downloads("heads", list(frame), lambda: frame.itertuples(index=False))
    yield "over-table", row(heading(t("table.title"), t("table.about")), saving)
    yield "table", Table({name: column(name) for name in frame}, opening, TABLE_HEIGHT)
