"""Two models: which heads differ most, and one head in both."""

import hashlib
from functools import partial
from typing import Any

from attn_core import InputError
from attn_core.analysis.head_changes import both_runs, head_changes, shared_map
from attn_core.drawings.experiments import head_grid
from attn_core.drawings.heatmap import difference_limit, heatmap
from attn_core.trace import LayerHead
from attn_core.trace.slices import map_slice

from ...controls import fields, jobs, maps
from ...controls.figures import downloads, figure
from ...controls.layout import caption, columns, heading, refusal, row, stack
from ...controls.nodes import Field, Node, Parts, el
from ...state import actions
from ...state.actions import Action
from ...state.models import Models, is_yours
from ...state.request import Request
from ...state.run import Run
from ...strings import language, t
from .patterns import sample
from .ranked import ranked_head

RANKED, GRID_HEIGHT, MAP_HEIGHT = 8, 300, 380
NONE = "none"
_BOTH = "head-in-both"  # the node's key


def versus(request: Request, models: Models, model: str, offered: list[str]) -> Field[str]:
    """Once a visitor has brought a model. Of their two, it begins on the other one."""
    others = [name for name in [*models.yours(), *offered] if name != model]
    if not models.yours():
        return Field(NONE, None)
    default = others[0] if is_yours(model) and is_yours(others[0]) else NONE

    def title(name: str) -> str:
        return t("versus.none") if name == NONE else t("versus.with", model=models.title(name))

    return fields.choice(request, "versus", t("versus"), [NONE, *others], default, title)


def parts(request: Request, run: Run, other: str, name: str, layer_head: LayerHead) -> Parts:
    """Both models run unchanged, whichever heads the visitor has muted."""
    models, file = run.models, run.models.file
    names = {"before": models.title(run.model), "after": models.title(other)}
    top = row(heading(t("changes.title"), t("changes.of", **names)))
    texts = sample(file.texts) if file else [run.text]
    try:
        shared_map(models[run.model], models[other], name)
    except InputError as error:
        yield "changes", stack(top, refusal(error))
        return

    def work(model: Any, _: object) -> Any:
        return head_changes(model, models[other], texts, map=name, progress=jobs.report)

    # Over a file, it does not depend on the sentence, so typing does not start it again.
    what = hashlib.sha256(ascii((models.identity(other), texts, name)).encode()).hexdigest()
    cancel = actions.put({"versus": NONE}) if file else None
    frame = yield from jobs.job(Run(models, run.model, ""), "changes", what, work, top, cancel)
    if frame is None:
        return
    over = t("changes.sentence")
    if file:
        over = t("changes.file", count=len(texts), all=len(file.texts), name=file.name)
    saving = downloads("head-changes", list(frame), lambda: frame.itertuples(index=False))
    layer, head = layer_head
    drawn = head_grid(frame, opened=None if head is None else (layer, head), language=language())
    grid = figure("head-changes", drawn, t("changes.title"), height=GRID_HEIGHT, clicked=_opening)
    ranked = stack(columns(_ranking(frame, layer_head), grid), caption(t("changes.about")))
    both = _in_both(request, run, other, name, layer_head)
    yield "changes", stack(row(top, saving), caption(over), ranked, both)


def _opening(layer: int, head: int) -> Action:
    return actions.put({"layer": layer, "head": head}) | actions.reveal(_BOTH)


def _ranking(frame: Any, opened: LayerHead) -> Node:
    buttons = [
        ranked_head(layer, head, change, _opening(layer, head), opened)
        for layer, head, change in frame.head(RANKED).itertuples(index=False)
    ]
    return el("div.ranking", buttons, key="changed-heads")


def _in_both(request: Request, run: Run, other: str, name: str, layer_head: LayerHead) -> Node:
    models, words = run.models, maps.by_words(request).value
    first, second = (partial(models.run, each) for each in (run.model, other))
    try:
        traces = both_runs(first, second, run.text, name)
    except InputError as error:
        return stack(refusal(error), key=_BOTH)
    before, after = (map_slice(each, name, *layer_head, words=words) for each in traces)
    limit = difference_limit([change := after.minus(before)])
    style: dict[str, Any] = {"language": language(), "positions": not words}
    drawn = {
        "before": (models.title(run.model), heatmap(before, **style)),
        "after": (models.title(other), heatmap(after, **style)),
        "change": (t("changes.minus"), heatmap(change, scale="difference", limit=limit, **style)),
    }
    shown = [
        stack(caption(title), figure(f"head-{key}", drawing, title, height=MAP_HEIGHT))
        for key, (title, drawing) in drawn.items()
    ]
    layer, head = layer_head
    title = heading(t("opened.all" if head is None else "layer_head", layer=layer, head=head))
    legends = columns(maps.legend([before]), maps.legend([], "difference", limit))
    return stack(title, columns(shown), legends, key=_BOTH)
