"""Which link matters? The effect of cutting each one, beside its weight."""

from __future__ import annotations

import math
from collections.abc import Generator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from attn_core import Trace
from attn_core.analysis.links import agreement, cut, each_link
from attn_core.analysis.sweep import Trial
from attn_core.drawings import experiments
from attn_core.drawings.heatmap import heatmap
from attn_core.drawings.wording import run_of_table
from attn_core.text.tokens import Axis, visible
from attn_core.text.words import group_words, merge

from ...controls import fields, jobs, maps, results, writing
from ...controls.figures import figure
from ...controls.layout import caption, card, columns, heading, line, notice, row, stack
from ...controls.nodes import Node, Part
from ...state import actions
from ...state.run import Run
from ...strings import language, t
from . import sweep
from .panel import Panel

if TYPE_CHECKING:
    import pandas as pd

    from attn_core.models.base import Model

MAX_COST = 100_000  # tokens over all runs: a text of about 40 words
MAP_HEIGHT = 460
_CLOSE = actions.forget("links")

Cell = tuple[int, int]


class Found(NamedTuple):
    links: pd.DataFrame
    queries: Axis  # in pieces
    keys: Axis


def parts(
    panels: Sequence[Panel], trace: Trace, leaving: Mapping[str, object]
) -> Generator[tuple[str, Part], None, bool]:
    """`trace` is of the first panel's model. A click on a cell also puts `leaving`.

    Returns whether it shows panel 2's sweep, as it does beside the cut that was clicked.
    """
    first, second = panels[:2]
    request, name = first.request, first.map_name
    count, words = _size(trace, name)
    if words is not None or not request.flag("links"):
        action = actions.put({"links": 1}) | actions.reveal("links")
        start = fields.button(t("links.title"), action, "primary", disabled=words is not None)
        said = "links.cost" if words is None else "links.too_long"
        about = (caption if words is None else notice)(t(said, count=count, words=words))
        yield "links", stack(row(start, about))
        return False

    run, pinned = _with_fixed_tokens(first)

    def work(model: Model, options: dict[str, Any]) -> Found:
        trial = Trial(model, run.text, **options)
        frame, pieces = each_link(trial, name, jobs.report), trial.trace[name]
        return Found(frame, pieces.query_axis, pieces.key_axis)

    close = fields.button(t("job.close"), _CLOSE, "plain")
    top = row(heading(t("links.title")), close, key="links")
    if not (found := (yield from jobs.job(run, "links", name, work, top, _CLOSE))):
        return False
    frame = sweep.with_label_names(found.links)
    down, across = group_words(found.queries), group_words(found.keys)
    cuts = {
        (q, k): str(cut(None if name == "pooling" else down[q], across[k]))
        for q, k in zip(frame["query_position"], frame["key_position"], strict=True)
    }
    made = str(second.mask)
    just_that = second.run == run.changed(mask={name: made})
    marked = next((cell for cell, mask in cuts.items() if just_that and mask == made), None)
    swept = 2 if first.model.maps[name].layers > 1 else None
    values = {**leaving, **pinned, "model": run.model, "map": name, "sweep": swept}
    values |= first.reset_to("own") | second.reset_to(None) | {"painted2": first.text_stamp}
    both = _maps(frame, merge(found.queries, down), merge(found.keys, across), cuts, marked, values)
    one = _one_cut(frame, marked, run, second)
    about = caption(experiments.metric_in_words(frame, language()) + t("links.about"))

    def whole(below: Part | None) -> Node:
        cards = columns(both, card("cut", one, below))
        return stack(top, line(_comparison(frame)), cards, about)

    if marked is None or request.get("sweep") != "2":
        yield "links", whole(None)
        return False
    for _, part in sweep.parts(second):
        yield "links", whole(part)
    return True


