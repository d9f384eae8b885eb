"""attn-lab effects, knockout, links, heads, head-changes, align and importance: one table each."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from .. import plot
from ..analysis import alignment, heads, links, patching
from ..analysis.head_changes import head_changes
from ..analysis.sweep import MAX_COST, Progress
from ..drawings import export
from ..drawings.experiments import metric_in_words
from ..errors import some_texts
from ..saving import write_whole
from ..tables import account, spreadsheets
from ..text.tokens import visible
from . import inputs, shades, terminal

if TYPE_CHECKING:
    import pandas as pd

_FIGURES: dict[str, Callable[..., Any]] = {
    "effects": plot.head_effects,
    "knockout": plot.knockout,
    "links": plot.link_effects,
    "head-changes": plot.head_grid,
    "importance": plot.importance,
}
_MOST_PATCHES = 10  # that are listed on the screen


def run(options: Namespace) -> None:
    offered = spreadsheets.SUFFIXES + export.SUFFIXES * (options.command in _FIGURES)
    inputs.check_outputs(options.out, offered, options.width_cm)
    with terminal.runs() as progress:
        frame = _table(options, progress)
    for taken in frame.attrs.get("taken", ()):
        for argument, tokens in taken.items():
            named = ", ".join(f"{label!r} ({at})" for at, label in tokens.items())
            terminal.remark(f"--{argument} took {named}.")
    try:
        if options.json:
            terminal.show(frame.to_json(orient="records"))
        else:
            _print(frame)
    finally:  # the files are wanted even if nobody reads on, as under `| head`
        _save(frame, options)


def _save(frame: pd.DataFrame, options: Namespace) -> None:
    for path in options.out:
        if (suffix := path.suffix.lower()) in export.SUFFIXES:
            inputs.save(
                _FIGURES[options.command](frame, language=options.language), [path], options
            )
        else:
            content = spreadsheets.table_bytes(suffix, list(frame), frame.itertuples(index=False))
            write_whole(path, content)
            terminal.remark(f"Saved {path}")


def _table(options: Namespace, progress: Progress) -> pd.DataFrame:
    def given(*names: str) -> dict[str, Any]:
        return {name: getattr(options, name) for name in names}

    if options.command == "head-changes":
        texts: Any = inputs.dataset(options).texts
        before, after = (inputs.model(options, name) for name in (options.before, options.after))
        limits: dict[str, Any] = {"progress": progress, "max_cost": options.max_cost or MAX_COST}
        return head_changes(before, after, texts, map=options.map, **limits)
    dataset = inputs.dataset(options) if options.command == "heads" else None
    texts = dataset.texts if dataset else options.text
    model = inputs.model(options)
    if dataset:
        terminal.remark(*account.pairing(dataset, used=False))
    shared = inputs.intervention(options, model)
    if options.command == "importance":
        from ..analysis.importance import importance  # imports torch

        if isinstance(subject := inputs.subject(options, model), str):
            inputs.remark_on_unknown(model, [subject])
        shared |= given("method", "label", "unit", "pair", "target", "max_new_tokens")
        return importance(model, subject, **shared)
    if model.can_read_text:
        inputs.remark_on_unknown(model, some_texts("text", texts))
    if not dataset:
        inputs.remark_on_picture(some_texts("text", texts)[0], model)
    if options.command == "align":
        shared |= given("target", "top", "layer", "head", "direction", "max_new_tokens")
        return alignment.alignment(model, texts, **shared)
    shared |= {"map": options.map, "progress": progress, "max_cost": options.max_cost or MAX_COST}
    if options.command == "heads":
        return heads.head_statistics(model, texts, **shared)
    names = options.metric or [None]
    shared |= given("target", "pair", "direction", "max_new_tokens")
    shared["metric"] = names[0] if len(names) == 1 else tuple(names)
    if options.command == "effects":
        return patching.head_effects(model, texts, **shared, **given("method", "against", "at"))
    if options.command == "knockout":
        return links.knockout(model, texts, **shared, **given("queries", "keys", "window"))
    return links.link_effects(model, texts, **shared)


def _print(frame: pd.DataFrame) -> None:
    def cell(value: Any) -> str:
        return f"{value:z.4f}" if isinstance(value, float) else visible(str(value))

    if metric := metric_in_words(frame, "en"):
        terminal.show(metric, "")
    if patches := frame.attrs.get("patches"):
        scores = frame["score"].to_numpy().reshape(patches.rows, patches.columns)
        about = frame.attrs.get("answer") or frame.attrs.get("label") or "the score"
        terminal.show(
            f"Patches, by {frame.attrs['method']}, for: {about}", *shades.lines(scores), ""
        )
        frame = frame.nlargest(_MOST_PATCHES, "score")
    if "effect" in frame and "first_layer" not in frame:  # the strongest come first
        frame = frame.sort_values("effect", key=abs, ascending=False, kind="stable")
    rows = [list(map(cell, row)) for row in frame.itertuples(index=False)]
    terminal.show(*terminal.aligned([list(frame), *rows]))
