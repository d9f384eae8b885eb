"""The cache: writing step by step, with its true size and the work that it saves."""

from collections.abc import Sequence

import numpy as np

from attn_core import Trace
from attn_core.drawings.heatmap import heatmap
from attn_core.trace.slices import map_slice

from ...controls import fields, maps, results
from ...controls.cache_memory import calculator, in_units
from ...controls.figures import figure
from ...controls.layout import caption, card, columns, heading, line, row, stack
from ...controls.nodes import Facts, Node, Parts, el
from ...state import actions
from ...state.request import Request
from ...state.run import Run
from ...strings import joined, language, t
from .pieces import labels_of, result, table

STEPS = 8
SAME = 1e-4  # a smaller change of a probability is rounding
_ROWS_LISTED = 4


def view(request: Request, run: Run, layer: int, head: int) -> Parts:
    from attn_core import cache_steps  # imports torch

    models, size = run.models, run.models[run.model].cache_size
    steps = models.study(run.model, run.text, "cache", lambda it: cache_steps(it, run.text, STEPS))
    trace = run.changed(max_new_tokens=STEPS, detail=("k", "v")).trace()
    among = range(len(steps))
    slider = fields.number(request, "step", t("kv.step"), among, 0)
    step, labels = slider.value, labels_of(trace)
    buttons = [
        fields.button(text, actions.move("step", among, step, by), disabled=step == end)
        for text, by, end in ((t("previous"), -1, 0), (t("next"), 1, among[-1]))
    ]
    yield "controls", row(buttons, len(among) > 1 and slider, key="decoder-sliders")

    counts = [int(each) for each in steps["keys"][: step + 1]]
    keys, held, gap = counts[-1], int(steps["cache_bytes"][step]), float(steps["difference"][step])
    new = 1 if step else keys
    said = t("kv.wrote", token=labels[keys - 1], old=keys - 1) if step else t("kv.read", keys=keys)
    stuck = t("kv.stuck") if len(among) == 1 else ""
    shown = map_slice(trace, "decoder", layer, head)
    marked = (keys - 1, None) if step else None
    drawn = heatmap(shown, language=language(), rows_shown=keys, marked=marked)
    rows = card(
        "rows",
        heading(t("kv.rows")),
        figure("rows", drawn, t("kv.rows"), height=420),
        caption(t("kv.rows.new") if step else t("kv.rows.first")),
        maps.legend([shown]),
    )
    difference = results.times_ten(f"{gap:.1e}") if gap else "0"
    check = t("kv.same" if gap < SAME else "kv.differs", gap=difference)
    beside = stack(
        _kept(trace, layer, head, keys, new),
        _work(counts),
        card("same", heading(t("kv.check")), line(check)),
    )
    working = stack(
        results.unread(models, trace),
        result(said, t("kv.size", keys=keys, bytes=held, units=in_units(held)), stuck),
        columns(rows, beside),
        key="writing",
    )
    yield "working", working
    facts = {
        "view": "cache",
        "step": step,
        "finished": step == among[-1],
        "keys": keys,
        "bytes": held,
        "token_bytes": held // keys,
        "keys_with": keys,
        "keys_without": sum(counts),
        "same": gap < SAME,
    }
    if size:
        memory = calculator(request, size, models[run.model].max_tokens)
        about = t("kv.memory.about", model=models.title(run.model), bytes=size.bytes(1))
        yield "more", card("calculator", heading(t("kv.memory")), line(about), memory)
        facts["typed_bytes"] = memory.value
    yield "facts", Facts(lambda: facts)


def _kept(trace: Trace, layer: int, head: int, keys: int, new: int) -> Node:
    """The cache's last entries, in one head."""
    k, v = (trace.detail["decoder", layer, stage][head] for stage in "kv")
    listed, labels = range(max(0, keys - _ROWS_LISTED), keys), labels_of(trace)

    def start(vector: np.ndarray) -> str:
        return " ".join(f"{each:z.1f}," for each in vector[:2]).replace("-", "−") + " …"

    rows = [
        [
            el("span.typed", labels[at]),
            start(k[at]),
            start(v[at]),
            t("kv.new") if at >= keys - new else t("kv.old"),
        ]
        for at in listed
    ]
    titles = ["", t("kv.key"), t("kv.value"), t("kv.source")]
    earlier = t("kv.earlier", count=listed.start) if listed.start else ""
    return card(
        "kept",
        heading(t("kv.kept")),
        table(titles, rows, [at - listed.start for at in range(keys - new, keys)]),
        caption(joined(t("kv.kept.about", width=k.shape[1]), earlier)),
    )


def _work(counts: Sequence[int]) -> Node:
    """`counts` are the tokens at each step so far. Masked scores are not counted."""
    anew = [(count, count * (count + 1) // 2) for count in counts]
    cached = [anew[0], *((1, count) for count in counts[1:])]
    rows = [
        [name, *(f"{each:,}" for each in (*work[-1], *np.sum(work, axis=0)))]
        for name, work in ((t("kv.with"), cached), (t("kv.without"), anew))
    ]
    titles = [
        t(when, what=t(what))
        for when in ("kv.now", "kv.so_far")
        for what in ("kv.keys", "kv.scores")
    ]
    return card("work", heading(t("kv.work"), t("kv.work.note")), table(["", *titles], rows))
