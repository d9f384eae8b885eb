"""The diagram of the chosen network, and the stage of it that is open."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from attn_core.trace import Prediction

from ...controls import fields, maps, results, writing
from ...controls.layout import caption, heading, line, row, stack
from ...controls.nodes import Facts, Node, Parts, el
from ...controls.sentence import text_of
from ...shared.store import DECODER
from ...state import actions
from ...state.actions import Action
from ...state.models import Models, is_yours
from ...state.request import Request
from ...strings import STRINGS, language, t
from . import paths
from .arithmetic import arithmetic
from .decoder import around_attention
from .diagram import Box, diagram
from .following import Followed, followed
from .inspection import Inspection
from .paths import Path
from .pictures import picture, readers
from .stages import GRIDS, Stage

if TYPE_CHECKING:
    from attn_core.models.base import Model

PADDING = 2  # tokens added, so that the padding masks have something to do
_YOUR_DETAIL = ["k", "k_unturned", "mixed", "q", "q_unturned", "scores", "softmax", "v"]
_ADD_PADDING = ("embeddings", "lookup")
_USE_PADDING = ("key_mask", "query_mask", "pooled", "states", "alpha")


def scene(request: Request, models: Models) -> Parts:
    text, offered = text_of(request), paths.offered(models)
    path_name = request.choice("path", offered, next(iter(offered)))
    model, map_name = path = offered[path_name]
    layer_head = maps.layer_head_of(request, models, model, map_name, mean=False)
    target, positions = writing.target(request, models, model), maps.positions(models, model)
    options = target.value | positions.value | {"detail": _YOUR_DETAIL if is_yours(model) else True}
    if not is_yours(model) and model != DECODER:
        length = len(models[model].read(text).ids)
        options["pad_to"] = min(models[model].max_tokens, length + PADDING)
    trace = models.run(model, text, **options)
    token = followed(request, trace)

    def leaving_for(name: str) -> Action:
        """Another model cuts the sentence differently, so the followed token is found anew."""
        other, there = offered[name].model, token
        if other == DECODER != model:
            there = None  # finding it would load that model, which takes seconds
        elif token and other != model:
            there = token.in_another(trace, models[other].read(text).axis)
        dropped = dict.fromkeys(("stage", "layer", "head", "row", "column"))
        return actions.put(dropped | {"follow": there})

    titles = partial(paths.title, models)
    chosen = fields.segments(
        request, "path", t("path"), list(offered), path_name, titles, leaving_for, "pills"
    )
    neutral, direction = (
        maps.neutral_switch(models, model),
        writing.direction(request, models, model),
    )
    settings = row(chosen, layer_head, neutral, positions, direction, target)
    unordered = positions.value and maps.without_positions(models[model])
    yield "settings", stack(settings, results.unread(models, trace), unordered)

    layer, head = layer_head.value
    stages = {each.name: each for each in path.stages(models, layer)}
    name = request.choice("stage", stages, "own_qkv" if is_yours(model) else "embeddings")
    stage = stages.get(name) or next(iter(stages.values()))
    block, group = models[model].block(map_name), maps.group_of(models[model])
    derived = around_attention(trace, models[model].read(text).ids) if model == DECODER else {}
    inspection = Inspection(request, trace, map_name, layer, head or 0, block, group, derived)
    yield "diagram", _whole(inspection, models, offered, path, stage, token)

    title = f"{list(stages).index(stage.name) + 1} · {inspection.title(stage)}"
    top = heading(title, models.title(model)), _arrows(list(stages), stage.name)
    yield "stage", row(top, key="stage-title")
    yield "formula", stage.formula
    about = f"stage.{stage.text}.about"
    about += f".{map_name}" * (f"{about}.{map_name}" in STRINGS)
    cells = [
        arithmetic(inspection, value, yours=is_yours(model))
        for value in stage.values
        if value.form in GRIDS
    ]
    told = el("div.prose.large", t(about), _padding(inspection, stage))
    yield "explanation", stack(told, cells, _particulars(inspection, stage, models[model]))
    pictures = [
        picture(inspection, value, token, f"value{number}", crowded=len(stage.values) > 2)
        for number, value in enumerate(stage.values)
    ]
    as_tested = cells and not positions.value
    aligns = as_tested and maps.alignment_note(models, model, map_name, layer_head.value)
    yield "values", stack(pictures, aligns)
    shape = dict(zip(("rows", "columns"), inspection.shape(stage.values[-1]), strict=False))
    yield "facts", Facts(lambda: {"path": path_name, "stage": stage.name, **shape})


def _particulars(inspection: Inspection, stage: Stage, model: Model) -> Node | None:
    """How this model pairs its numbers for the turn, or shares its keys."""
    if stage.name == "turn" and (rotary := model.rotary(inspection.map_name, inspection.layer)):
        pairs = len(rotary.speeds)
        partner = 1 if rotary.neighbours else pairs
        fastest, slowest = (math.degrees(rotary.speeds[at]) for at in (0, -1))
        return line(t("turn.pairs", pairs=pairs, partner=partner, fast=fastest, slow=slowest))
    return readers(inspection) if stage.name == "share" else None


def _padding(inspection: Inspection, stage: Stage) -> str:
    """What a stage that speaks of padding finds of it. A long text leaves no room for any."""
    if inspection.map_name == "decoder" or stage.text not in _ADD_PADDING + _USE_PADDING:
        return ""
    tokens = inspection.trace.source.tokens
    count, gap = sum(token.kind == "padding" for token in tokens), " " * (language() == "en")
    if count and stage.text in _USE_PADDING:
        return ""
    return gap + t(f"padding.added.{count}", length=len(tokens))


def _whole(
    here: Inspection,
    models: Models,
    offered: Mapping[str, Path],
    path: Path,
    now: Stage,
    token: Followed | None,
) -> Node:
    model = models[path.model]

    def boxes() -> Iterator[Box]:
        for name, each in offered.items():
            if each.model == path.model:
                layers, heads = model.maps[each.map_name]
                layer_head = {
                    "layer": min(here.layer, layers - 1),
                    "head": min(here.head, heads - 1),
                }
                there = replace(here, map_name=each.map_name, block=model.block(each.map_name))
                there = replace(there, layer=layer_head["layer"], head=layer_head["head"])
                moves = (
                    {}
                    if each == path
                    else {"path": name, **layer_head, "row": None, "column": None}
                )
                for stage in each.stages(models, there.layer):
                    opens = actions.put(moves | {"stage": stage.name})
                    yield Box(there, stage, opens, (each, stage) == (path, now))

    save = actions.command("save", "diagram", ".svg")
    return stack(
        el(
            "div.row.spread", heading(t("diagram")), fields.button(t("diagram.save"), save, "plain")
        ),
        el("div.prose.caption", token.in_words(here) if token else t("diagram.about")),
        diagram(list(boxes()), token, _result(here.trace.prediction), models.title(path.model)),
        here.block is None and is_yours(path.model) and caption(t("diagram.unknown")),
    )


def _result(prediction: Prediction) -> str:
    if prediction.label is not None:
        share = prediction.probabilities[prediction.label]
        return f"{results.label_name(prediction.label)} {results.percent(share)}"
    return prediction.text or ""


def _arrows(names: list[str], now: str) -> Node:
    back, on = (actions.move("stage", names, now, by) for by in (-1, 1))
    return el(
        "div.row.end",
        fields.button(t("previous"), back, disabled=now == names[0]),
        fields.button(t("next"), on, "primary", disabled=now == names[-1]),
    )