def _size(trace: Trace, name: str) -> tuple[int, int | None]:
    """About how many links there are. If that is too many, also how many words would fit."""
    axes = trace[name].query_axis, trace[name].key_axis
    down, across = (
        sum(axis.tokens[word.start].kind != "padding" for word in group_words(axis))
        for axis in axes
    )
    count = down * (down + 1) // 2 if name == "decoder" else down * across
    tokens = len(trace.source) + (len(trace["cross"].query_axis) if "cross" in trace else 0)
    if count * tokens <= MAX_COST:
        return count, None
    share = (MAX_COST / (count * tokens)) ** (1 / 2 if name == "pooling" else 1 / 3)
    words = merge(trace.source, group_words(trace.source)).tokens
    typed = sum(word.typed and any(map(str.isalnum, word.label)) for word in words)
    return count, max(1, int(0.9 * share * typed))


def _with_fixed_tokens(panel: Panel) -> tuple[Run, dict[str, object]]:
    """The run that the panels share, such that no cut changes its tokens. And its values."""
    run = panel.shared
    if panel.model.can_rewrite:
        target = writing.target(panel.request, run.models, run.model, fixed=True)
        return run.changed(**target.value), {"fixed": 1}
    if panel.model.can_continue:
        return run.changed(max_new_tokens=0), {"new": None}
    return run, {}


def _maps(
    frame: pd.DataFrame,
    queries: Axis,
    keys: Axis,
    cuts: Mapping[Cell, str],
    marked: Cell | None,
    values: Mapping[str, object],
) -> list[Node]:
    weights = experiments.link_slice(frame, "weight", queries, keys)
    drawings = {
        "weights": heatmap(weights, language=language(), positions=False, marked=marked),
        "effects": experiments.link_map(frame, queries, keys, language(), marked),
    }
    legends = {
        "weights": maps.legend([]),
        "effects": maps.legend([], experiments.link_scale(frame), experiments.largest(frame)),
    }
    return [
        card(
            each,
            heading(t(f"links.{each}"), t(f"links.{each}.about")),
            figure(
                f"link-{each}",
                drawn,
                t(f"links.{each}"),
                height=MAP_HEIGHT,
                of=run_of_table(frame.attrs, language()),
                clicked=lambda *cell: actions.put({"mask2": cuts[cell]}) if cell in cuts else None,
                also=actions.put(values) | actions.reveal("one-cut"),
            ),
            legends[each],
        )
        for each, drawn in drawings.items()
    ]


def _one_cut(frame: pd.DataFrame, cell: Cell | None, run: Run, second: Panel) -> list[Node]:
    """The panel is a screen away, so its prediction is repeated here."""
    if cell is None:
        return [stack(heading(t("links.cut")), key="one-cut"), caption(t("links.cut.none"))]
    link = frame.set_index(["query_position", "key_position"]).loc[cell]
    after, effect = frame.attrs["before"] + link["effect"], link["effect"]
    if experiments.is_share(frame):
        numbers = f"{after:.1%}", results.points(effect)
    else:
        numbers = f"{after:.2f}", f"{effect:+z.2f}"
    before = experiments.metric_in_words(frame, language())
    moves = t(
        "links.cut.moves", before=before, after=numbers[0], change=numbers[1].replace("-", "−")
    )
    prediction, first = second.run.trace().prediction, run.trace().prediction
    outcome = results.outcome(prediction, first, fixed="target" in run.options)
    return [stack(heading(t("links.cut"), _named(link)), key="one-cut"), outcome, line(moves)]


def _named(link: Any) -> str:
    return f"{visible(link['query'])} → {visible(link['key'])}"


def _comparison(frame: pd.DataFrame) -> str:
    if math.isnan(rho := agreement(frame)):
        return t("links.flat")
    sizes = frame["effect"].abs()
    strongest, heaviest = frame.loc[sizes.idxmax()], frame.loc[frame["weight"].idxmax()]
    names = {"strongest": _named(strongest), "heaviest": _named(heaviest)}
    degree = t(f"links.agree.{'well' if rho >= 0.7 else 'partly' if rho >= 0.3 else 'hardly'}")
    rank = int((sizes > abs(heaviest["effect"])).sum()) + 1
    return t("links.agree", degree=degree, rho=rho, rank=rank, count=len(frame), **names)
