"""The table of what every head does: in this text, or on average over the open file."""

import hashlib
from collections.abc import Generator
from typing import Any
from weakref import WeakKeyDictionary

from attn_core.analysis.heads import head_statistics, head_table, repetition
from attn_core.trace import AttentionMap

from ...controls import fields, jobs
from ...controls.figures import downloads
from ...controls.layout import heading, row, stack
from ...nodes import Column, Node, Parts, Table
from ...runs import Run
from ...state import actions
from ...state.actions import Action
from ...state.request import Request
from ...strings import t

TABLE_HEIGHT = 400
MOST_TEXTS = 200
_SHARES = ("previous", "next", "self", "special", "first", "last", "duplicate", "induction")
_tables: WeakKeyDictionary[AttentionMap, Any] = WeakKeyDictionary()  # as long as their traces live


def patterns(request: Request, run: Run, attention: AttentionMap) -> Parts:
    title, average = heading(t("table.title"), t("table.about")), None
    if file := run.models.file:
        texts = file.texts[:: -(-len(file.texts) // MOST_TEXTS)]
        label = t("table.average", count=len(texts), all=len(file.texts), name=file.name)
        average = fields.switch(request, "average", label)
    if average and average.value:
        frame = yield from _averaged(run, attention.name, texts, row(title, average))
        if frame is None:
            return
    else:
        frame = _of_one_text(run, attention)

    def column(name: str) -> Column:
        title, about = t(f"column.{name}"), t(f"column.{name}.help")
        if name in _SHARES:
            return Column(title, (100 * frame[name]).tolist(), "%.0f%%", True, 82, about)
        form = "%d" if name in ("layer", "head") else "%.2f"
        return Column(title, frame[name].tolist(), form, help=about)

    def opening(number: int) -> Action:
        return actions.put({name: frame[name][number] for name in ("layer", "head")})

    saving = downloads("heads", list(frame), lambda: frame.itertuples(index=False))
    yield "over-table", stack(row(title, average, saving))
    yield "table", Table({name: column(name) for name in frame}, opening, TABLE_HEIGHT)


def _of_one_text(run: Run, attention: AttentionMap) -> Any:
    if (frame := _tables.get(attention)) is None:
        models, model, name, repeated = run.models, run.model, attention.name, None
        if name in ("encoder", "decoder"):
            repeated = models.run(model, **repetition(models[model].maps, name))[name]
        frame = _tables[attention] = head_table(attention, repeated)
    return frame


def _averaged(run: Run, name: str, texts: list[str], top: Node) -> Generator[Any, None, Any]:
    """It does not depend on the sentence, so typing does not start it again."""
    mute = run.options.get("mute")

    def work(model: Any, _: object) -> Any:
        return head_statistics(model, texts, map=name, progress=jobs.report, mute=mute)

    what = hashlib.sha256(ascii((texts, name, mute)).encode()).hexdigest()
    of_the_file = Run(run.models, run.model, "")
    return jobs.job(of_the_file, "over-table", what, work, top, actions.forget("average"))
