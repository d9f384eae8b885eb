"""Which link matters? The effect of cutting each one, beside its weight."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from attn_core import Trace
from attn_core.analysis.links import agreement, cut, each_link
from attn_core.analysis.sweep import Trial
from attn_core.drawings import experiments
from attn_core.drawings.heatmap import heatmap
from attn_core.text.tokens import Axis, visible
from attn_core.text.words import group_words, merge

from ...controls import fields, jobs, maps
from ...controls.figures import figure
from ...controls.layout import aside, card, columns, heading, line, row, stack
from ...nodes import Parts
from ...runs import Run
from ...state import actions
from ...state.request import Request
from ...strings import language, t
from .panel import Panel

if TYPE_CHECKING:
    import pandas as pd

    from attn_core.models.base import Model

MAX_COST = 100_000  # tokens over all runs: a text of about 40 words
MAP_HEIGHT = 460
_CLOSE = actions.forget("links")
_OF_A_PANEL = ("hide", "unpool", "hard", "temperature", "mode", "layers", "heads")


class Found(NamedTuple):
    links: pd.DataFrame
    queries: Axis  # in pieces
    keys: Axis


def parts(request: Request, run: Run, name: str, panels: Sequence[Panel], trace: Trace) -> Parts:
    if not request.flag("links"):
        axes = trace[name].query_axis, trace[name].key_axis
        down, across = (len(group_words(axis)) for axis in axes)
        count = down * (down + 1) // 2 if name == "decoder" else down * across
        start = fields.button(t("links.title"), actions.put({"links": 1}), "primary")
        yield "links", stack(row(start, aside(t("links.cost", count=count))))
        return

    def work(model: Model, options: dict[str, Any]) -> Found:
        trial = Trial(model, run.text, **options)
        frame, pieces = each_link(trial, name, jobs.report, MAX_COST), trial.trace[name]
        return Found(frame, pieces.query_axis, pieces.key_axis)

    top = row(heading(t("links.title")), fields.button(t("job.close"), _CLOSE, "plain"))
    if not (found := (yield from jobs.job(run, "links", name, work, top, _CLOSE))):
        return
    frame, rows, across_words = found.links, group_words(found.queries), group_words(found.keys)
    queries, keys = merge(found.queries, rows), merge(found.keys, across_words)
    cuts = {
        (q, k): str(cut(None if name == "pooling" else rows[q], across_words[k]))
        for q, k in zip(frame["query_position"], frame["key_position"], strict=True)
    }
    second = panels[1]
    marked = next((cell for cell, mask in cuts.items() if mask == str(second.mask)), None)
    shared: dict[str, object] = dict.fromkeys(f"{each}2" for each in _OF_A_PANEL)
    shared |= {"painted2": second.text_stamp, "sweep": 2}
    shared |= {"fixed": 1} if second.model.can_rewrite else {}
    weights = experiments.link_slice(frame, "weight", queries, keys)
    drawings = {
        "weights": heatmap(weights, language=language(), positions=False, marked=marked),
        "effects": experiments.link_map(frame, queries, keys, language(), marked),
    }
    legends = {
        "weights": maps.legend([]),
        "effects": maps.legend([], experiments.link_scale(frame), experiments.largest(frame)),
    }
    cards = [
        card(
            each,
            heading(t(f"links.{each}"), t(f"links.{each}.about")),
            figure(
                f"link-{each}",
                drawn,
                t(f"links.{each}"),
                height=MAP_HEIGHT,
                clicked=lambda *cell: actions.put({"mask2": cuts[cell]}) if cell in cuts else None,
                also=actions.put(shared),
            ),
            legends[each],
        )
        for each, drawn in drawings.items()
    ]
    about = f"{experiments.metric_in_words(frame, language())}{t('links.about')}"
    yield "links", stack(top, line(_comparison(frame)), columns(cards), aside(about))


def _comparison(frame: pd.DataFrame) -> str:
    if math.isnan(rho := agreement(frame)):
        return t("links.flat")
    sizes = frame["effect"].abs()
    strongest, heaviest = frame.loc[sizes.idxmax()], frame.loc[frame["weight"].idxmax()]
    names = {
        name: f"{visible(link['query'])} → {visible(link['key'])}"
        for name, link in (("strongest", strongest), ("heaviest", heaviest))
    }
    degree = t(f"links.agree.{'well' if rho >= 0.7 else 'partly' if rho >= 0.3 else 'hardly'}")
    rank = int((sizes > abs(heaviest["effect"])).sum()) + 1
    return t("links.agree", degree=degree, rho=rho, rank=rank, count=len(frame), **names)
