"""The table of what every head does: in this text, or on average over the open file."""

import hashlib
from collections.abc import Collection, Generator
from typing import Any
from weakref import WeakKeyDictionary

from attn_core.analysis.heads import head_statistics, head_table, repetition
from attn_core.drawings.heads import Head
from attn_core.trace import AttentionMap

from ...controls import fields, jobs
from ...controls.figures import downloads
from ...controls.head_view import opening
from ...controls.layout import caption, heading, row, stack
from ...controls.nodes import Column, Node, Parts, Table
from ...state import actions
from ...state.request import Request
from ...state.run import Run
from ...strings import t

TABLE_HEIGHT = 400
MOST_TEXTS = 200
_LAYER_HEAD = ("layer", "head")
_SHARES = ("previous", "next", "self", "special", "first", "last", "duplicate", "induction")
_tables: WeakKeyDictionary[AttentionMap, Any] = WeakKeyDictionary()  # as long as their traces live


def patterns(
    request: Request,
    run: Run,
    attention: AttentionMap,
    opened: Head | None,
    muted: Collection[Head],
) -> Parts:
    title, average = heading(t("table.title"), t("table.about")), None
    if file := run.models.file:
        texts = sample(file.texts)
        label = t("table.average", count=len(texts), all=len(file.texts), name=file.name)
        average = fields.switch(request, "average", label)
    if average and average.value:
        frame = yield from _averaged(run, attention.name, texts, row(title, average))
        if frame is None:
            return
    else:
        frame = _of_one_text(run, attention)
    heads = list(zip(frame["layer"].tolist(), frame["head"].tolist(), strict=True))

    def cells(name: str, scale: int = 1) -> list[Any]:
        """A muted head has no numbers: an entropy of 0 would say that it looks at one key."""
        pairs = zip(heads, (scale * frame[name]).tolist(), strict=True)
        return [None if at in muted and name not in _LAYER_HEAD else value for at, value in pairs]

    def column(name: str) -> Column:
        title, about = t(f"column.{name}"), t(f"column.{name}.help")
        if name in _SHARES:
            return Column(title, cells(name, 100), "%.0f%%", True, 82, about)
        form = "%d" if name in _LAYER_HEAD else "%.2f"
        return Column(title, cells(name), form, help=about)

    saving = downloads("heads", list(frame), lambda: zip(*map(cells, frame), strict=True))
    yield (
        "over-table",
        stack(row(title, average, saving), bool(muted) and caption(t("table.muted"))),
    )
    columns = {name: column(name) for name in frame}
    marked = heads.index(opened) if opened in heads else None
    yield "table", Table(columns, lambda at: opening(*heads[at]), TABLE_HEIGHT, marked)


def sample(texts: list[str]) -> list[str]:
    """Evenly through the file."""
    return texts[:: -(-len(texts) // MOST_TEXTS)]


def _of_one_text(run: Run, attention: AttentionMap) -> Any:
    if (frame := _tables.get(attention)) is None:
        models, model, name, repeated = run.models, run.model, attention.name, None
        if name in ("encoder", "decoder"):
            repeated = models.run(model, **repetition(models[model].maps, name, run.options))[name]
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
